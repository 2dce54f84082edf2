#include "memory/segment.h"

#include "base/bytes.h"
#include "base/error.h"
#include "memory/capacity.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

/* Other ranks fill their windows at the same time, so what is left is read again this often. */
#define FILL_STEP (64 * ORIEL_MIB)

size_t oriel_page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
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

static oriel_status_t fill(oriel_segment_t *segment, oriel_supply_t *supply)
{
    madvise(segment->address, segment->size, MADV_HUGEPAGE);
    oriel_status_t status = ORIEL_OK;
    for (size_t filled = 0; status == ORIEL_OK && filled < segment->size; filled += FILL_STEP) {
        size_t step = oriel_min(FILL_STEP, segment->size - filled);
        status = check_room(segment->size, filled);
        if (status == ORIEL_OK && segment->shared) {
            status = oriel_arena_fill(&supply->arena, segment->extent.offset + filled, step);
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

    status = oriel_place(supply->topology, segment->address, size, spec->numa);
    if (status == ORIEL_OK && !spec->nonblocking) {
        status = fill(segment, supply);
    }
    if (status == ORIEL_OK) {
        status = oriel_region_map(&segment->region, supply->ucp, segment->address, size, mapping);
    }
    if (status != ORIEL_OK) {
        oriel_segment_destroy(segment, supply);
    }
    return status;
}

void oriel_segment_destroy(oriel_segment_t *segment, oriel_supply_t *supply)
{
    bool is_ucx_own = oriel_kind_is_device(segment->region.kind);
    oriel_region_release(&segment->region);
    if (is_ucx_own) {
        return;
    }
    if (segment->shared) {
        oriel_unplace(supply->topology, segment->address, segment->size, segment->numa);
    }
    munmap(segment->address, segment->size);
    if (segment->shared) {
        oriel_arena_release(&supply->arena, &segment->extent);
    }
}
