/* A window's hints, and what follows from them for the kinds of memory that it deals with. */
#ifndef ORIEL_WINDOW_HINTS_H
#define ORIEL_WINDOW_HINTS_H

#include "window/window.h"

/* Reads the hints of a window that is being made. */
oriel_status_t oriel_hints_take(oriel_window_t *window, const oriel_setting_t *hints, size_t count);

/* Records what kind its own memory has turned out to be. Needs the set's mutex. */
oriel_status_t oriel_hints_settle_kind(oriel_window_t *window, oriel_kind_t kind);

/* These two read and change the hints of a live window. */
oriel_status_t oriel_hints_get(oriel_window_t *window, const char *name, char *value, size_t size);
oriel_status_t oriel_hints_set(oriel_window_t *window, const char *name, const char *value);

/* Whether the hint accumulate_ops is same_op. */
bool oriel_window_promises_same_op(oriel_window_t *window);

/* Device memory has been registered, and may now be a buffer of any window that allows that. */
void oriel_windows_expect_devices(oriel_window_set_t *set);

#endif
