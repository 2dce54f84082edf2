#include "memory/segment.h"

#include "base/bytes.h"
#include "base/error.h"
#include "base/value.h"
#include "memory/capacity.h"
#include "memory/huge_pages.h"

#include <errno.h>
#include <sys/mman.h>

/* Other ranks fill their windows at the same time, so each step checks the free memory again. */
#define FILL_STEP (64 * ORIEL_MIB)

oriel_status_t oriel_topology_load(hwloc_topology_t *topology_p)
{
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology) != 0) {
        return oriel_fail(ORIEL_ERR_SYSTEM, "hwloc could not start: %s", strerror(errno));
    }
    /* CPUs and NUMA nodes always stay; looking for the rest only takes time. */
    hwloc_topology_set_all_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE);
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    if (hwloc_topology_load(topology) != 0) {
        oriel_error_set("hwloc could not read the machine's topology: %s", strerror(errno));
        hwloc_topology_destroy(topology);
        return ORIEL_ERR_SYSTEM;
    }
    *topology_p = topology;
    return ORIEL_OK;
}

/* Sets the policy of whole pages that nobody has touched yet. `numa` is as in the setting. */
static oriel_status_t place(hwloc_topology_t topology, void *address, size_t size, int numa)
{
    /* The owner touches its pages first, which makes them local unless numactl says otherwise. */
    if (numa == ORIEL_NUMA_LOCAL) {
        return ORIEL_OK;
    }
    hwloc_const_nodeset_t nodes = hwloc_topology_get_allowed_nodeset(topology);
    hwloc_membind_policy_t policy = HWLOC_MEMBIND_INTERLEAVE;
    if (numa != ORIEL_NUMA_INTERLEAVE) {
        hwloc_obj_t node = hwloc_get_numanode_obj_by_os_index(topology, (unsigned)numa);
        if (node == NULL) {
            char known[128];
            hwloc_bitmap_list_snprintf(known, sizeof(known), nodes);
            return oriel_fail(ORIEL_ERR_SETTING,
                              "there is no NUMA node %d; this process may use node %s", numa,
                              known);
        }
        nodes = node->nodeset;
        policy = HWLOC_MEMBIND_BIND;
    }
    /* A kernel built without NUMA lacks the call. It has one node, where the pages go anyway. */
    if (hwloc_set_area_membind(topology, address, size, nodes, policy,
                               HWLOC_MEMBIND_BYNODESET | HWLOC_MEMBIND_STRICT) != 0 &&
        errno != ENOSYS) {
        return oriel_fail(ORIEL_ERR_SYSTEM, "hwloc could not apply the numa setting: %s",
                          strerror(errno));
    }
    return ORIEL_OK;
}

static oriel_status_t check_room(size_t size, size_t filled)
{
    size_t available = size - filled < FILL_STEP ? SIZE_MAX : oriel_memory_available();
    if (size - filled > available || size > PTRDIFF_MAX / 2) {
        return oriel_fail(ORIEL_ERR_NO_MEMORY,
                          "%zu bytes were asked for, but only %zu bytes of memory are available",
                          size, available + filled);
    }
    return ORIEL_OK;
}

static oriel_status_t map_private(oriel_segment_t *segment)
{
    void *address =
        mmap(NULL, segment->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (address == MAP_FAILED) {
        return oriel_fail(ORIEL_ERR_NO_MEMORY, "cannot map %zu bytes of memory: %s", segment->size,
                          strerror(errno));
    }
    segment->address = address;
    return ORIEL_OK;
}

static void touch(volatile char *address, size_t size)
{
    for (size_t offset = 0, page = oriel_page_size(); offset < size; offset += page) {
        address[offset] = 0;
    }
}

/* A huge page lies on one node, so it would undo an interleaving, whoever has asked for that. */
static bool suits_huge_pages(const oriel_segment_t *segment, hwloc_topology_t topology)
{
    if (segment->size < oriel_huge_page_size() || segment->numa != ORIEL_NUMA_LOCAL) {
        return segment->numa != ORIEL_NUMA_INTERLEAVE;
    }
    hwloc_membind_policy_t policy = HWLOC_MEMBIND_DEFAULT;
    hwloc_nodeset_t nodes = hwloc_bitmap_alloc();
    if (nodes != NULL) {
        hwloc_get_membind(topology, nodes, &policy, HWLOC_MEMBIND_THREAD | HWLOC_MEMBIND_BYNODESET);
    }
    hwloc_bitmap_free(nodes);
    return policy != HWLOC_MEMBIND_INTERLEAVE;
}

static oriel_status_t fill_shared(const oriel_segment_t *segment, oriel_supply_t *supply,
                                  size_t start, size_t size)
{
    size_t offset = segment->extent.offset + start;
    if (suits_huge_pages(segment, supply->topology)) {
        oriel_huge_pages_fill(supply->arena.fd, offset, segment->address + start, size);
    }
    return oriel_arena_fill(&supply->arena, offset, size);
}

static oriel_status_t fill(oriel_segment_t *segment, oriel_supply_t *supply)
{
    madvise(segment->address, segment->size, MADV_HUGEPAGE);
    oriel_status_t status = ORIEL_OK;
    for (size_t filled = 0; status == ORIEL_OK && filled < segment->size; filled += FILL_STEP) {
        size_t step = oriel_min(FILL_STEP, segment->size - filled);
        status = check_room(segment->size, filled);
        if (status == ORIEL_OK && segment->shared) {
            status = fill_shared(segment, supply, filled, step);
        } else if (status == ORIEL_OK) {
            touch(segment->address + filled, step);
        }
    }
    return status;
}

oriel_status_t oriel_segment_create(oriel_segment_t *segment, oriel_supply_t *supply, size_t size,
                                    const oriel_block_spec_t *spec)
{
    const oriel_mapping_t mapping = {true, spec->kind, spec->nonblocking};
    if (oriel_kind_is_device(spec->kind)) {
        *segment = (oriel_segment_t){.size = size};
        oriel_status_t status =
            oriel_region_map(&segment->region, supply->ucp, NULL, size, mapping);
        segment->address = segment->region.address;
        return status;
    }
    oriel_status_t status = check_room(size, 0);
    if (status != ORIEL_OK) {
        return status;
    }
    size = oriel_align_up(size, oriel_page_size());
    *segment = (oriel_segment_t){.size = size, .shared = spec->shared, .numa = spec->numa};
    status = spec->shared
                 ? oriel_arena_map(&supply->arena, size, &segment->extent, &segment->address)
                 : map_private(segment);
    if (status != ORIEL_OK) {
        return status;
    }

    status = place(supply->topology, segment->address, size, spec->numa);
    if (status == ORIEL_OK && !spec->nonblocking) {
        status = fill(segment, supply);
    }
    if (status == ORIEL_OK && !spec->unregistered) {
        status = oriel_region_map(&segment->region, supply->ucp, segment->address, size, mapping);
    }
    if (status != ORIEL_OK) {
        oriel_segment_destroy(segment, supply);
    }
    return status;
}

void oriel_segment_destroy(oriel_segment_t *segment, oriel_supply_t *supply)
{
    bool allocated_by_ucx = oriel_kind_is_device(segment->region.kind);
    oriel_region_release(&segment->region);
    if (allocated_by_ucx) {
        return;
    }
    /* A file remembers the policy of a range, and would hand it to the next user of that range. */
    if (segment->shared && segment->numa != ORIEL_NUMA_LOCAL) {
        hwloc_set_area_membind(supply->topology, segment->address, segment->size,
                               hwloc_topology_get_allowed_nodeset(supply->topology),
                               HWLOC_MEMBIND_DEFAULT, HWLOC_MEMBIND_BYNODESET);
    }
    munmap(segment->address, segment->size);
    if (segment->shared && segment->keeps_pages) {
        oriel_arena_forget(&supply->arena, &segment->extent);
    } else if (segment->shared) {
        oriel_arena_release(&supply->arena, &segment->extent);
    }
}

void oriel_segment_disown(oriel_segment_t *segment, oriel_supply_t *supply)
{
    if (segment->shared) {
        oriel_arena_forget(&supply->arena, &segment->extent);
        supply->arena.stays_open = true;
    }
}
