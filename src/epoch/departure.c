#include "epoch/departure.h"

#include "epoch/active.h"
#include "epoch/barrier.h"
#include "epoch/lock_order.h"
#include "epoch/passive.h"
#include "epoch/signal.h"
#include "path/diagnosis.h"
#include "path/flush.h"
#include "window/label.h"

enum { WINDOWS_NAMED = 4 };

/* Unless it is `thorough`, it leaves the locks whose grant it would have to wait for. */
static oriel_status_t unlock_each(oriel_window_t *window, bool thorough)
{
    const oriel_epoch_t *epoch = oriel_epoch_of(window);
    oriel_status_t status = ORIEL_OK;
    for (int rank = 0; epoch->state == ORIEL_EPOCH_LOCK && rank < oriel_window_size(window);
         rank++) {
        if (oriel_epoch_allows(window, rank, ORIEL_MAY_FLUSH) &&
            (thorough || !oriel_target_awaits_grant(oriel_window_target(window, rank)))) {
            oriel_keep_first(&status, oriel_epoch_unlock(window, rank));
        }
    }
    return status;
}

oriel_status_t oriel_epoch_end_all(oriel_window_t *window)
{
    oriel_epoch_state_t state = oriel_epoch_of(window)->state;
    oriel_status_t status = state == ORIEL_EPOCH_LOCK_ALL ? oriel_epoch_unlock_all(window)
                            : state == ORIEL_EPOCH_START  ? oriel_epoch_complete(window)
                                                          : unlock_each(window, true);
    /* This follows a complete too, since its target need not wait for the data any more. */
    oriel_keep_first(&status,
                     oriel_targets_flush(oriel_window_targets(window), ORIEL_FLUSH_REMOTE));
    oriel_epoch_end_exposure(window);
    oriel_keep_first(&status, oriel_epoch_advance(window, ORIEL_DO_FENCE, 0));
    return status;
}

static void forget_locks(oriel_window_t *window)
{
    for (int rank = 0; rank < oriel_window_size(window); rank++) {
        oriel_lock_order_forget(&oriel_epoch_of(window)->members[rank],
                                oriel_window_target_as_is(window, rank));
    }
}

/* Waits until UCX has let go of this rank's buffers, and of the other ranks' memory. */
static void withdraw(oriel_window_t *window)
{
    oriel_targets_flush(oriel_window_targets(window), ORIEL_FLUSH_LOCAL);
    oriel_targets_flush(oriel_window_targets(window), ORIEL_FLUSH_BEFORE_SIGNAL);
    oriel_targets_quiesce(oriel_window_targets(window));
}

oriel_status_t oriel_epoch_leave(oriel_window_t *window, bool *alone_p)
{
    oriel_epoch_t *epoch = oriel_epoch_of(window);
    oriel_port_t *port = oriel_window_port(window);
    oriel_status_t status =
        oriel_port_is_revoked(port) ? ORIEL_OK : oriel_epoch_advance(window, ORIEL_DO_FREE, 0);
    if (status != ORIEL_OK) {
        return status;
    }
    /* With no epoch open anywhere, nothing that matters is outstanding after the barrier. */
    oriel_targets_quiesce(oriel_window_targets(window));
    *alone_p = !oriel_port_is_revoked(port) && oriel_epoch_barrier(window) == ORIEL_OK;
    if (*alone_p) {
        return ORIEL_OK;
    }
    if (epoch->broken_off) {
        oriel_epoch_signal_departure(window);
    }
    forget_locks(window);
    withdraw(window);
    oriel_agreement_begin(&epoch->agreement, port);
    *alone_p = oriel_agreement_await(&epoch->agreement);
    return ORIEL_OK;
}

static void add_accesses(const oriel_backlog_t *backlog, void *count)
{
    *(size_t *)count += backlog->accesses;
}

static void describe(oriel_window_t *window, oriel_text_t *text)
{
    size_t pending = 0;
    oriel_targets_visit_backlogs(oriel_window_targets(window), add_accesses, &pending);
    const oriel_label_t label = oriel_window_label(window);
    oriel_text_add(text, "%s (%s, %zu bytes, %s, %zu operation%s pending)", label.text,
                   oriel_flavor_name(oriel_window_flavor(window)), oriel_window_bytes(window),
                   oriel_epoch_describe(window), pending, pending == 1 ? "" : "s");
}

oriel_status_t oriel_leftovers_report(oriel_window_set_t *set)
{
    char list[ORIEL_ERROR_MAX];
    oriel_text_t text = oriel_text_in(list, sizeof(list));
    size_t count = 0;
    for (oriel_window_t *window = NULL; (window = oriel_windows_next(set, window)) != NULL;) {
        if (oriel_window_is_serving(window) && ++count <= WINDOWS_NAMED) {
            oriel_text_add(&text, "%s", count > 1 ? ", " : "");
            describe(window, &text);
        }
    }
    if (count == 0) {
        return ORIEL_OK;
    }
    return oriel_fail(ORIEL_ERR_LEFT_OPEN, "%zu window%s left open: %s%s", count,
                      count == 1 ? " was" : "s were", list, count > WINDOWS_NAMED ? ", ..." : "");
}

static bool waits_at_close(const oriel_window_t *window)
{
    return oriel_window_is_serving(window) &&
           oriel_group_waits_at_close(oriel_window_group(window));
}

/* Otherwise a host's barrier has already shown that nobody will use the window again. */
static bool may_be_in_use(const oriel_window_t *window, bool hosted)
{
    return hosted ? waits_at_close(window) : oriel_window_is_serving(window);
}

static void depart(oriel_window_t *window)
{
    oriel_epoch_end_all(window);
    oriel_epoch_signal_departure(window);
    withdraw(window);
    if (waits_at_close(window)) {
        oriel_agreement_begin(&oriel_epoch_of(window)->agreement, oriel_window_port(window));
    } else {
        oriel_port_finish(oriel_window_port(window));
    }
}

/* Each step is taken for all windows before the next, as other ranks may have another order. */
void oriel_leftovers_settle(oriel_window_set_t *set, bool hosted)
{
    oriel_window_t *window = NULL;
    while ((window = oriel_windows_next(set, window)) != NULL) {
        forget_locks(window);
        if (may_be_in_use(window, hosted)) {
            oriel_control_close_queue(oriel_window_control(window));
            unlock_each(window, false);
        }
    }
    while ((window = oriel_windows_next(set, window)) != NULL) {
        if (may_be_in_use(window, hosted)) {
            depart(window);
        }
    }
    while ((window = oriel_windows_next(set, window)) != NULL) {
        if (waits_at_close(window)) {
            oriel_agreement_await(&oriel_epoch_of(window)->agreement);
        }
    }
}
