/* Completing what a window has started, whatever the epoch. Must not have the worker's lock. */
#ifndef ORIEL_SYNC_FLUSH_H
#define ORIEL_SYNC_FLUSH_H

#include "transport/completion.h"
#include "window/window.h"

oriel_status_t oriel_complete_target(oriel_window_t *window, int rank,
                                     oriel_completion_t completion);
oriel_status_t oriel_complete_window(oriel_window_t *window, oriel_completion_t completion);

/* Completes what an unlock or a signal sent after it could otherwise overtake. */
oriel_status_t oriel_complete_unordered(oriel_window_t *window, int rank);

oriel_status_t oriel_window_give_way(oriel_window_t *window);

/*
 * For calls that need not wait. Programs spin on them, and whoever such a loop waits for may need
 * this rank's help or its core, so every 256th call gives way.
 */
static ORIEL_INLINE oriel_status_t oriel_window_breathe(oriel_window_t *window)
{
    unsigned char calls = (unsigned char)(oriel_peek(&window->quick_calls) + 1);
    oriel_poke(&window->quick_calls, calls);
    return ORIEL_LIKELY(calls != 0) ? ORIEL_OK : oriel_window_give_way(window);
}

#endif
