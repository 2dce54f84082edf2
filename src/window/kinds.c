#include "window/kinds.h"

oriel_status_t oriel_kinds_take_hints(oriel_window_t *window, oriel_mapping_t *mapping_p)
{
    oriel_settings_t *hints = &window->hints;
    oriel_kind_set_t supported = window->set->worker->heap->supply.kinds;
    oriel_kind_set_t listed = UCS_BIT(UCS_MEMORY_TYPE_HOST);
    oriel_status_t status = ORIEL_OK;
    if (strcmp(hints->alloc_kinds, ORIEL_HOST_ALLOC_KINDS) != 0) {
        status = oriel_kinds_from_mpi(supported, hints->alloc_kinds, sizeof(hints->alloc_kinds),
                                      &listed);
    }

    oriel_mapping_t mapping = {.nonblocking = hints->map_nonblocking};
    bool allocates = window->flavor <= ORIEL_FLAVOR_SHARED;
    if (status == ORIEL_OK && !oriel_word_matches(hints->memory_kind, "auto")) {
        mapping.declared = true;
        status = oriel_kind_find(supported, hints->memory_kind, &mapping.kind);
    } else if (status == ORIEL_OK && allocates) {
        /* Host memory is the lowest kind, so it is chosen whenever it is listed. */
        mapping.declared = true;
        mapping.kind = (oriel_kind_t)__builtin_ctzll(listed);
    }
    if (status != ORIEL_OK) {
        return status;
    }
    if (window->flavor == ORIEL_FLAVOR_SHARED && oriel_kind_is_device(mapping.kind)) {
        return oriel_fail(ORIEL_ERR_MEMORY_KIND, "a shared window cannot be in %s memory",
                          oriel_kind_name(mapping.kind));
    }
    window->meets_devices = oriel_kinds_have_device(listed) || oriel_kind_is_device(mapping.kind);
    *mapping_p = mapping;
    return ORIEL_OK;
}

oriel_status_t oriel_kinds_settle(oriel_window_t *window, oriel_kind_t kind)
{
    window->kind = kind;
    window->meets_devices |= oriel_kind_is_device(kind);
    if (window->flavor == ORIEL_FLAVOR_DYNAMIC) {
        oriel_window_self(window)->on_device = window->meets_devices;
    } else {
        oriel_window_self(window)->on_device = oriel_kind_is_device(kind);
        oriel_word_copy(window->hints.memory_kind, sizeof(window->hints.memory_kind),
                        oriel_kind_name(kind));
    }
    if (window->meets_devices) {
        oriel_kinds_beware(window->set);
    }
    size_t size = oriel_window_self(window)->size;
    if (!oriel_kind_is_device(kind) || size == 0) {
        return ORIEL_OK;
    }
    const oriel_mapping_t mapping = {.declared = true, .kind = kind, .nonblocking = true};
    return oriel_registry_register(window->set->registry, window->base, size, mapping,
                                   &window->device_entry);
}

void oriel_kinds_beware(oriel_window_set_t *set)
{
    oriel_worker_enter(set->worker);
    if (!set->has_devices) {
        set->has_devices = true;
        set->careful = true;
        ORIEL_LIST_FOR_EACH (node, &set->windows) {
            oriel_window_t *window = oriel_window_at(node);
            for (int rank = 0; rank < window->size; rank++) {
                window->targets[rank].direct_size = 0;
            }
        }
    }
    oriel_worker_leave(set->worker);
}

oriel_status_t oriel_kind_at(const oriel_window_set_t *set, const void *address, bool ask_ucx,
                             oriel_kind_t *kind_p)
{
    const oriel_supply_t *supply = &set->worker->heap->supply;
    if (!oriel_kinds_have_device(supply->kinds)) {
        *kind_p = UCS_MEMORY_TYPE_HOST;
        return ORIEL_OK;
    }
    oriel_coverage_t coverage = oriel_registry_find(set->registry, address, 1);
    if (coverage.handle == NULL && ask_ucx) {
        return oriel_region_detect(supply->ucp, address, kind_p);
    }
    *kind_p = coverage.kind;
    return ORIEL_OK;
}
