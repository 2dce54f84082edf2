/* Origins on the node search the target's own table, and so have no copy that could be stale. */
#include "path/regions.h"

#include "base/error.h"
#include "memory/cuda.h"
#include "path/region_tree.h"

#include <stdlib.h>

#define LOAD ORIEL_REGION_LOAD

/* Where the chunks of another rank's table are mapped here. It only grows. */
typedef struct oriel_region_views {
    struct oriel_region_views *next; /* in the window */
    atomic_uint count;
    uintptr_t shifts[ORIEL_REGION_CHUNKS_MAX]; /* from the owner's addresses to ours */
} views_t;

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
    while (self->all->region_views != NULL) {
        views_t *views = self->all->region_views;
        self->all->region_views = views->next;
        free(views);
    }
}

static unsigned chunks_mapped(const views_t *views)
{
    return views != NULL ? LOAD(&views->count) : 0;
}

unsigned oriel_regions_chunks(const oriel_target_t *target)
{
    return LOAD(&LOAD(&target->regions)->chunk_count);
}

static bool is_outgrown(const oriel_target_t *target)
{
    return !oriel_target_is_self(target) &&
           chunks_mapped(LOAD(&target->region_views)) < oriel_regions_chunks(target);
}

static oriel_status_t map_chunk(oriel_target_t *target)
{
    views_t *views = target->region_views;
    if (views == NULL) {
        views = calloc(1, sizeof(*views));
        if (views == NULL) {
            return oriel_fail_no_memory("the views of a table of regions");
        }
        views->next = target->all->region_views;
        target->all->region_views = views;
        target->region_views = views;
    }
    const oriel_region_chunk_t *chunk = &target->regions->chunks[views->count];
    char *address;
    oriel_status_t status =
        oriel_peer_map(oriel_target_peer(target), &chunk->share, &target->all->views, &address);
    if (status == ORIEL_OK) {
        views->shifts[views->count] = (uintptr_t)address - chunk->address;
        views->count++;
    }
    return status;
}

oriel_status_t oriel_regions_refresh(oriel_target_t *target)
{
    if (!is_outgrown(target)) {
        return ORIEL_OK;
    }
    oriel_status_t status = ORIEL_OK;
    oriel_lane_t *lane = oriel_net_lane(target->all->net);
    oriel_lane_enter(lane);
    while (status == ORIEL_OK && is_outgrown(target)) {
        status = map_chunk(target);
    }
    oriel_lane_leave(lane);
    return status;
}

/* Returns NULL for a node whose chunk is not mapped here. */
static const oriel_region_node_t *reach_child(const oriel_target_t *target, uintptr_t child)
{
    uintptr_t chunk = child & ORIEL_REGION_CHUNK_MASK;
    if (oriel_target_is_self(target)) {
        return oriel_pointer(child - chunk);
    }
    const views_t *views = LOAD(&target->region_views);
    return chunk < chunks_mapped(views) ? oriel_pointer(child - chunk + views->shifts[chunk])
                                        : NULL;
}

/* Finds the last region that starts at or below `address`. It retries only after a change. */
static bool find(const oriel_target_t *target, uintptr_t address, oriel_range_t *region_p)
{
    const oriel_region_node_t *root = oriel_region_root(LOAD(&target->regions));
    for (const oriel_region_node_t *node = root; node != NULL;) {
        uint64_t version = LOAD(&node->version);
        const oriel_region_copy_t *copy = &node->copies[version % 2];
        size_t next = oriel_region_copy_search(copy, address);
        const oriel_region_entry_t *entry = &copy->entries[next > 0 ? next - 1 : 0];
        const oriel_range_t found = {LOAD(&entry->start), LOAD(&entry->value)};
        bool answers = oriel_region_copy_answers(copy, address);
        bool is_leaf = LOAD(&copy->level) == 0;
        uintptr_t low = LOAD(&copy->low);
        if (LOAD(&node->version) != version || !answers) {
            node = root;
        } else if (!is_leaf) {
            node = reach_child(target, found.high);
        } else if (next > 0 || low == 0) {
            *region_p = found;
            return next > 0;
        } else {
            address = low - 1; /* a region may reach in from an earlier leaf */
            node = root;
        }
    }
    return false;
}

/* Regions that adjoin cover together. */
static ORIEL_NOINLINE bool covers(const oriel_target_t *target, uintptr_t start, uintptr_t end)
{
    oriel_range_t region;
    while (start < end && find(target, start, &region) && region.high > start) {
        if (region.high >= end) {
            return true;
        }
        start = region.high;
    }
    return false;
}

bool oriel_regions_cover(const oriel_target_t *target, ptrdiff_t offset, oriel_span_t span)
{
    uintptr_t start = (uintptr_t)offset + (uintptr_t)span.low;
    uintptr_t end = (uintptr_t)offset + (uintptr_t)span.high;

    /* Most windows have so few regions that the root has them all, and most spans lie in one. */
    const oriel_region_node_t *root = oriel_region_root(LOAD(&target->regions));
    uint64_t version = LOAD(&root->version);
    const oriel_region_copy_t *copy = &root->copies[version % 2];
    size_t next = LOAD(&copy->level) == 0 ? oriel_region_copy_search(copy, start) : 0;
    return (next > 0 && start < end && end <= LOAD(&copy->entries[next - 1].value) &&
            LOAD(&root->version) == version) ||
           covers(target, start, end);
}

bool oriel_regions_touch(const oriel_target_t *self, uintptr_t start, uintptr_t end)
{
    oriel_range_t region;
    return start < end && find(self, end - 1, &region) && region.high > start;
}

oriel_status_t oriel_regions_add(oriel_target_t *self, uintptr_t start, size_t size,
                                 oriel_mapping_t mapping)
{
    oriel_range_t other;
    if (find(self, start + oriel_max(size, 1) - 1, &other) &&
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
    oriel_status_t status =
        oriel_region_tree_insert(table, (oriel_range_t){start, start + size}, registration);
    if (status != ORIEL_OK) {
        unregister(registration);
    }
    return status;
}

oriel_status_t oriel_regions_remove(oriel_target_t *self, uintptr_t start, oriel_range_t *removed_p)
{
    oriel_region_t *registration;
    oriel_range_t region;
    if (!find(self, start, &region) ||
        !oriel_region_tree_remove(self->regions, start, &registration)) {
        return oriel_fail(ORIEL_ERR_ATTACH, "no region is attached at %p", oriel_pointer(start));
    }
    unregister(registration);
    *removed_p = region;
    return ORIEL_OK;
}
