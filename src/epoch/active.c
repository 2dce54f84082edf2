#include "epoch/active.h"

#include "epoch/barrier.h"
#include "epoch/signal.h"
#include "net/pace.h"
#include "path/flush.h"

#include <oriel/sync.h>

oriel_status_t oriel_epoch_fence(oriel_window_t *window, unsigned asserts)
{
    bool closes = (asserts & ORIEL_MODE_NOPRECEDE) == 0;
    bool opens = (asserts & ORIEL_MODE_NOSUCCEED) == 0;
    oriel_status_t status =
        oriel_epoch_advance(window, closes ? ORIEL_DO_FENCE : ORIEL_DO_OPENING_FENCE, 0);
    if (status != ORIEL_OK) {
        return status;
    }
    /* The flush comes first, so that no rank can overtake this epoch's data in the next. */
    if (closes) {
        status = oriel_targets_flush(oriel_window_targets(window), ORIEL_FLUSH_REMOTE);
        oriel_pace_sync(oriel_window_net(window));
    }
    /* Even an opening fence waits, or data could reach a rank that has not called it yet. */
    if (closes || opens) {
        oriel_keep_first(&status, oriel_epoch_barrier(window));
    }
    if (opens) {
        oriel_epoch_set(window, ORIEL_EPOCH_FENCED);
    }
    return status;
}

oriel_status_t oriel_epoch_post(oriel_window_t *window, const int *origins, int count,
                                unsigned asserts)
{
    oriel_status_t status = oriel_epoch_advance(window, ORIEL_DO_POST, 0);
    if (status != ORIEL_OK) {
        return status;
    }
    bool checks = (asserts & ORIEL_MODE_NOCHECK) == 0;
    oriel_epoch_of(window)->origin_count = count;
    for (int i = 0; i < count; i++) {
        oriel_epoch_origins(window)[i] = origins[i];
        if (checks) {
            oriel_keep_first(&status, oriel_epoch_signal(window, origins[i], ORIEL_SIGNAL_POST, 0));
        }
    }
    if (!checks) {
        atomic_thread_fence(memory_order_seq_cst);
    }
    return status;
}

static void grant(oriel_window_t *window, unsigned char rights)
{
    oriel_epoch_t *epoch = oriel_epoch_of(window);
    for (int i = 0; i < oriel_peek(&epoch->target_count); i++) {
        oriel_poke(&epoch->members[oriel_epoch_targets(window)[i]].rights, rights);
    }
}

oriel_status_t oriel_epoch_start(oriel_window_t *window, const int *targets, int count,
                                 unsigned asserts)
{
    oriel_status_t status = oriel_epoch_advance(window, ORIEL_DO_START, 0);
    if (status != ORIEL_OK) {
        return status;
    }
    oriel_epoch_t *epoch = oriel_epoch_of(window);
    bool checks = (asserts & ORIEL_MODE_NOCHECK) == 0;
    oriel_poke(&epoch->target_count, count);
    for (int i = 0; i < count; i++) {
        oriel_epoch_targets(window)[i] = targets[i];
        epoch->members[targets[i]].posts_seen += checks;
    }
    for (int i = 0; checks && status == ORIEL_OK && i < count; i++) {
        int rank = targets[i];
        status = oriel_epoch_await(window, ORIEL_CAUSE_POST,
                                   oriel_control_posts(oriel_window_control(window), rank),
                                   epoch->members[rank].posts_seen, rank);
    }
    if (status == ORIEL_OK) {
        grant(window, ORIEL_MAY_ACCESS);
    } else {
        oriel_epoch_set(window, ORIEL_EPOCH_NONE);
    }
    return status;
}

oriel_status_t oriel_epoch_complete(oriel_window_t *window)
{
    oriel_status_t status = oriel_epoch_advance(window, ORIEL_DO_COMPLETE, 0);
    if (status != ORIEL_OK) {
        return status;
    }
    grant(window, 0);
    oriel_targets_t *targets = oriel_window_targets(window);
    status = oriel_targets_flush(targets, ORIEL_FLUSH_BEFORE_SIGNAL);
    for (int i = 0; i < oriel_peek(&oriel_epoch_of(window)->target_count); i++) {
        oriel_keep_first(&status, oriel_epoch_signal(window, oriel_epoch_targets(window)[i],
                                                     ORIEL_SIGNAL_COMPLETE, 0));
    }
    oriel_keep_first(&status, oriel_targets_flush(targets, ORIEL_FLUSH_CHECKED));
    oriel_pace_sync(oriel_window_net(window));
    return status;
}

static oriel_status_t await_origins(oriel_window_t *window)
{
    oriel_epoch_t *epoch = oriel_epoch_of(window);
    const int *origins = oriel_epoch_origins(window);
    for (int i = 0; i < epoch->origin_count; i++) {
        epoch->members[origins[i]].completes_seen++;
    }
    oriel_status_t status = ORIEL_OK;
    for (int i = 0; status == ORIEL_OK && i < epoch->origin_count; i++) {
        int rank = origins[i];
        status = oriel_epoch_await(window, ORIEL_CAUSE_COMPLETE,
                                   oriel_control_completes(oriel_window_control(window), rank),
                                   epoch->members[rank].completes_seen, rank);
    }
    oriel_epoch_end_exposure(window);
    return status;
}

oriel_status_t oriel_epoch_wait(oriel_window_t *window)
{
    oriel_status_t status = oriel_epoch_check_exposed(window);
    return status == ORIEL_OK ? await_origins(window) : status;
}

/* An origin that has departed counts too, and the wait then reports it. */
static bool origins_have_completed(oriel_window_t *window)
{
    const oriel_epoch_t *epoch = oriel_epoch_of(window);
    const oriel_control_t *control = oriel_window_control(window);
    for (int i = 0; i < epoch->origin_count; i++) {
        int rank = oriel_epoch_origins(window)[i];
        if (!oriel_has_counted(oriel_control_completes(control, rank),
                               epoch->members[rank].completes_seen + 1) &&
            !oriel_control_has_departed(control, rank)) {
            return false;
        }
    }
    return true;
}

oriel_status_t oriel_epoch_test(oriel_window_t *window, int *done_p)
{
    oriel_status_t status = oriel_epoch_check_exposed(window);
    if (status != ORIEL_OK) {
        return status;
    }
    /* A failure ends the epoch too, and the wait then returns at once. */
    bool done =
        oriel_port_glance(oriel_window_port(window)) != ORIEL_OK || origins_have_completed(window);
    status = done ? await_origins(window) : ORIEL_OK;
    if (status == ORIEL_OK) {
        *done_p = done;
    }
    return status;
}
