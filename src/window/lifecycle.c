#include "window/lifecycle.h"

#include "memory/cuda.h"
#include "window/exposure.h"
#include "window/kinds.h"
#include "window/lending.h"
#include "window/regions.h"
#include "window/target.h"

#include <stdlib.h>

/* One allocation, on cache lines of its own: the targets, the offers, two lists of ranks, and a
 * profile. */
static oriel_window_t *new_window(oriel_window_set_t *set, oriel_group_t *group)
{
    size_t ranks = (size_t)group->size;
    size_t offers_at = sizeof(oriel_window_t) + ranks * sizeof(oriel_target_t);
    size_t lists_at = offers_at + ranks * oriel_offer_size(group);
    size_t profile_at = lists_at + 2 * ranks * sizeof(int);
    size_t profile_size = set->worker->settings->profile.enabled
                              ? sizeof(oriel_profile_t) + ranks * sizeof(oriel_tally_t)
                              : 0;
    size_t size = oriel_align_up(profile_at + profile_size, ORIEL_CACHE_LINE);
    char *bytes = aligned_alloc(ORIEL_CACHE_LINE, size);
    if (bytes == NULL) {
        return NULL;
    }
    oriel_window_t *window = memset(bytes, 0, offers_at);
    window->size = group->size;
    window->rank = group->rank;
    window->kernels = set->kernels;
    window->hints = *set->worker->settings;
    window->set = set;
    window->group = group;
    window->offers = bytes + offers_at;
    window->profile = profile_size > 0 ? memset(bytes + profile_at, 0, profile_size) : NULL;
    window->epoch.targets.ranks = (void *)(bytes + lists_at);
    window->epoch.origins.ranks = window->epoch.targets.ranks + ranks;
    oriel_list_init(&window->node);
    oriel_list_init(&window->views);
    pthread_mutex_init(&window->attach_mutex, NULL);
    oriel_group_retain(group);
    return window;
}

static oriel_status_t take_hints(oriel_window_t *window, const oriel_window_params_t *params)
{
    if (params->hints == NULL && params->hint_count > 0) {
        return oriel_fail_null("hints");
    }
    oriel_status_t status = ORIEL_OK;
    for (size_t i = 0; status == ORIEL_OK && i < params->hint_count; i++) {
        const oriel_setting_t *hint = &params->hints[i];
        status = oriel_settings_set_hint(&window->hints, hint->name, hint->value, false);
    }
    return status;
}

static oriel_status_t take_params(oriel_window_t *window, const oriel_window_params_t *params)
{
    uint64_t fields = params != NULL ? params->field_mask : 0;
    oriel_status_t status = oriel_check_fields(
        fields, ORIEL_WINDOW_FIELD_DISP_UNIT | ORIEL_WINDOW_FIELD_HINTS | ORIEL_WINDOW_FIELD_NAME);
    if (status != ORIEL_OK) {
        return status;
    }
    size_t unit = (fields & ORIEL_WINDOW_FIELD_DISP_UNIT) != 0 ? params->disp_unit : 1;
    if (unit == 0 || unit > PTRDIFF_MAX) {
        return oriel_fail(ORIEL_ERR_ARGUMENT, "disp_unit is %zu, but must be from 1 to %td", unit,
                          PTRDIFF_MAX);
    }
    oriel_window_self(window)->disp_unit = window->flavor == ORIEL_FLAVOR_DYNAMIC ? 1 : unit;
    if ((fields & ORIEL_WINDOW_FIELD_NAME) != 0 && params->name != NULL) {
        oriel_window_rename(window, params->name);
    }
    return (fields & ORIEL_WINDOW_FIELD_HINTS) != 0 ? take_hints(window, params) : ORIEL_OK;
}

static oriel_status_t create_control(oriel_window_t *window)
{
    unsigned shift = 0;
    while ((size_t)1 << shift < window->hints.notices) {
        shift++;
    }
    window->hints.notices = (size_t)1 << shift;
    const oriel_block_spec_t spec = {.size =
                                         oriel_control_size(window->size, window->hints.notices),
                                     .alignment = ORIEL_CACHE_LINE,
                                     .numa = window->set->worker->settings->numa,
                                     .shared = window->hints.shared_memory};
    oriel_status_t status =
        oriel_heap_allocate(window->set->worker->heap, &spec, &window->control_block);
    if (status == ORIEL_OK) {
        oriel_window_self(window)->control = memset(window->control_block->address, 0, spec.size);
        oriel_window_self(window)->control->notice_shift = shift;
    }
    return status;
}

static oriel_status_t expose_callers(oriel_window_t *window, const oriel_window_spec_t *spec,
                                     oriel_exposure_t *exposure)
{
    oriel_status_t status = oriel_range_check(spec->base, spec->size, "base");
    if (status == ORIEL_OK) {
        status = oriel_kind_declare(window->set, spec->base, spec->size, &window->mapping);
    }
    if (status != ORIEL_OK) {
        return status;
    }
    oriel_cuda_visit_t visit = oriel_cuda_enter(window->mapping.kind, spec->base);
    status = oriel_expose_existing(window, spec->base, exposure);
    oriel_cuda_leave(visit);
    return status;
}

static oriel_status_t expose(oriel_window_t *window, const oriel_window_spec_t *spec,
                             oriel_exposure_t *exposure)
{
    oriel_window_self(window)->size = spec->size;
    switch (spec->flavor) {
    case ORIEL_FLAVOR_ALLOCATE:
        return oriel_expose_new(window, spec->size, window->hints.alignment,
                                window->hints.shared_memory, exposure);
    case ORIEL_FLAVOR_CREATE:
        return expose_callers(window, spec, exposure);
    case ORIEL_FLAVOR_DYNAMIC:
        return oriel_regions_create(window, &exposure->share);
    default:
        return ORIEL_OK; /* a shared window's memory follows, once the sizes are known */
    }
}

static oriel_status_t start_serving(oriel_window_t *window)
{
    oriel_window_set_t *set = window->set;
    oriel_worker_enter(set->worker);
    oriel_status_t status = oriel_port_open(&window->port, set->worker, window->rank, window->size,
                                            window->group->peers, set->serve);
    if (status == ORIEL_OK) {
        window->serving = true;
        window->port.on_poisoned = oriel_targets_close_fast_paths;
        window->port.waited = window->profile != NULL ? window->profile->waited : NULL;
        oriel_kinds_watch(window);
        oriel_target_resolve_self(window);
        window->number = ++set->windows_made;
        oriel_list_append(&set->windows, &window->node);
    }
    oriel_worker_leave(set->worker);
    return status;
}

/* All that is local. A peer may use the window as soon as it has our offer. */
static oriel_status_t prepare(oriel_window_t *window, const oriel_window_spec_t *spec,
                              oriel_exposure_t *exposure)
{
    window->flavor = spec->flavor;
    oriel_status_t status = take_params(window, spec->params);
    if (status == ORIEL_OK) {
        status = oriel_kinds_take_hints(window, &window->mapping);
    }
    if (status == ORIEL_OK) {
        status = create_control(window);
    }
    if (status != ORIEL_OK) {
        return status;
    }
    /* No pages are swapped between their registration and the moment that they count as used. */
    pthread_mutex_lock(&window->set->loans_mutex);
    status = expose(window, spec, exposure);
    if (status == ORIEL_OK) {
        status = oriel_kinds_settle(window, exposure->region != NULL ? exposure->region->kind
                                                                     : window->mapping.kind);
    }
    if (status == ORIEL_OK) {
        status = start_serving(window);
    }
    pthread_mutex_unlock(&window->set->loans_mutex);
    return status;
}

oriel_status_t oriel_window_make(oriel_window_set_t *set, oriel_group_t *group,
                                 const oriel_window_spec_t *spec, oriel_status_t status,
                                 oriel_window_t **window_p)
{
    oriel_exposure_t exposure = {0};
    oriel_window_t *window = status == ORIEL_OK ? new_window(set, group) : NULL;
    if (status == ORIEL_OK) {
        status =
            window != NULL ? prepare(window, spec, &exposure) : oriel_fail_no_memory("a window");
    }
    status = oriel_window_publish(group, window, &exposure, status);
    if (status == ORIEL_OK && spec->flavor == ORIEL_FLAVOR_SHARED) {
        status = oriel_expose_shared(window);
    }
    if (status == ORIEL_OK) {
        *window_p = window;
    } else if (window != NULL && window->serving && status == ORIEL_ERR_PEER_FAILED) {
        oriel_window_abandon(window); /* another rank may have got through, and may write to it */
    } else if (window != NULL) {
        oriel_window_destroy(window);
    }
    return status;
}

/* Needs the worker's lock. */
static void stop(oriel_window_t *window)
{
    if (!window->serving) {
        return;
    }
    window->serving = false;
    oriel_port_close(&window->port);
    for (int rank = 0; rank < window->size; rank++) {
        const oriel_target_t *target = &window->targets[rank];
        for (size_t i = 0; i < ORIEL_COUNT_OF(target->keys); i++) {
            if (target->keys[i] != NULL) {
                ucp_rkey_destroy(target->keys[i]);
            }
        }
    }
}

void oriel_window_stop(oriel_window_t *window)
{
    oriel_worker_enter(window->set->worker);
    stop(window);
    oriel_worker_leave(window->set->worker);
}

static void unregister(oriel_window_t *window)
{
    if (window->device_entry != NULL) {
        oriel_registry_free(window->device_entry);
        window->device_entry = NULL;
    }
    oriel_region_release(&window->registration);
}

void oriel_window_abandon(oriel_window_t *window)
{
    oriel_window_stop(window);
    /* The caller may now free its device memory, and the address may come back as another kind. */
    if (oriel_kind_is_device(window->kind)) {
        unregister(window);
    }
}

void oriel_window_destroy(oriel_window_t *window)
{
    oriel_worker_t *worker = window->set->worker;
    oriel_worker_enter(worker);
    stop(window);
    oriel_list_remove(&window->node);
    oriel_worker_leave(worker);

    unregister(window);
    oriel_pages_reclaim(window->set);
    oriel_views_clear(&window->views);
    oriel_regions_destroy(window);
    oriel_heap_free(worker->heap, window->memory_block);
    oriel_heap_free(worker->heap, window->control_block);
    pthread_mutex_destroy(&window->attach_mutex);
    oriel_group_release(window->group);
    free(window->long_keys);
    free(window);
}
