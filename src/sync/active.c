/* Active-target synchronisation: fence, and post, start, complete and wait. */
#include "sync/epoch.h"
#include "sync/flush.h"
#include "sync/signal.h"
#include "window/target.h"

#include <oriel/sync.h>

/* The barrier follows the flush, so that no rank can overtake this epoch's data in the next. */
static oriel_status_t close_epoch(oriel_window_t *window)
{
    oriel_status_t status = oriel_complete_window(window, ORIEL_COMPLETE_THERE);
    oriel_keep_first(&status, oriel_window_barrier(window));
    return status;
}

static oriel_status_t fence(oriel_window_t *window, unsigned asserts)
{
    oriel_status_t status = oriel_asserts_check(window, asserts,
                                                ORIEL_MODE_NOSTORE | ORIEL_MODE_NOPUT |
                                                    ORIEL_MODE_NOPRECEDE | ORIEL_MODE_NOSUCCEED);
    bool closes = (asserts & ORIEL_MODE_NOPRECEDE) == 0;
    bool opens = (asserts & ORIEL_MODE_NOSUCCEED) == 0;
    if (status == ORIEL_OK) {
        status = oriel_epoch_advance(window, closes ? ORIEL_DO_FENCE : ORIEL_DO_OPENING_FENCE, 0);
    }
    if (status != ORIEL_OK) {
        return status;
    }
    if (closes) {
        status = close_epoch(window);
    } else if (opens) {
        /* Even an opening fence waits, or data could reach a rank that has not called it yet. */
        status = oriel_window_barrier(window);
    }
    if (opens) {
        oriel_epoch_set(window, ORIEL_EPOCH_FENCED);
    }
    return status;
}

oriel_status_t oriel_fence(oriel_window_t *window, unsigned asserts)
{
    oriel_call_begin(__func__);
    return oriel_window_blame(window, __func__, fence(window, asserts));
}

static oriel_status_t open_epoch(oriel_window_t *window, oriel_transition_t transition,
                                 const int *ranks, size_t count)
{
    oriel_status_t status = oriel_ranks_check(ranks, count, window->size);
    if (status == ORIEL_OK) {
        status = oriel_epoch_advance(window, transition, 0);
    }
    if (status == ORIEL_OK) {
        oriel_epoch_t *epoch = &window->epoch;
        oriel_rank_list_t *list = transition == ORIEL_DO_POST ? &epoch->origins : &epoch->targets;
        list->count = (int)count;
        for (size_t i = 0; i < count; i++) {
            list->ranks[i] = ranks[i];
        }
    }
    return status;
}

static oriel_status_t post(oriel_window_t *window, const int *origins, size_t count,
                           unsigned asserts)
{
    oriel_status_t status = oriel_asserts_check(
        window, asserts, ORIEL_MODE_NOCHECK | ORIEL_MODE_NOSTORE | ORIEL_MODE_NOPUT);
    if (status == ORIEL_OK) {
        status = open_epoch(window, ORIEL_DO_POST, origins, count);
    }
    if (status != ORIEL_OK) {
        return status;
    }
    if ((asserts & ORIEL_MODE_NOCHECK) != 0) {
        oriel_window_fence_memory(window);
        return ORIEL_OK;
    }
    for (size_t i = 0; i < count; i++) {
        oriel_keep_first(&status,
                         oriel_signal(window, origins[i], oriel_post_counter(window->rank), false));
    }
    return status;
}

oriel_status_t oriel_post(oriel_window_t *window, const int *origins, size_t count,
                          unsigned asserts)
{
    oriel_call_begin(__func__);
    return oriel_window_blame(window, __func__, post(window, origins, count, asserts));
}

static void grant(oriel_window_t *window, unsigned char rights)
{
    const oriel_rank_list_t *targets = &window->epoch.targets;
    for (int i = 0; i < targets->count; i++) {
        oriel_poke(&window->targets[targets->ranks[i]].rights, rights);
    }
}

static oriel_status_t start(oriel_window_t *window, const int *targets, size_t count,
                            unsigned asserts)
{
    oriel_status_t status = oriel_asserts_check(window, asserts, ORIEL_MODE_NOCHECK);
    if (status == ORIEL_OK) {
        status = open_epoch(window, ORIEL_DO_START, targets, count);
    }
    if (status != ORIEL_OK) {
        return status;
    }
    size_t awaited = (asserts & ORIEL_MODE_NOCHECK) == 0 ? count : 0;
    for (size_t i = 0; i < awaited; i++) {
        window->targets[targets[i]].posts_seen++;
    }
    for (size_t i = 0; status == ORIEL_OK && i < awaited; i++) {
        status = oriel_signal_await(window, ORIEL_CAUSE_POST, oriel_post_counter(targets[i]),
                                    window->targets[targets[i]].posts_seen,
                                    oriel_departure_mark(targets[i]));
    }
    if (status == ORIEL_OK) {
        grant(window, ORIEL_MAY_ACCESS);
    } else {
        oriel_epoch_set(window, ORIEL_EPOCH_NONE);
    }
    return status;
}

oriel_status_t oriel_start(oriel_window_t *window, const int *targets, size_t count,
                           unsigned asserts)
{
    oriel_call_begin(__func__);
    return oriel_window_blame(window, __func__, start(window, targets, count, asserts));
}

/* A refusal comes only with an acknowledgement. */
static oriel_completion_t completion_for(const oriel_window_t *window, int rank)
{
    return oriel_target_checks_range(window, rank) ? ORIEL_COMPLETE_THERE : ORIEL_COMPLETE_HERE;
}

static oriel_status_t complete(oriel_window_t *window)
{
    oriel_status_t status = oriel_window_check(window, 0);
    if (status == ORIEL_OK) {
        status = oriel_epoch_advance(window, ORIEL_DO_COMPLETE, 0);
    }
    if (status != ORIEL_OK) {
        return status;
    }
    grant(window, 0);
    const oriel_rank_list_t *targets = &window->epoch.targets;
    for (int i = 0; i < targets->count; i++) {
        int rank = targets->ranks[i];
        oriel_keep_first(&status, oriel_complete_unordered(window, rank));
        oriel_keep_first(&status,
                         oriel_signal(window, rank, oriel_complete_counter(window->rank), true));
    }
    for (int i = 0; i < targets->count; i++) {
        int rank = targets->ranks[i];
        oriel_keep_first(&status,
                         oriel_complete_target(window, rank, completion_for(window, rank)));
    }
    return status;
}

oriel_status_t oriel_complete(oriel_window_t *window)
{
    oriel_call_begin(__func__);
    return oriel_window_blame(window, __func__, complete(window));
}

static oriel_status_t check_exposed(oriel_window_t *window)
{
    return window == NULL ? oriel_fail_null("window") : oriel_epoch_check_exposed(window);
}

static oriel_status_t await_origins(oriel_window_t *window)
{
    const oriel_rank_list_t *origins = &window->epoch.origins;
    for (int i = 0; i < origins->count; i++) {
        window->targets[origins->ranks[i]].completes_seen++;
    }
    oriel_status_t status = ORIEL_OK;
    for (int i = 0; status == ORIEL_OK && i < origins->count; i++) {
        int rank = origins->ranks[i];
        status =
            oriel_signal_await(window, ORIEL_CAUSE_COMPLETE, oriel_complete_counter(rank),
                               window->targets[rank].completes_seen, oriel_departure_mark(rank));
    }
    oriel_epoch_end_exposure(window);
    return status;
}

oriel_status_t oriel_wait(oriel_window_t *window)
{
    oriel_call_begin(__func__);
    oriel_status_t status = check_exposed(window);
    return oriel_window_blame(window, __func__,
                              status == ORIEL_OK ? await_origins(window) : status);
}

/* Or have left, which the wait then reports. */
static bool origins_have_completed(oriel_window_t *window)
{
    const oriel_rank_list_t *origins = &window->epoch.origins;
    for (int i = 0; i < origins->count; i++) {
        int rank = origins->ranks[i];
        if (!oriel_signal_reached(window, oriel_complete_counter(rank),
                                  window->targets[rank].completes_seen + 1) &&
            !oriel_signal_reached(window, oriel_departure_mark(rank), 1)) {
            return false;
        }
    }
    return true;
}

static oriel_status_t test(oriel_window_t *window, int *done_p)
{
    oriel_status_t status = done_p == NULL ? oriel_fail_null("done_p") : check_exposed(window);
    if (status != ORIEL_OK) {
        return status;
    }
    /* A failure ends the epoch too, and the wait then returns at once. */
    bool done = oriel_port_glance(&window->port) != ORIEL_OK || origins_have_completed(window);
    status = done ? await_origins(window) : ORIEL_OK;
    if (status == ORIEL_OK) {
        *done_p = done;
    }
    return status;
}

oriel_status_t oriel_test(oriel_window_t *window, int *done_p)
{
    return oriel_window_blame(window, __func__, test(window, done_p));
}
