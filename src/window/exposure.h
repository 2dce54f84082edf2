/* Giving a window its memory, in the way of each flavor. */
#ifndef ORIEL_WINDOW_EXPOSURE_H
#define ORIEL_WINDOW_EXPOSURE_H

#include "window/offer.h"

/* Allocates `size` bytes, which peers can map if `shared` and if they are host memory. */
oriel_status_t oriel_expose_new(oriel_window_t *window, size_t size, size_t alignment, bool shared,
                                oriel_exposure_t *exposure);

/* Exposes as many bytes at `base` as this rank's size says. */
oriel_status_t oriel_expose_existing(oriel_window_t *window, void *base,
                                     oriel_exposure_t *exposure);

/* Allocates and maps the memory of a shared window whose sizes have been published. Collective. */
oriel_status_t oriel_expose_shared(oriel_window_t *window);

#endif
