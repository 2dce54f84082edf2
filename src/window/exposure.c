#include "window/exposure.h"

#include "memory/cuda.h"
#include "memory/survey.h"
#include "path/regions.h"
#include "window/page_sharing.h"

/* A key to device memory also holds the driver's handle. A region whose key is longer gets none. */
enum { DEVICE_KEY_EXTRA = 320 };

static oriel_exposure_t exposure_of(const oriel_block_t *block, const void *base)
{
    return (oriel_exposure_t){.share = oriel_block_share(block, base),
                              .region = oriel_block_region(block)};
}

/*
 * If all ranks' parts began a page, a strided copy between them would have both sides in the same
 * few cache sets. The number is prime, so that neighbours in a grid of ranks differ.
 */
static size_t colour_of(const oriel_window_t *window)
{
    return (size_t)oriel_window_rank(window) % 7 * 5 * ORIEL_CACHE_LINE;
}

/* Peers can map the memory if it is `shared`, and if it is the host's. */
static oriel_status_t expose_new(oriel_window_t *window, size_t size, size_t alignment, bool shared,
                                 oriel_exposure_t *exposure)
{
    if (size == 0) {
        return ORIEL_OK;
    }
    const oriel_block_spec_t spec = {.size = size,
                                     .alignment = alignment,
                                     .colour = colour_of(window),
                                     .numa = window->hints.numa,
                                     .shared = shared,
                                     .kind = window->mapping.kind,
                                     .nonblocking = window->mapping.nonblocking};
    oriel_status_t status =
        oriel_heap_allocate(oriel_net_heap(window->set->net), &spec, &window->memory_block);
    if (status == ORIEL_OK) {
        window->own.base = oriel_block_address(window->memory_block);
        *exposure = exposure_of(window->memory_block, window->own.base);
    }
    return status;
}

static oriel_status_t expose_existing(oriel_window_t *window, void *base,
                                      oriel_exposure_t *exposure)
{
    window->own.base = base;
    const oriel_coverage_t coverage =
        oriel_registry_find(window->set->registry, base, window->own.size);
    if (coverage.block != NULL && oriel_region_handle(oriel_block_region(coverage.block)) != NULL) {
        *exposure = exposure_of(coverage.block, base);
        return ORIEL_OK;
    }
    *exposure = (oriel_exposure_t){.region = &window->registration};
    size_t file_offset = oriel_coverage_file_offset(&coverage, base);
    if (file_offset != ORIEL_NOT_SHARED) {
        exposure->share = oriel_share_in_prefix(file_offset, window->own.size);
    } else {
        oriel_pages_share(window, exposure);
    }

    /* What the user declared when registering the memory holds for the window too. */
    oriel_mapping_t mapping = window->mapping;
    if (!mapping.declared && coverage.handle != NULL) {
        mapping.declared = true;
        mapping.kind = coverage.kind;
    }
    return oriel_region_map(&window->registration, oriel_heap_ucp(oriel_net_heap(window->set->net)),
                            base, window->own.size, mapping);
}

static oriel_status_t expose_callers(oriel_window_t *window, void *base, oriel_exposure_t *exposure)
{
    oriel_status_t status = oriel_range_check(base, window->own.size, "base");
    if (status == ORIEL_OK) {
        status =
            oriel_kind_declare(window->set->registry, base, window->own.size, &window->mapping);
    }
    if (status != ORIEL_OK) {
        return status;
    }
    oriel_cuda_visit_t visit = oriel_cuda_enter(window->mapping.kind, base);
    status = expose_existing(window, base, exposure);
    oriel_cuda_leave(visit);
    return status;
}

/* Registering makes an attach far slower, so it is done only if some member can use the keys. */
static oriel_status_t expose_table(oriel_window_t *window, oriel_exposure_t *exposure)
{
    bool devices = window->detects || oriel_kind_is_device(window->mapping.kind);
    size_t key_max = oriel_window_wants_nic(window, oriel_net_has_rdma(window->set->net))
                         ? oriel_net_key_size(window->set->net) + (devices ? DEVICE_KEY_EXTRA : 0)
                         : 0;
    oriel_regions_place_t place;
    oriel_status_t status =
        oriel_regions_create(oriel_window_self(window), window->hints.numa, key_max, &place);
    if (status == ORIEL_OK) {
        *exposure = (oriel_exposure_t){.share = place.share,
                                       .shared_start = place.root,
                                       .shared_size = place.key_size,
                                       .region = place.registration};
    }
    return status;
}

oriel_status_t oriel_expose(oriel_window_t *window, void *base, oriel_exposure_t *exposure)
{
    switch (window->flavor) {
    case ORIEL_FLAVOR_ALLOCATE:
        return expose_new(window, window->own.size, window->hints.alignment,
                          window->hints.shared_memory, exposure);
    case ORIEL_FLAVOR_CREATE:
        return expose_callers(window, base, exposure);
    case ORIEL_FLAVOR_DYNAMIC:
        return expose_table(window, exposure);
    default:
        return ORIEL_OK;
    }
}

static oriel_status_t check_one_node(oriel_window_t *window)
{
    for (int rank = 0; rank < oriel_window_size(window); rank++) {
        if (!oriel_peer_is_on_node(oriel_port_peer(oriel_window_port(window), rank))) {
            return oriel_fail(ORIEL_ERR_SHARED_MEMORY,
                              "a shared window needs all ranks on one node, but ranks %d and %d "
                              "differ in their host, user or network namespace",
                              oriel_window_rank(window), rank);
        }
    }
    return ORIEL_OK;
}

/* Rank 0 allocates for all, with the strictest alignment that any asked for. */
static oriel_status_t allocate_for_all(oriel_window_t *window, oriel_exposure_t *exposure)
{
    size_t total = 0;
    size_t alignment = 1;
    for (int rank = 0; rank < oriel_window_size(window); rank++) {
        const oriel_descriptor_t *descriptor = oriel_window_descriptor(window, rank);
        total += oriel_min(descriptor->size, SIZE_MAX - total);
        alignment = oriel_max(alignment, descriptor->alignment);
    }
    return oriel_window_rank(window) == 0 ? expose_new(window, total, alignment, true, exposure)
                                          : ORIEL_OK;
}

/* Unless the parts are `separate`, they follow each other in the allocation of rank 0. */
static oriel_status_t map_parts(oriel_window_t *window, bool separate)
{
    oriel_status_t status = ORIEL_OK;
    char *part = NULL;
    for (int rank = 0; status == ORIEL_OK && rank < oriel_window_size(window); rank++) {
        oriel_target_t *target = oriel_window_target(window, rank);
        if (separate || rank == 0) {
            status = oriel_target_map_allocation(target, &part);
        }
        oriel_target_set_visible(target, part);
        part = oriel_at(part, (ptrdiff_t)oriel_target_size(target));
    }
    return status;
}

oriel_status_t oriel_expose_shared(oriel_window_t *window)
{
    bool separate = window->hints.alloc_shared_noncontig;
    oriel_exposure_t exposure = {0};
    oriel_status_t status = check_one_node(window);
    if (status == ORIEL_OK) {
        status = separate ? expose_new(window, window->own.size, window->hints.alignment, true,
                                       &exposure)
                          : allocate_for_all(window, &exposure);
    }
    status = oriel_window_publish(window->group, window, &exposure, status);
    if (status != ORIEL_OK) {
        return status;
    }
    status = map_parts(window, separate);
    if (status == ORIEL_OK && !separate && oriel_window_rank(window) != 0) {
        status =
            expose_existing(window, oriel_target_visible(oriel_window_self(window)), &exposure);
    }
    return oriel_window_publish(window->group, window, &exposure, status);
}
