/* The regions that are attached to a dynamic window. */
#ifndef ORIEL_PATH_REGIONS_H
#define ORIEL_PATH_REGIONS_H

#include "path/path.h"

/* These take this rank's own target. The first tells how peers map the table that it makes. */
oriel_status_t oriel_regions_create(oriel_target_t *self, int numa, oriel_share_t *share_p);
void oriel_regions_destroy(oriel_target_t *self);

/* The caller serialises these two. */
oriel_status_t oriel_regions_add(oriel_target_t *self, uintptr_t start, size_t size);
oriel_status_t oriel_regions_remove(oriel_target_t *self, uintptr_t start);

/* Whether any byte from `start` up to `end` is attached. */
bool oriel_regions_touch(const oriel_target_t *self, uintptr_t start, uintptr_t end);

/* The rest take any target whose table is mapped here. */

/* Whether every byte of the span is attached, as far as the chunks that are mapped here tell. */
bool oriel_regions_cover(const oriel_target_t *target, ptrdiff_t offset, oriel_span_t span);

/* How many chunks of memory the target's table has grown by. */
unsigned oriel_regions_chunks(const oriel_target_t *target);

/* Maps them all. Must not have a lane's lock. */
oriel_status_t oriel_regions_refresh(oriel_target_t *target);

#endif
