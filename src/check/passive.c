/* Locks, flushes and oriel_sync(). */
#include "epoch/passive.h"

#include "base/sanitizer.h"
#include "check/clock.h"
#include "check/courier.h"
#include "check/finding.h"
#include "check/order.h"
#include "check/stores.h"
#include "check/sync.h"
#include "check/ticket.h"

#include <oriel/sync.h>

/* Fewer calls in a row occur where one routine ends with oriel_sync() and the next begins with it.
 */
enum { SYNCS_OF_POLLING = 4 };

static oriel_site_t *open_epoch(oriel_watch_t *watch)
{
    oriel_site_t *site = oriel_checker_site(watch->checker);
    oriel_turn_begin(watch->checker);
    watch->style = ORIEL_STYLE_LOCK;
    watch->access_site = site;
    oriel_turn_end(watch->checker);
    oriel_stores_end(watch);
    return site;
}

oriel_status_t oriel_checked_lock(oriel_window_t *window, int rank, oriel_lock_mode_t mode,
                                  unsigned asserts)
{
    oriel_watch_t *watch = oriel_window_watch(window);
    oriel_sanitizer_pause();
    oriel_status_t status = oriel_epoch_lock(window, rank, mode, asserts);
    if (status == ORIEL_OK) {
        status = oriel_order_lock(watch, rank, open_epoch(watch), mode == ORIEL_LOCK_MODE_EXCLUSIVE,
                                  (asserts & ORIEL_MODE_NOCHECK) != 0);
    }
    oriel_sanitizer_resume();
    return status;
}

oriel_status_t oriel_checked_unlock(oriel_window_t *window, int rank)
{
    oriel_watch_t *watch = oriel_window_watch(window);
    oriel_status_t status = ORIEL_OK;
    oriel_sanitizer_pause();
    oriel_turn_begin(watch->checker);
    oriel_queue_t *queue = watch->queues[rank];
    if (queue != NULL && queue->is_locked && watch->lock_all == NULL) {
        status = oriel_held_complete(watch, (oriel_scope_t){queue, .runs = true, .closes = true});
        oriel_order_unlock(watch, queue);
    }
    oriel_turn_end(watch->checker);
    oriel_keep_first(&status, oriel_epoch_unlock(window, rank));
    oriel_sanitizer_resume();
    return status;
}

/* The locks of targets that loads and stores reach count at once, and others at their first use. */
oriel_status_t oriel_checked_lock_all(oriel_window_t *window, unsigned asserts)
{
    oriel_watch_t *watch = oriel_window_watch(window);
    oriel_sanitizer_pause();
    oriel_status_t status = oriel_epoch_lock_all(window, asserts);
    if (status == ORIEL_OK) {
        watch->lock_all_asserts_no_check = (asserts & ORIEL_MODE_NOCHECK) != 0;
        watch->lock_all = open_epoch(watch);
        status = oriel_order_lock_if_due(watch, oriel_window_rank(window));
    }
    int count = oriel_window_flavor(window) == ORIEL_FLAVOR_SHARED ? oriel_window_size(window) : 0;
    for (int rank = 0; status == ORIEL_OK && rank < count; rank++) {
        status = oriel_order_lock_if_due(watch, rank);
    }
    oriel_sanitizer_resume();
    return status;
}

oriel_status_t oriel_checked_unlock_all(oriel_window_t *window)
{
    oriel_watch_t *watch = oriel_window_watch(window);
    oriel_status_t status = ORIEL_OK;
    oriel_sanitizer_pause();
    oriel_turn_begin(watch->checker);
    if (watch->lock_all != NULL) {
        status = oriel_held_complete(watch, (oriel_scope_t){.runs = true, .closes = true});
        oriel_order_unlock(watch, NULL);
    }
    oriel_turn_end(watch->checker);
    oriel_keep_first(&status, oriel_epoch_unlock_all(window));
    oriel_sanitizer_resume();
    return status;
}

/* The epoch's own flush finds nothing to do, but refuses a call that is not legal. */
static oriel_status_t prepare_flush(oriel_watch_t *watch, int rank, oriel_flush_level_t level)
{
    oriel_status_t status = oriel_epoch_flush(watch->window, rank, level);
    if (status == ORIEL_OK && level == ORIEL_FLUSH_REMOTE) {
        status = oriel_order_lock_if_due(watch, rank);
    }
    return status;
}

/* A flush gives the buffers back even if it fails. `rank` is -1 for all. */
static oriel_status_t flush(oriel_watch_t *watch, int rank, oriel_flush_level_t level,
                            oriel_status_t status)
{
    oriel_turn_begin(watch->checker);
    const oriel_scope_t scope = {rank >= 0 ? watch->queues[rank] : NULL,
                                 .runs = level == ORIEL_FLUSH_REMOTE, .closes = true};
    if (status != ORIEL_ERR_SYNC && (rank < 0 || scope.queue != NULL)) {
        oriel_keep_first(&status, oriel_held_complete(watch, scope));
    } else if (status == ORIEL_ERR_SYNC && watch->checker->is_hosted &&
               oriel_epoch_may(watch->window, ORIEL_DO_UNLOCK)) {
        oriel_report_warning(watch, oriel_checker_site(watch->checker),
                             "flushes rank %d, which it has not locked.",
                             oriel_watch_job_rank(watch, rank));
    }
    oriel_turn_end(watch->checker);
    return status;
}

oriel_status_t oriel_checked_flush(oriel_window_t *window, int rank, oriel_flush_level_t level)
{
    oriel_watch_t *watch = oriel_window_watch(window);
    oriel_sanitizer_pause();
    oriel_status_t status = flush(watch, rank, level, prepare_flush(watch, rank, level));
    oriel_sanitizer_resume();
    return status;
}

oriel_status_t oriel_checked_flush_all(oriel_window_t *window, oriel_flush_level_t level)
{
    oriel_sanitizer_pause();
    oriel_status_t status =
        flush(oriel_window_watch(window), -1, level, oriel_epoch_flush_all(window, level));
    oriel_sanitizer_resume();
    return status;
}

oriel_status_t oriel_checked_request_flush(oriel_window_t *window, int rank,
                                           oriel_request_t **request_p)
{
    oriel_watch_t *watch = oriel_window_watch(window);
    oriel_sanitizer_pause();
    oriel_status_t status = prepare_flush(watch, rank, ORIEL_FLUSH_REMOTE);
    if (status == ORIEL_OK) {
        oriel_site_t *site = oriel_checker_site(watch->checker);
        oriel_turn_begin(watch->checker);
        status = oriel_ticket_issue(watch->queues[rank], NULL, site, request_p);
        oriel_turn_end(watch->checker);
    } else if (status != ORIEL_ERR_SYNC) {
        status = flush(watch, rank, ORIEL_FLUSH_REMOTE, status);
    }
    oriel_sanitizer_resume();
    return status;
}

static void meet_at_sync(oriel_watch_t *watch, int rank)
{
    oriel_queue_t *queue = oriel_queue_of(watch, rank);
    if (queue != NULL) {
        oriel_courier_meet(queue, ORIEL_POINT(ORIEL_POINT_SYNC),
                           ORIEL_POINT(ORIEL_POINT_SYNC) | ORIEL_ALL_FLAGS);
    } else {
        oriel_clock_take_in(watch->checker, NULL, 0);
    }
}

/*
 * The rank may have loaded or stored a flag in any part that it can reach. In a shared window that
 * is every part, for which rank 0 stands. Its own comes last, as other ranks see that one at once.
 */
void oriel_checked_sync(oriel_window_t *window)
{
    oriel_watch_t *watch = oriel_window_watch(window);
    oriel_stores_end(watch);
    oriel_turn_begin(watch->checker);
    watch->syncs++;
    bool follows_sync = watch->synced_at == oriel_clock_last_tick(watch->checker);
    watch->syncs_in_row = follows_sync ? watch->syncs_in_row + 1 : 1;
    watch->is_polled |= watch->syncs_in_row >= SYNCS_OF_POLLING;
    const oriel_team_t *near = &oriel_group_nodes(oriel_window_group(window))->near;
    bool is_shared = oriel_window_flavor(window) == ORIEL_FLAVOR_SHARED;
    for (int i = 0; i < near->count; i++) {
        int rank = near->ranks[i];
        if (i != near->own && !is_shared && oriel_epoch_has_lent(window, rank)) {
            meet_at_sync(watch, rank);
        }
    }
    if (is_shared && oriel_window_rank(window) != 0) {
        meet_at_sync(watch, 0);
    }
    oriel_courier_deliver(watch->checker, true);
    meet_at_sync(watch, oriel_window_rank(window));
    oriel_courier_deliver(watch->checker, true);
    watch->synced_at = oriel_clock_last_tick(watch->checker);
    watch->syncs--;
    oriel_turn_end(watch->checker);
}
