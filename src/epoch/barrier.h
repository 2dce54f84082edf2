/* The signals that open and close epochs, and the barrier that is made of them. */
#ifndef ORIEL_EPOCH_BARRIER_H
#define ORIEL_EPOCH_BARRIER_H

#include "epoch/epoch.h"

/*
 * Adds 1 to a counter of `rank`. If that cannot be done, this rank fails: the epoch has moved on,
 * so the call could not be repeated, and the other rank would wait for ever.
 */
oriel_status_t oriel_epoch_signal(oriel_window_t *window, int rank, size_t counter,
                                  bool after_data);

/* Whether a counter of this rank has reached `value`. */
static inline bool oriel_epoch_has_counted(const oriel_window_t *window, size_t counter,
                                           unsigned value)
{
    return oriel_control_has_counted(oriel_window_control(window), counter, value);
}

/* Waits for that. It fails if `veto` is counted first, which says that a rank has departed. */
oriel_status_t oriel_epoch_await(oriel_window_t *window, oriel_cause_t cause, size_t counter,
                                 unsigned value, size_t veto);

/* When it returns, no other rank will touch this one's control block on account of it. */
oriel_status_t oriel_epoch_barrier(oriel_window_t *window);

/* Tells all ranks that this one will make no more calls on the window. */
void oriel_epoch_signal_departure(oriel_window_t *window);

#endif
