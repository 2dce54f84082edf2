/* Origins on the node search the target's own table, and so have no copy that could be stale. */
#include "path/region_search.h"

#include "base/error.h"
#include "path/region_tree.h"
#include "path/target.h"

#include <stdlib.h>

#define LOAD ORIEL_REGION_LOAD

/* Where another rank's table and its shared regions are mapped here. It only grows. */
typedef struct oriel_region_views {
    struct oriel_region_views *next; /* in the window */
    atomic_uint count;
    atomic_bool prefix_failed; /* a longer one could not be mapped, and is not tried again */
    atomic_size_t prefix_size; /* it is raised after the address has changed */
    atomic_uintptr_t prefix;   /* the longest view of the owner's arena; older ones stay valid */
    uintptr_t shifts[ORIEL_REGION_CHUNKS_MAX]; /* from the owner's addresses to ours */
} views_t;

void oriel_regions_drop_views(oriel_targets_t *targets)
{
    while (targets->region_views != NULL) {
        views_t *views = targets->region_views;
        targets->region_views = views->next;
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

/* Needs the first lane's lock. Returns NULL if there is no memory. */
static views_t *views_of(oriel_target_t *target)
{
    views_t *views = target->region_views;
    if (views == NULL && (views = calloc(1, sizeof(*views))) != NULL) {
        views->next = target->all->region_views;
        target->all->region_views = views;
        target->region_views = views;
    }
    return views;
}

static oriel_status_t map_chunk(oriel_target_t *target)
{
    views_t *views = views_of(target);
    if (views == NULL) {
        return oriel_fail_no_memory("the views of a table of regions");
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

static ORIEL_INLINE oriel_found_region_t read_entry(const oriel_region_entry_t *entry)
{
    return (oriel_found_region_t){LOAD(&entry->start), LOAD(&entry->value),
                                  LOAD(&entry->file_offset)};
}

/* It retries only after a change. */
bool oriel_regions_find(const oriel_target_t *target, uintptr_t address,
                        oriel_found_region_t *region_p)
{
    const oriel_region_node_t *root = oriel_region_root(LOAD(&target->regions));
    for (const oriel_region_node_t *node = root; node != NULL;) {
        uint64_t version = LOAD(&node->version);
        const oriel_region_copy_t *copy = &node->copies[version % 2];
        size_t next = oriel_region_copy_search(copy, address);
        const oriel_found_region_t found = read_entry(&copy->entries[next > 0 ? next - 1 : 0]);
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

/* The same without a call, if the root has all the regions, as it does in most windows. */
static ORIEL_INLINE bool find_in_root(const oriel_target_t *target, uintptr_t address,
                                      oriel_found_region_t *region_p)
{
    const oriel_region_node_t *root = oriel_region_root(LOAD(&target->regions));
    uint64_t version = LOAD(&root->version);
    const oriel_region_copy_t *copy = &root->copies[version % 2];
    size_t next = LOAD(&copy->level) == 0 ? oriel_region_copy_search(copy, address) : 0;
    if (next == 0) {
        return false;
    }
    *region_p = read_entry(&copy->entries[next - 1]);
    return LOAD(&root->version) == version;
}

static ORIEL_NOINLINE bool covers(const oriel_target_t *target, uintptr_t start, uintptr_t end,
                                  oriel_span_kind_t kind)
{
    oriel_found_region_t region;
    while (start < end && oriel_regions_find(target, start, &region) && region.high > start) {
        if (region.high >= end || kind == ORIEL_SPAN_HULL) {
            return region.high >= end;
        }
        start = region.high;
    }
    return false;
}

bool oriel_regions_cover(const oriel_target_t *target, ptrdiff_t offset, oriel_span_t span,
                         oriel_span_kind_t kind)
{
    uintptr_t start = (uintptr_t)offset + (uintptr_t)span.low;
    uintptr_t end = (uintptr_t)offset + (uintptr_t)span.high;
    oriel_found_region_t region;
    return (find_in_root(target, start, &region) && start < end && end <= region.high) ||
           covers(target, start, end, kind);
}

bool oriel_regions_have_shared(const oriel_target_t *target)
{
    return oriel_peek(&LOAD(&target->regions)->shared_count) > 0;
}

bool oriel_regions_are_all_mapped(const oriel_target_t *target)
{
    const views_t *views = LOAD(&target->region_views);
    return oriel_regions_have_shared(target) &&
           oriel_peek(&LOAD(&target->regions)->private_count) == 0 &&
           (views == NULL || !oriel_peek(&views->prefix_failed));
}

bool oriel_regions_are_shared_at(const oriel_target_t *target, uintptr_t address)
{
    oriel_found_region_t region;
    return oriel_regions_have_shared(target) && oriel_regions_find(target, address, &region) &&
           region.file_offset != ORIEL_NOT_SHARED;
}

/* Gives what to add to the region's addresses to get ours, if it is mapped here already. */
static ORIEL_INLINE bool is_mapped(const oriel_target_t *target, oriel_found_region_t region,
                                   uintptr_t *shift_p)
{
    bool shared = region.file_offset != ORIEL_NOT_SHARED;
    if (oriel_target_is_self(target)) {
        *shift_p = 0;
        return shared || !target->on_device;
    }
    const views_t *views = LOAD(&target->region_views);
    if (!shared || views == NULL ||
        region.file_offset + (region.high - region.low) > LOAD(&views->prefix_size)) {
        return false;
    }
    *shift_p = LOAD(&views->prefix) + region.file_offset - region.low;
    return true;
}

static ORIEL_INLINE char *address_in(const oriel_target_t *target, oriel_found_region_t region,
                                     uintptr_t start, size_t size)
{
    uintptr_t shift;
    return start < region.high && size - 1 < region.high - start &&
                   is_mapped(target, region, &shift)
               ? oriel_pointer(start + shift)
               : NULL;
}

static ORIEL_NOINLINE char *address_below_root(const oriel_target_t *target, uintptr_t start,
                                               size_t size)
{
    oriel_found_region_t region;
    return oriel_regions_find(target, start, &region) ? address_in(target, region, start, size)
                                                      : NULL;
}

char *oriel_regions_address(const oriel_target_t *target, uintptr_t start, size_t size)
{
    if (!oriel_target_is_self(target) && !oriel_regions_have_shared(target)) {
        return NULL;
    }
    oriel_found_region_t region;
    return ORIEL_LIKELY(find_in_root(target, start, &region))
               ? address_in(target, region, start, size)
               : address_below_root(target, start, size);
}

static void map_prefix(oriel_target_t *target, const oriel_share_t *share)
{
    views_t *views = views_of(target);
    if (views == NULL || views->prefix_failed || views->prefix_size >= share->segment_size) {
        return;
    }
    char *address = oriel_target_try_map(target, share);
    if (address == NULL) {
        views->prefix_failed = true;
        return;
    }
    views->prefix = (uintptr_t)address - share->offset;
    views->prefix_size = share->segment_size;
}

static bool try_map(oriel_target_t *target, oriel_found_region_t region, uintptr_t *shift_p)
{
    if (is_mapped(target, region, shift_p)) {
        return true;
    }
    if (region.file_offset == ORIEL_NOT_SHARED) {
        return false;
    }
    const oriel_share_t share = oriel_share_in_prefix(region.file_offset, region.high - region.low);
    oriel_lane_t *lane = oriel_net_lane(target->all->net);
    oriel_lane_enter(lane);
    map_prefix(target, &share);
    oriel_lane_leave(lane);
    return is_mapped(target, region, shift_p);
}

/* Finds the region that has `address`, even if the table grows meanwhile. */
static bool find_for_certain(oriel_target_t *target, uintptr_t address,
                             oriel_found_region_t *region_p)
{
    for (;;) {
        unsigned chunks = chunks_mapped(LOAD(&target->region_views));
        if (oriel_regions_find(target, address, region_p)) {
            return address < region_p->high;
        }
        if (oriel_target_is_self(target) || chunks == oriel_regions_chunks(target) ||
            oriel_regions_refresh(target) != ORIEL_OK) {
            return false;
        }
    }
}

bool oriel_regions_map(oriel_target_t *target, oriel_range_t range, oriel_span_kind_t kind,
                       oriel_mapped_region_t *mapped_p)
{
    oriel_found_region_t region;
    if (!find_for_certain(target, range.low, &region) || region.file_offset == ORIEL_NOT_SHARED) {
        return false;
    }
    for (oriel_found_region_t next; region.high < range.high; region.high = next.high) {
        if (kind == ORIEL_SPAN_HULL || !find_for_certain(target, region.high, &next) ||
            next.file_offset != region.file_offset + (next.low - region.low)) {
            return false;
        }
    }
    uintptr_t shift;
    if (!try_map(target, region, &shift)) {
        return false;
    }
    *mapped_p = (oriel_mapped_region_t){{region.low, region.high}, shift};
    return true;
}
