/* Finding and mapping the regions of any target whose table is mapped here. */
#ifndef ORIEL_PATH_REGION_SEARCH_H
#define ORIEL_PATH_REGION_SEARCH_H

#include "path/path.h"

typedef struct oriel_found_region {
    size_t low;
    size_t high;
    size_t file_offset; /* in its owner's arena, or ORIEL_NOT_SHARED */
} oriel_found_region_t;

/* Finds the last region that starts at or below `address`. */
bool oriel_regions_find(const oriel_target_t *target, uintptr_t address,
                        oriel_found_region_t *region_p);

/*
 * A row may run through regions that adjoin. The hull of several rows has to lie in one region,
 * since any number may lie in its gaps. If it does not, the caller tries the rows one by one.
 */
typedef enum oriel_span_kind { ORIEL_SPAN_ROW, ORIEL_SPAN_HULL } oriel_span_kind_t;

static inline oriel_span_kind_t oriel_access_span_kind(const oriel_access_t *access)
{
    return access->layout == NULL ? ORIEL_SPAN_ROW : ORIEL_SPAN_HULL;
}

/* Whether every byte of the span is attached, as far as the chunks that are mapped here tell. */
bool oriel_regions_cover(const oriel_target_t *target, ptrdiff_t offset, oriel_span_t span,
                         oriel_span_kind_t kind);

/* How many chunks of memory the target's table has grown by. */
unsigned oriel_regions_chunks(const oriel_target_t *target);

/* Maps them all. Must not have a lane's lock. */
oriel_status_t oriel_regions_refresh(oriel_target_t *target);

/* A region is shared if it lies in its owner's arena, so that ranks on the node can map it. */
bool oriel_regions_have_shared(const oriel_target_t *target);
bool oriel_regions_are_shared_at(const oriel_target_t *target, uintptr_t address);

/* Whether there are regions, all are shared, and no attempt to map one has failed. */
bool oriel_regions_are_all_mapped(const oriel_target_t *target);

/* Where loads and stores reach `size` bytes of one region without more ado, or NULL. */
char *oriel_regions_address(const oriel_target_t *target, uintptr_t start, size_t size);

typedef struct oriel_mapped_region {
    oriel_range_t range;
    uintptr_t shift; /* from the owner's addresses to ours */
} oriel_mapped_region_t;

/*
 * Maps the shared region that has all of `range`, or for a row several that adjoin in the arena
 * too. Returns false if there are none, or they cannot be mapped. Must not have a lane's lock.
 */
bool oriel_regions_map(oriel_target_t *target, oriel_range_t range, oriel_span_kind_t kind,
                       oriel_mapped_region_t *mapped_p);

/* For a window that is being freed. */
void oriel_regions_drop_views(oriel_targets_t *targets);

#endif
