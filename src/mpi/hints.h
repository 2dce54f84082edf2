/* The keys of a window's MPI info: Oriel's hints, and the one that says that Oriel serves it. */
#ifndef ORIEL_MPI_HINTS_H
#define ORIEL_MPI_HINTS_H

#include "mpi/door.h"

#define OSC_VERSION_KEY "oriel_version"

/* Key number @p index, or NULL past the last. */
const char *osc_info_key(size_t index);

/* Oriel's own copy of @p key if that is a hint, or else NULL. */
const char *osc_hint_named(const char *key);

/* Writes the value in effect of @p key. Returns false if the key is to be absent. */
bool osc_info_value(oriel_window_t *window, const char *key,
                    char value[static ORIEL_SETTING_VALUE_MAX]);

/* For MPI_Win_set_info. A bad value is ignored with a warning. */
void osc_hint_change(oriel_window_t *window, const char *key, const char *value);

/* Whether a window that ended in @p failure should be made without @p hint. */
bool osc_hint_is_dispensable(const oriel_setting_t *hint, oriel_status_t failure);

#endif
