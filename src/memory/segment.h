/* A segment: pages that are mapped, placed, filled and registered, privately or in the arena. */
#ifndef ORIEL_MEMORY_SEGMENT_H
#define ORIEL_MEMORY_SEGMENT_H

#include "memory/arena.h"
#include "memory/region.h"

#include <hwloc.h>
#include <stdbool.h>

/* What segments are made from. */
typedef struct oriel_supply {
    ucp_context_h ucp;
    oriel_kind_set_t kinds;
    hwloc_topology_t topology;
    oriel_arena_t arena;
} oriel_supply_t;

typedef struct oriel_block_spec {
    size_t size; /* not 0 */
    size_t alignment;
    size_t colour; /* bytes by which a large block starts later, if its alignment allows */
    int numa;
    bool shared; /* device memory never is */
    oriel_kind_t kind;
    bool nonblocking;
    bool unregistered; /* of nonblocking host memory: its users register what they need */
} oriel_block_spec_t;

typedef struct oriel_segment {
    char *address;
    size_t size;
    bool shared;
    bool keeps_pages; /* after it is destroyed, until no process has the file any more */
    int numa;
    oriel_extent_t extent; /* if shared */
    oriel_region_t region;
} oriel_segment_t;

oriel_status_t oriel_topology_load(hwloc_topology_t *topology_p);

/* Makes one of `size` bytes for blocks like `spec`. The caller serialises calls on one supply. */
oriel_status_t oriel_segment_create(oriel_segment_t *segment, oriel_supply_t *supply, size_t size,
                                    const oriel_block_spec_t *spec);
void oriel_segment_destroy(oriel_segment_t *segment, oriel_supply_t *supply);

/* Leaves a segment that is not registered mapped for the life of the process. */
void oriel_segment_disown(oriel_segment_t *segment, oriel_supply_t *supply);

#endif
