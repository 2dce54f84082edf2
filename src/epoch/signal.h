/* Sending and awaiting the signals that open and close epochs. */
#ifndef ORIEL_EPOCH_SIGNAL_H
#define ORIEL_EPOCH_SIGNAL_H

#include "epoch/epoch.h"

/* The first of the barrier's counters count departures. */
enum { ORIEL_DEPARTURE_COUNTERS = 2 };

/*
 * Signals `rank`. `index` is for a barrier. If that cannot be done, this rank fails: the epoch has
 * moved on, so the call could not be repeated, and the other rank would wait for ever.
 */
oriel_status_t oriel_epoch_signal(oriel_window_t *window, int rank, oriel_signal_kind_t kind,
                                  size_t index);

/*
 * Waits until a counter of this rank has reached `value`. It fails if `sender` has departed
 * instead. In a barrier the sender is -1, and any rank counts that departed before that barrier.
 */
oriel_status_t oriel_epoch_await(oriel_window_t *window, oriel_cause_t cause,
                                 const atomic_uint *counter, unsigned value, int sender);

/* Whether a rank has departed instead of entering the barrier that this one is in. */
bool oriel_epoch_barrier_is_vetoed(const oriel_window_t *window);

/* Fails, naming `rank`, or if that is -1 some rank that has departed. */
oriel_status_t oriel_epoch_refuse_departed(const oriel_window_t *window, int rank);

/* Tells all ranks that this one will make no more calls on the window. */
void oriel_epoch_signal_departure(oriel_window_t *window);

#endif
