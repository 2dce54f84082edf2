/* The order that locks and collective calls give. Calls must not have the turn, unless they say. */
#ifndef ORIEL_CHECK_ORDER_H
#define ORIEL_CHECK_ORDER_H

#include "check/state.h"

/* Waits for the lock on `rank`, which has been requested, and follows its earlier holders. */
oriel_status_t oriel_order_lock(oriel_watch_t *watch, int rank, oriel_site_t *site, bool exclusive,
                                bool asserts_no_check);

/* The same if a lock-all is open, at its first use of `rank`. */
oriel_status_t oriel_order_lock_if_due(oriel_watch_t *watch, int rank);

/* Before the locks of `queue`, or of all if that is NULL, are released. Needs the turn. */
void oriel_order_unlock(oriel_watch_t *watch, oriel_queue_t *queue);

/* Has all targets record this rank's uses, and merges its clock into `clock`. */
void oriel_order_release(oriel_checker_t *checker, uint64_t *clock);

/*
 * After a call in which all members of the port have waited for each other: each takes in all their
 * clocks. `topic` is the same on all. It waits until all have called it, or one has failed.
 */
void oriel_order_all(oriel_checker_t *checker, oriel_port_t *port, uint64_t topic);
void oriel_order_window(oriel_watch_t *watch);

#endif
