/* Which kinds of memory a window has to do with. */
#ifndef ORIEL_WINDOW_KINDS_H
#define ORIEL_WINDOW_KINDS_H

#include "window/window.h"

/* Reads the two hints on kinds, and tells how the window's own memory is to be mapped. */
oriel_status_t oriel_kinds_take_hints(oriel_window_t *window, oriel_mapping_t *mapping_p);

/* Records what its memory turned out to be. */
oriel_status_t oriel_kinds_settle(oriel_window_t *window, oriel_kind_t kind);

/* From now on, every buffer of every window of the set is looked at before the CPU touches it. */
void oriel_kinds_beware(oriel_window_set_t *set);

/* The kind of registered memory; of other memory too if `ask_ucx`, which takes microseconds. */
oriel_status_t oriel_kind_at(const oriel_window_set_t *set, const void *address, bool ask_ucx,
                             oriel_kind_t *kind_p);

#endif
