#include "memory/area.h"

#include "base/error.h"
#include "memory/huge_pages.h"
#include "memory/snapshot.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* The second is for a process whose limits do not allow the first. */
#define AREA_SIZE (64 * ORIEL_MIB)
#define SMALL_AREA_SIZE ORIEL_MIB

typedef struct oriel_area {
    oriel_range_node_t node; /* its addresses */
    oriel_memory_t *memory;
    oriel_range_tree_t plots;
    oriel_snapshot_t snapshot; /* in the list while the pages are shared */
} area_t;

static area_t *area_at(oriel_range_node_t *node)
{
    return ORIEL_CONTAINER_OF(node, area_t, node);
}

static oriel_plot_t *plot_at(oriel_range_node_t *node)
{
    return ORIEL_CONTAINER_OF(node, oriel_plot_t, node);
}

static bool is_inherited(const oriel_areas_t *areas)
{
    return getpid() != areas->pid;
}

void oriel_areas_init(oriel_areas_t *areas, oriel_registry_t *registry,
                      const oriel_settings_t *settings, oriel_list_t *snapshots)
{
    *areas = (oriel_areas_t){.registry = registry,
                             .spec = {.alignment = 1,
                                      .numa = settings->numa,
                                      .shared = settings->shared_memory,
                                      .nonblocking = true,
                                      .unregistered = true},
                             .snapshots = snapshots,
                             .pid = getpid()};
}

/* What an area may use up of the arena's file, which aligns the large ones. */
static size_t room_in_file(size_t size)
{
    return size < oriel_huge_page_size() ? size : oriel_align_up(size, oriel_huge_page_size());
}

/* Windows need the file too, and unlike MPI_Alloc_mem they have no other memory to turn to. */
static oriel_status_t check_file_limit(const oriel_areas_t *areas, size_t size)
{
    struct rlimit limit;
    if (areas->spec.shared && getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
        areas->room_in_file + room_in_file(size) > limit.rlim_cur / 2) {
        return oriel_fail(ORIEL_ERR_SHARED_MEMORY,
                          "%zu more bytes of shared memory would leave windows less than half of "
                          "the file size limit of %zu bytes; raise `ulimit -f` or set "
                          "ORIEL_SHARED_MEMORY=0",
                          size, (size_t)limit.rlim_cur);
    }
    return ORIEL_OK;
}

static oriel_status_t allocate_exactly(const oriel_areas_t *areas, size_t size,
                                       oriel_memory_t **memory_p)
{
    oriel_block_spec_t spec = areas->spec;
    spec.size = size;
    oriel_status_t status = check_file_limit(areas, size);
    return status == ORIEL_OK ? oriel_registry_allocate(areas->registry, &spec, memory_p) : status;
}

static oriel_status_t allocate(const oriel_areas_t *areas, size_t size, oriel_memory_t **memory_p)
{
    if (is_inherited(areas)) {
        return oriel_fail(ORIEL_ERR_SHARED_MEMORY,
                          "the child of a fork cannot add to its parent's shared memory");
    }
    oriel_status_t status = allocate_exactly(areas, oriel_max(size, AREA_SIZE), memory_p);
    if (status != ORIEL_OK && size < AREA_SIZE) {
        status = allocate_exactly(areas, oriel_max(size, SMALL_AREA_SIZE), memory_p);
    }
    return status;
}

static oriel_status_t add_area(oriel_areas_t *areas, size_t size, area_t **area_p)
{
    area_t *area = calloc(1, sizeof(*area));
    if (area == NULL) {
        return oriel_fail_no_memory("an allocation's record");
    }
    oriel_status_t status = allocate(areas, size, &area->memory);
    if (status != ORIEL_OK) {
        free(area);
        return status;
    }
    const oriel_memory_t *memory = area->memory;
    oriel_range_tree_insert(&areas->by_address, &area->node, oriel_memory_range(memory));
    areas->room_in_file += room_in_file(memory->size);
    oriel_list_init(&area->snapshot.node);
    if (areas->spec.shared) {
        area->snapshot =
            (oriel_snapshot_t){.address = memory->address,
                               .size = memory->size,
                               .fd = areas->registry->heap->supply.arena.fd,
                               .offset = oriel_block_file_offset(memory->block, memory->address)};
        oriel_snapshots_add(areas->snapshots, &area->snapshot);
    }
    *area_p = area;
    return ORIEL_OK;
}

static bool has_room(const area_t *area, size_t size)
{
    return oriel_range_tree_first_fit(&area->plots, size) + size <= area->memory->size;
}

oriel_status_t oriel_areas_place(oriel_areas_t *areas, size_t size, size_t alignment,
                                 oriel_plot_t *plot)
{
    size = oriel_align_up(size, oriel_page_size());
    size_t room = size + oriel_align_up(alignment, oriel_page_size()) - oriel_page_size();
    oriel_range_node_t *node = NULL;
    do {
        node = oriel_range_tree_next(&areas->by_address, ORIEL_RANGE_ALL, node);
    } while (node != NULL && !has_room(area_at(node), room));
    area_t *area = node != NULL ? area_at(node) : NULL;
    oriel_status_t status = area != NULL ? ORIEL_OK : add_area(areas, room, &area);
    if (status != ORIEL_OK) {
        return status;
    }
    uintptr_t base = area->node.range.low;
    size_t offset =
        oriel_align_up(base + oriel_range_tree_first_fit(&area->plots, room), alignment) - base;
    *plot = (oriel_plot_t){.area = area, .address = oriel_pointer(base + offset)};
    oriel_range_tree_insert(&area->plots, &plot->node, (oriel_range_t){offset, offset + size});
    return ORIEL_OK;
}

void oriel_areas_vacate(oriel_areas_t *areas, oriel_plot_t *plot)
{
    area_t *area = plot->area;
    bool inherited = is_inherited(areas);
    oriel_range_tree_remove(&area->plots, &plot->node);
    if (area->plots.root != NULL || inherited) {
        /* Registration caches hear of madvise(), and would miss a hole punched in the file. */
        madvise(plot->address, oriel_plot_size(plot),
                areas->spec.shared && !inherited ? MADV_REMOVE : MADV_DONTNEED);
        return;
    }
    oriel_range_tree_remove(&areas->by_address, &area->node);
    oriel_list_remove(&area->snapshot.node);
    areas->room_in_file -= room_in_file(area->memory->size);
    oriel_registry_free(area->memory);
    free(area);
}

oriel_plot_t *oriel_areas_find(const oriel_areas_t *areas, const void *address)
{
    uintptr_t at = (uintptr_t)address;
    oriel_range_node_t *node =
        oriel_range_tree_next(&areas->by_address, (oriel_range_t){at, at + 1}, NULL);
    if (node != NULL) {
        at -= node->range.low;
        node = oriel_range_tree_next(&area_at(node)->plots, (oriel_range_t){at, at + 1}, NULL);
    }
    return node != NULL ? plot_at(node) : NULL;
}

void oriel_areas_close(oriel_areas_t *areas, void (*forget)(oriel_plot_t *plot))
{
    while (areas->by_address.root != NULL) {
        area_t *area = area_at(areas->by_address.root);
        while (area->plots.root != NULL) {
            oriel_plot_t *plot = plot_at(area->plots.root);
            oriel_range_tree_remove(&area->plots, &plot->node);
            forget(plot);
        }
        oriel_range_tree_remove(&areas->by_address, &area->node);
        oriel_registry_disown(area->memory);
        if (!oriel_list_is_linked(&area->snapshot.node)) {
            free(area); /* otherwise later forks need it */
        }
    }
}
