/* Attaching memory to a dynamic window, and detaching it. Other flavors are refused. */
#ifndef ORIEL_WINDOW_ATTACH_H
#define ORIEL_WINDOW_ATTACH_H

#include "window/window.h"

oriel_status_t oriel_window_add_region(oriel_window_t *window, void *base, size_t size);
oriel_status_t oriel_window_remove_region(oriel_window_t *window, const void *base);

#endif
