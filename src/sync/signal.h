/* Adding to another rank's counters and waiting for one's own, and the barrier made of that. */
#ifndef ORIEL_SYNC_SIGNAL_H
#define ORIEL_SYNC_SIGNAL_H

#include "window/window.h"

/*
 * Adds 1 to a counter of `rank`, in shared memory if possible. With `after_data`, it arrives after
 * the batches sent to that rank so far.
 */
oriel_status_t oriel_signal(oriel_window_t *window, int rank, size_t counter, bool after_data);

/* Whether a counter of this rank has reached `value`. It may wrap around. */
static inline bool oriel_signal_reached(oriel_window_t *window, size_t counter, unsigned value)
{
    const atomic_uint *count = &oriel_window_self(window)->control->counters[counter];
    return (int)(atomic_load_explicit(count, memory_order_acquire) - value) >= 0;
}

/* Fails if `veto` is counted first, which tells that the awaited rank has left. */
oriel_status_t oriel_signal_await(oriel_window_t *window, oriel_cause_t cause, size_t counter,
                                  unsigned value, size_t veto);

/* Tells all ranks that this one will make no more calls on the window. */
void oriel_signal_departure(oriel_window_t *window);

/* Serves the window until all other ranks have said so too, or one has failed. */
void oriel_signal_await_departures(oriel_window_t *window);

/* The target's side of a signal that came as a message. False if it is malformed. */
bool oriel_signal_serve(oriel_window_t *window, const oriel_record_t *record);

/* When it returns, no other rank will touch this one's control block on account of it. */
oriel_status_t oriel_window_barrier(oriel_window_t *window);

#endif
