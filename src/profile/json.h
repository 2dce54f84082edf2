/* A context's entry in the profile's file. */
#ifndef ORIEL_PROFILE_JSON_H
#define ORIEL_PROFILE_JSON_H

#include "profile/totals.h"

/* No entry is longer. */
enum { ORIEL_ENTRY_MAX = (ORIEL_WINDOWS_LISTED + 4) * 6 * 1024 };

/* `context` numbers those of a process. It allocates nothing. */
void oriel_text_add_entry(oriel_text_t *out, const oriel_totals_t *totals, unsigned context,
                          const char *state);

#endif
