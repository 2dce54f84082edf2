/*
 * Locks on targets whose control block is not mapped. The request rides in front of the first batch
 * and the release at the end of the last, so that lock, put and unlock take one round trip.
 */
#ifndef ORIEL_SYNC_REMOTE_LOCK_H
#define ORIEL_SYNC_REMOTE_LOCK_H

#include "sync/lock_word.h"
#include "transport/inbox.h"
#include "window/window.h"

/* How far the lock on a target has got: oriel_target_t::lock_stage. */
enum { ORIEL_LOCK_UNTAKEN, ORIEL_LOCK_HELD_IN_MEMORY, ORIEL_LOCK_WANTED, ORIEL_LOCK_REQUESTED };

/* Needs the worker's lock. Whether the epoch has yet to ask for the lock on `rank`. */
static inline bool oriel_remote_lock_is_lacking(const oriel_window_t *window, int rank)
{
    const oriel_target_t *target = &window->targets[rank];
    return target->control == NULL &&
           (target->lock_stage == ORIEL_LOCK_WANTED ||
            (target->lock_stage == ORIEL_LOCK_UNTAKEN && window->epoch.locks_on_access));
}

/* Needs the worker's lock. Puts the request into the link if the epoch still lacks that lock. */
oriel_status_t oriel_remote_lock_request(oriel_window_t *window, oriel_link_t *link);

/* Needs the worker's lock. The target's side of a lock or unlock record. */
oriel_verdict_t oriel_remote_lock_serve(oriel_window_t *window, oriel_inbox_t *inbox,
                                        const oriel_record_t *record);

/* Needs the worker's lock. No later lock waits for this one any more. */
void oriel_remote_lock_forget(oriel_window_t *window, int rank);

/* The calls below must not have the worker's lock. */

/* Notes that the target's lock_mode is wanted; with `now`, waits for the grant. */
oriel_status_t oriel_remote_lock_want(oriel_window_t *window, int rank, bool now);

/* Requests what is only wanted so far, on one target or from any oriel_lock() on the window. */
oriel_status_t oriel_remote_lock_hasten(oriel_window_t *window, int rank);
oriel_status_t oriel_remote_lock_hasten_all(oriel_window_t *window);

/*
 * Waits until the calling thread holds the lock that it last asked for, on any window. Programs
 * avoid deadlock by taking locks in one order, which must therefore be the order of the grants.
 */
oriel_status_t oriel_remote_lock_catch_up(oriel_window_set_t *set);

/* Sends the release if the lock was requested. It does not wait for an answer. */
oriel_status_t oriel_remote_lock_release(oriel_window_t *window, int rank);

#endif
