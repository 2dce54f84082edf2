/* How a rank stops using a window: by freeing it, or by closing its context with it still open. */
#ifndef ORIEL_EPOCH_DEPARTURE_H
#define ORIEL_EPOCH_DEPARTURE_H

#include "epoch/epoch.h"

/* Ends whichever epochs are open. */
oriel_status_t oriel_epoch_end_all(oriel_window_t *window);

/*
 * The collective part of freeing a window, which is refused within an epoch unless the window has
 * been revoked. `*alone_p` tells whether no other rank can touch this one's memory any more.
 */
oriel_status_t oriel_epoch_leave(oriel_window_t *window, bool *alone_p);

/* After that: whether all ranks have met in its barrier. */
static inline bool oriel_epoch_has_left_together(oriel_window_t *window)
{
    return !oriel_epoch_of(window)->broken_off && !oriel_port_is_revoked(oriel_window_port(window));
}

/* Describes the windows that are still open as ORIEL_ERR_LEFT_OPEN, if there are any. */
oriel_status_t oriel_leftovers_report(oriel_window_set_t *set);

/*
 * Ends their epochs, so that no rank waits for a lock or a completion from this one. Where no
 * barrier follows, it serves them until the other ranks have done the same.
 */
void oriel_leftovers_settle(oriel_window_set_t *set, bool hosted);

#endif
