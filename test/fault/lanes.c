/* Faults while a link moves to a new lane. It must go on working, if only on the first lane. */
#include "../integration/lanes/probes.h"
#include "cases.h"

#include <stdio.h>

/* On the message path these puts make no call that can fail, but for the sends. */
static void collide(void)
{
    trial_open(true);
    window_t *window = window_open_zeroed(sizeof(int64_t));
    epoch_begin(window, 1);
    if (job.rank == 0) {
        char earlier[512];
        snprintf(earlier, sizeof(earlier), "%s", oriel_last_error());
        get_word(window, 1, 0);
        fault_arm(true);
        for (int64_t i = 0; i < MANY_COLLISIONS; i++) {
            provoke_collisions(1);
            CHECK_EQ(fetch_word(window, ORIEL_OP_SUM, 1, 1, 0), i);
        }
        fault_arm(false);
        CHECK_TEXT(oriel_last_error(), earlier);
    }
    epoch_end(window);
    window_close(window);
    trial_close();
}

static void a_lane_is_added(void)
{
    sweep(collide);
}

/* An unlock by a NIC's atomic needs a key and an endpoint on the new lane. */
static void unlock_after_a_move(void)
{
    trial_open(true);
    window_t *window = window_open_zeroed(sizeof(int64_t));
    if (job.rank == 0) {
        CHECK_OK(oriel_lock(window->handle, ORIEL_LOCK_EXCLUSIVE, 1, 0));
        for (int i = 0; i < MANY_COLLISIONS; i++) {
            provoke_collisions(1);
            fetch_word(window, ORIEL_OP_SUM, 1, 1, 0);
        }
        fault_arm(true);
        ATTEMPT(oriel_unlock(window->handle, 1));
        fault_arm(false);
    }
    trial_meet();
    if (job.rank == 1 && ATTEMPT(oriel_lock(window->handle, ORIEL_LOCK_EXCLUSIVE, 1, 0))) {
        ATTEMPT(oriel_unlock(window->handle, 1));
    }
    ATTEMPT(oriel_window_free(window->handle));
    trial_close();
    window_forget(window);
}

static void a_failed_unlock_leaves_nobody_waiting(void)
{
    if (job_setting_is("path", "rdma")) {
        sweep(unlock_after_a_move);
    } else {
        skip("only an unlock by an atomic sets anything up");
    }
}

const test_case_t lane_cases[] = {
    {CASE(a_lane_is_added), .flavors = CREATE, .min_ranks = 2},
    {CASE(a_failed_unlock_leaves_nobody_waiting), .flavors = CREATE, .min_ranks = 2},
    {0},
};
