/* Operations complete whatever their target is doing. Where one does not, the job never ends. */
#include "suite.h"

#include <sched.h>
#include <unistd.h>

static void spin_until(const window_t *window, size_t index, int64_t wanted)
{
    while (process_snoop((const int64_t *)window->base + index) != wanted) {
        sched_yield();
    }
}

static void use_busy_target(window_t *window)
{
    size_t size = window->size - 2 * sizeof(int64_t);
    void *result = blank_buffer(size);
    CHECK_OK(job.sync == LOCK ? oriel_lock(window->handle, ORIEL_LOCK_EXCLUSIVE, 0, 0)
                              : oriel_lock_all(window->handle, 0));
    CHECK_OK(oriel_get(window->handle, result, size, 0, at(window, 0, 2 * sizeof(int64_t))));
    CHECK_AT_MOST(fetch_word(window, ORIEL_OP_SUM, 1, 0, 1), job.size - 2);
    CHECK_OK(job.sync == LOCK ? oriel_unlock(window->handle, 0) : oriel_unlock_all(window->handle));
    CHECK_PATTERN(result, size, 0);
    free(result);

    /* Only now may the target stop, so the unlock above was served while it was busy. */
    CHECK_OK(oriel_lock(window->handle, ORIEL_LOCK_SHARED, 0, 0));
    fetch_word(window, ORIEL_OP_SUM, 1, 0, 0);
    CHECK_OK(oriel_unlock(window->handle, 0));
}

static void a_computing_target_is_served(void)
{
    window_t *window = window_open_zeroed(70 * KIB);
    pattern_fill((int64_t *)window->base + 2, window->size - 2 * sizeof(int64_t), 0);
    window_settle(window);
    if (job.rank == 0) {
        spin_until(window, 0, job.size - 1);
        CHECK_OK(oriel_sync(window->handle));
        CHECK_EQ(own_word(window, 1), job.size - 1);
    } else {
        use_busy_target(window);
    }
    window_close(window);
}

/* Each round ends at another moment of the hand-over between the target and its progress thread. */
static void a_target_that_comes_and_goes_is_served(void)
{
    const int64_t rounds = 40;
    const int64_t burst = 10;
    window_t *window = window_open_zeroed(sizeof(int64_t));
    epoch_begin(window, 0);
    for (int64_t round = 1; round <= rounds; round++) {
        for (int polls = 0; job.rank == 0 && polls < 2000; polls++) {
            oriel_progress(job.context);
        }
        if (job.rank == 0) {
            spin_until(window, 0, round * burst);
        }
        for (int64_t i = 0; job.rank == 1 && i < burst; i++) {
            if (i == burst / 2) {
                usleep((useconds_t)round * 60);
            }
            CHECK_EQ(fetch_word(window, ORIEL_OP_SUM, 1, 0, 0), (round - 1) * burst + i);
        }
        board_barrier(NULL);
    }
    epoch_end(window);
    window_close(window);
}

static void put_rank_to_first(window_t *window)
{
    int64_t value = job.rank;
    if (job.rank != 0) {
        CHECK_OK(oriel_lock_all(window->handle, 0));
        put_word(window, &value, 0, (size_t)job.rank);
        CHECK_OK(oriel_unlock_all(window->handle));
    }
}

static void check_ranks_at_first(window_t *window)
{
    CHECK_OK(oriel_sync(window->handle));
    for (int rank = 1; job.rank == 0 && rank < job.size; rank++) {
        CHECK_EQ(own_word(window, (size_t)rank), rank);
    }
}

static void a_target_in_a_foreign_barrier_is_served(void)
{
    window_t *window = window_open(MAX_RANKS * sizeof(int64_t));
    /* Long enough for the target's progress thread to fall asleep. */
    usleep(job.rank != 0 ? 3000 : 0);
    put_rank_to_first(window);
    board_barrier(NULL);
    check_ranks_at_first(window);
    window_close(window);
}

static void a_target_that_drives_progress_is_served(void)
{
    window_t *window = window_open(MAX_RANKS * sizeof(int64_t));
    put_rank_to_first(window);
    board_barrier(job.context);
    check_ranks_at_first(window);
    window_close(window);
}

static void a_target_in_another_windows_fence_is_served(void)
{
    window_t *window = window_open(MAX_RANKS * sizeof(int64_t));
    window_t *other = window_open(0);
    put_rank_to_first(window);
    CHECK_OK(oriel_fence(other->handle, 0));
    check_ranks_at_first(window);
    window_close(other);
    window_close(window);
}

/* Rank 0 makes no other call than these two, both of which could finish without the network. */
static void polling_ones_own_window_lets_updates_in(void)
{
    const int rounds = 3;
    window_t *window = window_open_zeroed(sizeof(int64_t));
    epoch_begin(window, 0);
    for (int round = 0; job.rank != 0 && round < rounds; round++) {
        fetch_word(window, ORIEL_OP_SUM, 1, 0, 0);
    }
    for (int64_t flag = 0; job.rank == 0 && flag != rounds * (job.size - 1L);) {
        CHECK_OK(oriel_fetch_and_op(window->handle, NULL, &flag, ORIEL_INT64, ORIEL_OP_NO_OP, 0,
                                    at(window, 0, 0)));
        CHECK_OK(oriel_flush_local(window->handle, 0));
    }
    epoch_end(window);
    window_close(window);
}

static void polling_with_sync_lets_updates_in(void)
{
    window_t *window = window_open_zeroed(sizeof(int64_t));
    epoch_begin(window, 0);
    fetch_word(window, ORIEL_OP_SUM, 1, 0, 0);
    while (job.rank == 0 && process_snoop(window->base) != job.size) {
        CHECK_OK(oriel_sync(window->handle));
    }
    epoch_end(window);
    window_close(window);
}

static void a_put_that_no_flush_follows_still_arrives(void)
{
    window_t *window = window_open_zeroed(sizeof(int64_t));
    int64_t value = job.rank + 1;
    epoch_begin(window, job.next);
    put_word(window, &value, job.next, 0);
    spin_until(window, 0, job.previous + 1);
    board_barrier(NULL);
    epoch_end(window);
    window_close(window);
}

const test_case_t progress_cases[] = {
    {CASE(a_computing_target_is_served), .flavors = ALL_FLAVORS, .syncs = PASSIVE_SYNCS,
     .min_ranks = 2, .needs_progress_thread = true},
    {CASE(a_target_that_comes_and_goes_is_served), .flavors = CREATE, .min_ranks = 2,
     .needs_progress_thread = true},
    {CASE(a_target_in_a_foreign_barrier_is_served), .flavors = ALL_FLAVORS, .min_ranks = 2,
     .needs_progress_thread = true},
    {CASE(a_target_that_drives_progress_is_served), .flavors = ALL_FLAVORS, .min_ranks = 2},
    {CASE(a_target_in_another_windows_fence_is_served), .flavors = ALL_FLAVORS, .min_ranks = 2},
    {CASE(polling_ones_own_window_lets_updates_in), .flavors = ALL_FLAVORS, .min_ranks = 2},
    {CASE(polling_with_sync_lets_updates_in), .flavors = ALL_FLAVORS, .min_ranks = 2},
    {CASE(a_put_that_no_flush_follows_still_arrives), .flavors = ALL_FLAVORS,
     .needs_progress_thread = true},
    {0},
};
