#include "window/hints.h"

#include "path/device/device.h"

static oriel_kind_set_t supported_kinds(const oriel_window_t *window)
{
    return oriel_heap_kinds(oriel_net_heap(window->set->net));
}

/*
 * As MPI has it, an assertion that names what is not supported is ignored, and reads as unset. One
 * that is withdrawn brings detection back for good.
 */
static void apply(oriel_window_t *window)
{
    char *assertion = window->hints.asserted_kinds;
    oriel_kind_set_t asserted = strcmp(assertion, ORIEL_ANY_ALLOC_KIND) != 0
                                    ? oriel_kinds_asserted(supported_kinds(window), assertion)
                                    : 0;
    if (asserted == 0) {
        memcpy(assertion, ORIEL_ANY_ALLOC_KIND, sizeof(ORIEL_ANY_ALLOC_KIND));
    }
    window->asserts_host = asserted == UCS_BIT(UCS_MEMORY_TYPE_HOST);
    window->detects |= !window->asserts_host && oriel_registry_must_detect(window->set->registry);
    window->no_locks = window->hints.no_locks;
    oriel_targets_set_hints(&window->targets, window->hints.accumulate_ordering != 0,
                            window->detects);
}

static oriel_status_t choose_mapping(oriel_window_t *window)
{
    oriel_settings_t *hints = &window->hints;
    oriel_kind_set_t listed = UCS_BIT(UCS_MEMORY_TYPE_HOST);
    oriel_status_t status = ORIEL_OK;
    if (strcmp(hints->alloc_kinds, ORIEL_HOST_ALLOC_KINDS) != 0) {
        status = oriel_kinds_from_mpi(supported_kinds(window), hints->alloc_kinds,
                                      sizeof(hints->alloc_kinds), &listed);
    }
    oriel_mapping_t *mapping = &window->mapping;
    mapping->nonblocking = hints->map_nonblocking;
    if (status == ORIEL_OK && !oriel_word_matches(hints->memory_kind, "auto")) {
        mapping->declared = true;
        status = oriel_kind_find(supported_kinds(window), hints->memory_kind, &mapping->kind);
    } else if (status == ORIEL_OK && window->flavor <= ORIEL_FLAVOR_SHARED) {
        /* Host memory is the lowest kind, so it is allocated whenever it is listed. */
        mapping->declared = true;
        mapping->kind = (oriel_kind_t)__builtin_ctzll(listed);
    }
    if (status == ORIEL_OK && window->flavor == ORIEL_FLAVOR_SHARED &&
        oriel_kind_is_device(mapping->kind)) {
        return oriel_fail(ORIEL_ERR_MEMORY_KIND, "a shared window cannot be in %s memory",
                          oriel_kind_name(mapping->kind));
    }
    return status;
}

oriel_status_t oriel_hints_take(oriel_window_t *window, const oriel_setting_t *hints, size_t count)
{
    oriel_status_t status = hints == NULL && count > 0 ? oriel_fail_null("hints") : ORIEL_OK;
    for (size_t i = 0; status == ORIEL_OK && i < count; i++) {
        status = oriel_settings_set_hint(&window->hints, hints[i].name, hints[i].value, false);
    }
    if (status == ORIEL_OK) {
        apply(window);
        status = choose_mapping(window);
    }
    return status;
}

/* Has the window's buffers looked at, if one may be a device's. Needs the set's mutex. */
static void wrap_if_needed(oriel_window_t *window)
{
    oriel_spin_lock(&window->hints_lock);
    bool needed = window->detects || oriel_kind_is_device(window->own.kind) ||
                  (window->set->has_devices && !window->asserts_host);
    oriel_spin_unlock(&window->hints_lock);
    if (needed) {
        oriel_targets_wrap(&window->targets, &oriel_device_wrapper);
    }
}

static void expect_devices(oriel_window_set_t *set)
{
    if (!set->has_devices) {
        set->has_devices = true;
        ORIEL_LIST_FOR_EACH (node, &set->windows) {
            wrap_if_needed(oriel_window_at(node));
        }
    }
}

void oriel_windows_expect_devices(oriel_window_set_t *set)
{
    pthread_mutex_lock(&set->mutex);
    expect_devices(set);
    pthread_mutex_unlock(&set->mutex);
}

oriel_status_t oriel_hints_settle_kind(oriel_window_t *window, oriel_kind_t kind)
{
    bool dynamic = window->flavor == ORIEL_FLAVOR_DYNAMIC;
    window->own.kind = kind;
    window->own.on_device = oriel_kind_is_device(kind) || (dynamic && window->detects);
    if (!dynamic) {
        oriel_word_copy(window->hints.memory_kind, sizeof(window->hints.memory_kind),
                        oriel_kind_name(kind));
    }
    wrap_if_needed(window);
    if (!oriel_kind_is_device(kind) || window->own.size == 0) {
        return ORIEL_OK;
    }
    expect_devices(window->set);
    const oriel_mapping_t mapping = {.declared = true, .kind = kind, .nonblocking = true};
    return oriel_registry_register(window->set->registry, window->own.base, window->own.size,
                                   mapping, &window->device_entry);
}

oriel_status_t oriel_hints_get(oriel_window_t *window, const char *name, char *value, size_t size)
{
    oriel_spin_lock(&window->hints_lock);
    oriel_status_t status = oriel_settings_get_hint(&window->hints, name, value, size);
    oriel_spin_unlock(&window->hints_lock);
    return status;
}

bool oriel_window_promises_same_op(oriel_window_t *window)
{
    oriel_spin_lock(&window->hints_lock);
    bool promises = window->hints.accumulate_ops == ORIEL_SAME_OP;
    oriel_spin_unlock(&window->hints_lock);
    return promises;
}

oriel_status_t oriel_hints_set(oriel_window_t *window, const char *name, const char *value)
{
    oriel_spin_lock(&window->hints_lock);
    oriel_status_t status = oriel_settings_set_hint(&window->hints, name, value, true);
    apply(window);
    oriel_spin_unlock(&window->hints_lock);
    pthread_mutex_lock(&window->set->mutex);
    wrap_if_needed(window);
    pthread_mutex_unlock(&window->set->mutex);
    return status;
}
