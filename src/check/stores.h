/* Finds stores to a window that the assert NOSTORE has denied. Calls need the checker's mutex. */
#ifndef ORIEL_CHECK_STORES_H
#define ORIEL_CHECK_STORES_H

#include "check/state.h"

/* At a fence or a wait, while no operation writes to this rank's part. */
void oriel_stores_begin(oriel_watch_t *watch);

/* Any other synchronisation ends what the next assert speaks of. This one needs no mutex. */
static inline void oriel_stores_end(oriel_watch_t *watch)
{
    watch->stores.is_valid = false;
}

/* An operation writes these rows. */
void oriel_stores_excuse(oriel_watch_t *watch, const oriel_rows_t *rows);

/* Returns the first bytes that have changed otherwise, which may be none. */
oriel_range_t oriel_stores_find(const oriel_watch_t *watch);

void oriel_stores_free(oriel_watch_t *watch);

#endif
