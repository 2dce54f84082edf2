#include "path/regions.h"

#include "base/error.h"
#include "memory/cuda.h"
#include "path/region_search.h"
#include "path/region_tree.h"

#include <stdlib.h>

oriel_status_t oriel_regions_create(oriel_target_t *self, int numa, size_t key_max,
                                    oriel_regions_place_t *place_p)
{
    const oriel_net_t *net = self->all->net;
    oriel_region_table_t *table;
    oriel_status_t status = oriel_region_tree_create(
        oriel_net_heap(net), numa, oriel_net_settings(net)->shared_memory, key_max, &table);
    if (status == ORIEL_OK) {
        self->regions = table;
        *place_p = (oriel_regions_place_t){oriel_block_share(table->block, table),
                                           key_max > 0 ? oriel_block_region(table->block) : NULL,
                                           (uintptr_t)oriel_region_root(table), table->key_size};
    }
    return status;
}

static void unregister(oriel_region_t *registration)
{
    if (registration != NULL) {
        oriel_region_release(registration);
        free(registration);
    }
}

/* Returns NULL if RDMA cannot reach the memory, which is then left to messages. */
static oriel_region_t *try_register(const oriel_targets_t *targets, void *base, size_t size,
                                    oriel_mapping_t mapping)
{
    oriel_region_t *registration = malloc(sizeof(*registration));
    if (registration == NULL) {
        return NULL;
    }
    oriel_saved_error_t earlier;
    oriel_error_save(&earlier);
    oriel_cuda_visit_t visit = oriel_cuda_enter(mapping.kind, base);
    if (oriel_region_map(registration, oriel_heap_ucp(oriel_net_heap(targets->net)), base, size,
                         mapping) != ORIEL_OK ||
        oriel_registry_key(targets->registry, registration, base).size == 0) {
        unregister(registration);
        registration = NULL;
    }
    oriel_cuda_leave(visit);
    oriel_error_restore(&earlier);
    return registration;
}

void oriel_regions_destroy(oriel_target_t *self)
{
    if (self->regions != NULL) {
        oriel_region_tree_destroy(self->regions, unregister);
    }
    oriel_regions_drop_views(self->all);
}

bool oriel_regions_touch(const oriel_target_t *self, uintptr_t start, uintptr_t end)
{
    oriel_found_region_t region;
    return start < end && oriel_regions_find(self, end - 1, &region) && region.high > start;
}

static void count_region(oriel_region_table_t *table, oriel_found_region_t region, int change)
{
    atomic_size_t *count =
        region.file_offset != ORIEL_NOT_SHARED ? &table->shared_count : &table->private_count;
    if (region.low < region.high) {
        oriel_poke(count, oriel_peek(count) + (size_t)change);
    }
}

oriel_status_t oriel_regions_add(oriel_target_t *self, uintptr_t start, size_t size,
                                 oriel_mapping_t mapping)
{
    oriel_found_region_t other;
    if (oriel_regions_find(self, start + oriel_max(size, 1) - 1, &other) &&
        (other.low >= start || other.high > start)) {
        return oriel_fail(ORIEL_ERR_ATTACH, "%zu bytes at %p overlap the %zu bytes attached at %p",
                          size, oriel_pointer(start), other.high - other.low,
                          oriel_pointer(other.low));
    }
    oriel_region_table_t *table = self->regions;
    oriel_region_t *registration =
        table->key_size > 0 && size > 0 && mapping.kind != ORIEL_KIND_MIXED
            ? try_register(self->all, oriel_pointer(start), size, mapping)
            : NULL;
    const oriel_coverage_t coverage =
        oriel_registry_find(self->all->registry, oriel_pointer(start), size);
    const oriel_found_region_t region = {
        start, start + size, oriel_coverage_file_offset(&coverage, oriel_pointer(start))};
    oriel_status_t status = oriel_region_tree_insert(
        table, (oriel_range_t){region.low, region.high}, region.file_offset, registration);
    if (status != ORIEL_OK) {
        unregister(registration);
        return status;
    }
    count_region(table, region, 1);
    return ORIEL_OK;
}

oriel_status_t oriel_regions_remove(oriel_target_t *self, uintptr_t start, oriel_range_t *removed_p)
{
    oriel_region_t *registration;
    oriel_found_region_t region;
    if (!oriel_regions_find(self, start, &region) ||
        !oriel_region_tree_remove(self->regions, start, &registration)) {
        return oriel_fail(ORIEL_ERR_ATTACH, "no region is attached at %p", oriel_pointer(start));
    }
    unregister(registration);
    count_region(self->regions, region, -1);
    *removed_p = (oriel_range_t){region.low, region.high};
    return ORIEL_OK;
}
