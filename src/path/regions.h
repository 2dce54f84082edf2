/* The regions that this rank has attached to a dynamic window. */
#ifndef ORIEL_PATH_REGIONS_H
#define ORIEL_PATH_REGIONS_H

#include "path/path.h"

/* How other ranks find a table. */
typedef struct oriel_regions_place {
    oriel_share_t share;
    const oriel_region_t *registration; /* of its root, or NULL if it is not for RDMA */
    uintptr_t root;
    size_t key_size; /* of its entries */
} oriel_regions_place_t;

/* These take this rank's own target. Regions get no keys if `key_max` is 0. */
oriel_status_t oriel_regions_create(oriel_target_t *self, int numa, size_t key_max,
                                    oriel_regions_place_t *place_p);
void oriel_regions_destroy(oriel_target_t *self);

/*
 * The caller serialises these two. A region is registered by `mapping` if the table has keys.
 * One that cannot be registered is attached all the same.
 */
oriel_status_t oriel_regions_add(oriel_target_t *self, uintptr_t start, size_t size,
                                 oriel_mapping_t mapping);
oriel_status_t oriel_regions_remove(oriel_target_t *self, uintptr_t start,
                                    oriel_range_t *removed_p);

/* Whether any byte from `start` up to `end` is attached. */
bool oriel_regions_touch(const oriel_target_t *self, uintptr_t start, uintptr_t end);

#endif
