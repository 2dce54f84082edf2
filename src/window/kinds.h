/* Which kinds of memory a window has to do with. */
#ifndef ORIEL_WINDOW_KINDS_H
#define ORIEL_WINDOW_KINDS_H

#include "window/survey.h"

/* Reads the hints on kinds, and tells how the window's own memory is to be mapped. */
oriel_status_t oriel_kinds_take_hints(oriel_window_t *window, oriel_mapping_t *mapping_p);

/* Records what its memory turned out to be. */
oriel_status_t oriel_kinds_settle(oriel_window_t *window, oriel_kind_t kind);

/* Decides if its buffers are looked at before the CPU touches them. Needs the worker's lock. */
void oriel_kinds_watch(oriel_window_t *window);

/* After a change of hints: an assertion that is withdrawn brings detection back, for good. */
void oriel_kinds_reconsider(oriel_window_t *window);

/* Device memory has been registered, and may from now on be a buffer of any window of the set. */
void oriel_kinds_beware(oriel_window_set_t *set);

#endif
