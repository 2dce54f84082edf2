#include "window/kinds.h"

/* As MPI has it, an assertion that names what is not supported is ignored, and reads as unset. */
static bool must_detect(oriel_window_t *window)
{
    char *assertion = window->hints.asserted_kinds;
    oriel_kind_set_t asserted = 0;
    if (strcmp(assertion, ORIEL_ANY_ALLOC_KIND) != 0) {
        asserted = oriel_kinds_asserted(window->set->worker->heap->supply.kinds, assertion);
    }
    if (asserted == 0) {
        memcpy(assertion, ORIEL_ANY_ALLOC_KIND, sizeof(ORIEL_ANY_ALLOC_KIND));
    }
    return asserted != UCS_BIT(UCS_MEMORY_TYPE_HOST) &&
           oriel_detector_is_needed(&window->set->registry->detector);
}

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
    window->detects = must_detect(window);
    *mapping_p = mapping;
    return ORIEL_OK;
}

oriel_status_t oriel_kinds_settle(oriel_window_t *window, oriel_kind_t kind)
{
    window->kind = kind;
    if (window->flavor == ORIEL_FLAVOR_DYNAMIC) {
        oriel_window_self(window)->on_device = window->detects || oriel_kind_is_device(kind);
    } else {
        oriel_window_self(window)->on_device = oriel_kind_is_device(kind);
        oriel_word_copy(window->hints.memory_kind, sizeof(window->hints.memory_kind),
                        oriel_kind_name(kind));
    }
    size_t size = oriel_window_self(window)->size;
    if (!oriel_kind_is_device(kind) || size == 0) {
        return ORIEL_OK;
    }
    oriel_kinds_beware(window->set);
    const oriel_mapping_t mapping = {.declared = true, .kind = kind, .nonblocking = true};
    return oriel_registry_register(window->set->registry, window->base, size, mapping,
                                   &window->device_entry);
}

void oriel_kinds_watch(oriel_window_t *window)
{
    if (window->inspects || !(window->detects || window->set->has_devices)) {
        return;
    }
    window->inspects = true;
    for (int rank = 0; rank < window->size; rank++) {
        window->targets[rank].direct_size = 0;
    }
}

void oriel_kinds_reconsider(oriel_window_t *window)
{
    oriel_spin_lock(&window->epoch.guard);
    bool detects = must_detect(window);
    oriel_spin_unlock(&window->epoch.guard);
    if (detects) {
        oriel_worker_enter(window->set->worker);
        window->detects = true;
        oriel_kinds_watch(window);
        oriel_worker_leave(window->set->worker);
    }
}

void oriel_kinds_beware(oriel_window_set_t *set)
{
    oriel_worker_enter(set->worker);
    if (!set->has_devices) {
        set->has_devices = true;
        ORIEL_LIST_FOR_EACH (node, &set->windows) {
            oriel_kinds_watch(oriel_window_at(node));
        }
    }
    oriel_worker_leave(set->worker);
}
