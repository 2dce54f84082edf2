/* Giving a window its memory, in the way of each flavor. */
#ifndef ORIEL_WINDOW_EXPOSURE_H
#define ORIEL_WINDOW_EXPOSURE_H

#include "window/publish.h"

/*
 * Allocates the window's memory, or takes the caller's at `base`. A shared window gets none yet.
 * Needs the set's mutex.
 */
oriel_status_t oriel_expose(oriel_window_t *window, void *base, oriel_exposure_t *exposure);

/* Allocates and maps the memory of a shared window whose sizes have been published. Collective. */
oriel_status_t oriel_expose_shared(oriel_window_t *window);

#endif
