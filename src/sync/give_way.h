/*
 * Calls that need not wait still give way from time to time. Programs loop on them, and other ranks
 * may need this rank's help or its core meanwhile. Must not have the worker's lock.
 */
#ifndef ORIEL_SYNC_GIVE_WAY_H
#define ORIEL_SYNC_GIVE_WAY_H

#include "window/window.h"

/* The slow halves of the calls below. They return ORIEL_OK, so that callers can end with them. */
oriel_status_t oriel_window_give_way_if_due(oriel_window_t *window);
oriel_status_t oriel_window_serve_if_due(oriel_window_t *window);

/* For a flush or the like, with which a program may be waiting for something. */
static ORIEL_INLINE oriel_status_t oriel_window_give_way(oriel_window_t *window)
{
    return oriel_pace_count(&window->sync_pace) ? oriel_window_give_way_if_due(window) : ORIEL_OK;
}

/* For a call that does work: it keeps the core, and serves others only if no thread does. */
static ORIEL_INLINE oriel_status_t oriel_window_serve_others(oriel_window_t *window)
{
    return ORIEL_UNLIKELY(window->hints.progress != ORIEL_PROGRESS_THREAD) &&
                   oriel_pace_count(&window->work_pace)
               ? oriel_window_serve_if_due(window)
               : ORIEL_OK;
}

#endif
