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

#endif
