#include "window/exposure.h"

#include "window/kinds.h"
#include "window/lending.h"
#include "window/target.h"

static oriel_exposure_t exposure_of(const oriel_block_t *block, const void *base)
{
    return (oriel_exposure_t){.share = oriel_block_share(block, base),
                              .region = oriel_block_region(block)};
}

oriel_status_t oriel_expose_new(oriel_window_t *window, size_t size, size_t alignment, bool shared,
                                oriel_exposure_t *exposure)
{
    if (size == 0) {
        return ORIEL_OK;
    }
    const oriel_block_spec_t spec = {size,
                                     alignment,
                                     window->hints.numa,
                                     shared,
                                     window->mapping.kind,
                                     window->mapping.nonblocking};
    oriel_status_t status =
        oriel_heap_allocate(window->set->worker->heap, &spec, &window->memory_block);
    if (status == ORIEL_OK) {
        const oriel_block_t *block = window->memory_block;
        window->base = block->address;
        *exposure = exposure_of(block, block->address);
    }
    return status;
}

oriel_status_t oriel_expose_existing(oriel_window_t *window, void *base, oriel_exposure_t *exposure)
{
    size_t size = oriel_window_self(window)->size;
    oriel_status_t status = oriel_range_check(base, size, "base");
    if (status != ORIEL_OK) {
        return status;
    }
    window->base = base;
    const oriel_coverage_t coverage = oriel_registry_find(window->set->registry, base, size);
    if (coverage.block != NULL) {
        *exposure = exposure_of(coverage.block, base);
        return ORIEL_OK;
    }
    *exposure = (oriel_exposure_t){.region = &window->registration};
    oriel_kind_t kind;
    if (oriel_window_lends_pages(window) &&
        oriel_kind_at(window->set, base, size > 0, &kind) == ORIEL_OK &&
        !oriel_kind_is_device(kind)) {
        oriel_pages_lend(window, exposure);
    }
    /* What the user declared when registering it holds for the window too. */
    oriel_mapping_t mapping = window->mapping;
    if (!mapping.declared && coverage.handle != NULL) {
        mapping.declared = true;
        mapping.kind = coverage.kind;
    }
    return oriel_region_map(&window->registration, window->set->worker->heap->supply.ucp, base,
                            size, mapping);
}

static oriel_status_t check_one_node(const oriel_window_t *window)
{
    for (int rank = 0; rank < window->size; rank++) {
        if (!window->group->peers[rank]->same_node) {
            return oriel_fail(ORIEL_ERR_SHARED_MEMORY,
                              "a shared window needs all ranks on one node, but ranks %d and %d "
                              "differ in their host, user or network namespace",
                              window->rank, rank);
        }
    }
    return ORIEL_OK;
}

/* Rank 0 allocates for all, with the strictest alignment that any asked for. */
static oriel_status_t allocate_for_all(oriel_window_t *window, oriel_exposure_t *exposure)
{
    size_t total = 0;
    size_t alignment = 1;
    for (int rank = 0; rank < window->size; rank++) {
        const oriel_offer_t *offer = oriel_window_offer(window, rank);
        total += oriel_min(offer->size, SIZE_MAX - total);
        alignment = oriel_max(alignment, offer->alignment);
    }
    return window->rank == 0 ? oriel_expose_new(window, total, alignment, true, exposure)
                             : ORIEL_OK;
}

static oriel_status_t map_allocation(oriel_window_t *window, int owner, char **address_p)
{
    const oriel_share_t *share = &oriel_window_offer(window, owner)->memory;
    *address_p = owner == window->rank ? window->base : NULL;
    if (owner == window->rank || !oriel_share_exists(share)) {
        return ORIEL_OK;
    }
    oriel_worker_enter(window->port.worker);
    oriel_status_t status =
        oriel_peer_map(window->group->peers[owner], share, &window->views, address_p);
    oriel_worker_leave(window->port.worker);
    return status;
}

static oriel_status_t map_separate_parts(oriel_window_t *window)
{
    oriel_status_t status = ORIEL_OK;
    for (int rank = 0; status == ORIEL_OK && rank < window->size; rank++) {
        status = map_allocation(window, rank, &window->targets[rank].visible);
    }
    return status;
}

static oriel_status_t map_adjoining_parts(oriel_window_t *window, oriel_exposure_t *exposure)
{
    char *next;
    oriel_status_t status = map_allocation(window, 0, &next);
    if (status != ORIEL_OK) {
        return status;
    }
    for (int rank = 0; rank < window->size; rank++) {
        window->targets[rank].visible = next;
        next = oriel_at(next, (ptrdiff_t)window->targets[rank].size);
    }
    char *own = oriel_window_self(window)->visible;
    return window->rank == 0 ? ORIEL_OK : oriel_expose_existing(window, own, exposure);
}

oriel_status_t oriel_expose_shared(oriel_window_t *window)
{
    bool separate = window->hints.alloc_shared_noncontig;
    oriel_exposure_t exposure = {0};
    oriel_status_t status = check_one_node(window);
    if (status == ORIEL_OK) {
        status = separate ? oriel_expose_new(window, oriel_window_self(window)->size,
                                             window->hints.alignment, true, &exposure)
                          : allocate_for_all(window, &exposure);
    }
    status = oriel_window_publish(window->group, window, &exposure, status);
    if (status != ORIEL_OK) {
        return status;
    }
    status = separate ? map_separate_parts(window) : map_adjoining_parts(window, &exposure);
    oriel_worker_enter(window->port.worker);
    oriel_target_resolve_self(window);
    oriel_worker_leave(window->port.worker);
    return oriel_window_publish(window->group, window, &exposure, status);
}
