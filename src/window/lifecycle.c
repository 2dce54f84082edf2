#include "window/lifecycle.h"

#include "base/sparse.h"
#include "path/device/stage.h"
#include "path/diagnosis.h"
#include "path/message/serve.h"
#include "path/profile/profile.h"
#include "path/regions.h"
#include "path/revoked/revoked.h"
#include "window/exposure.h"
#include "window/hints.h"
#include "window/label.h"
#include "window/page_sharing.h"

#include <stdlib.h>

static void revoke_window(oriel_port_t *port)
{
    oriel_targets_wrap(oriel_targets_of(port), &oriel_revoked_wrapper);
}

static oriel_port_status_t describe_window(oriel_port_t *port, uint32_t subject)
{
    return oriel_targets_status(oriel_targets_of(port), subject);
}

static uint64_t remote_id(const oriel_port_t *port, int rank)
{
    return oriel_window_descriptor(oriel_window_of(port), rank)->port;
}

static const oriel_port_ops_t port_ops = {revoke_window, describe_window, remote_id};

void oriel_window_set_init(oriel_window_set_t *set, oriel_net_t *net, oriel_registry_t *registry,
                           const oriel_path_ops_t *const *paths)
{
    *set = (oriel_window_set_t){.net = net,
                                .registry = registry,
                                .kernels = oriel_kernels_best(),
                                .paths = paths,
                                .mutex = PTHREAD_MUTEX_INITIALIZER};
    oriel_list_init(&set->windows);
}

void oriel_window_set_watch(oriel_window_t *window, struct oriel_watch *watch,
                            const oriel_path_ops_t *wrapper)
{
    oriel_lane_t *lane = oriel_net_lane(window->set->net);
    oriel_lane_enter(lane);
    window->watch = watch;
    oriel_lane_leave(lane);
    if (watch != NULL) {
        oriel_targets_set_checked(&window->targets);
        oriel_targets_wrap(&window->targets, wrapper);
    }
}

static oriel_status_t new_window(oriel_window_set_t *set, oriel_group_t *group,
                                 const oriel_window_spec_t *spec, oriel_window_t **window_p)
{
    size_t size = sizeof(oriel_window_t) + spec->epoch_size;
    oriel_window_t *window = oriel_sparse_allocate(size);
    if (window == NULL) {
        return oriel_fail_no_memory("a window");
    }
    window->allocated = size;
    const oriel_targets_config_t config = {group, spec->flavor, set->registry, set->kernels,
                                           set->paths};
    oriel_status_t status = oriel_targets_create(&window->targets, &config);
    if (status != ORIEL_OK) {
        oriel_sparse_free(window, size);
        return status;
    }
    window->flavor = spec->flavor;
    window->own.size = spec->size;
    window->own.disp_unit = spec->flavor == ORIEL_FLAVOR_DYNAMIC ? 1 : spec->disp_unit;
    window->hints = *oriel_net_settings(set->net);
    window->set = set;
    window->group = group;
    oriel_group_retain(group);
    oriel_window_rename(window, spec->name != NULL ? spec->name : "");
    oriel_list_init(&window->node);
    *window_p = window;
    return ORIEL_OK;
}

static oriel_status_t create_control(oriel_window_t *window)
{
    unsigned shift = 0;
    while ((size_t)1 << shift < window->hints.notices) {
        shift++;
    }
    window->hints.notices = (size_t)1 << shift;
    const oriel_block_spec_t spec = {
        .size = oriel_control_size(oriel_window_size(window), window->hints.notices),
        .alignment = ORIEL_CACHE_LINE,
        .numa = oriel_net_settings(window->set->net)->numa,
        .shared = window->hints.shared_memory};
    oriel_status_t status =
        oriel_heap_allocate(oriel_net_heap(window->set->net), &spec, &window->control_block);
    if (status == ORIEL_OK) {
        window->own.control = oriel_control_init(oriel_block_address(window->control_block),
                                                 spec.size, oriel_window_size(window), shift);
    }
    return status;
}

/* Has the set's mutex, so no page is swapped between its registration and its counting as used. */
static oriel_status_t expose_and_serve(oriel_window_t *window, void *base,
                                       oriel_exposure_t *exposure)
{
    oriel_status_t status = oriel_expose(window, base, exposure);
    if (status == ORIEL_OK) {
        status = oriel_hints_settle_kind(window, exposure->region != NULL &&
                                                         window->flavor != ORIEL_FLAVOR_DYNAMIC
                                                     ? oriel_region_kind(exposure->region)
                                                     : window->mapping.kind);
    }
    if (status == ORIEL_OK) {
        const oriel_own_part_t own = {window->own.base,
                                      window->own.size,
                                      window->own.disp_unit,
                                      window->own.control,
                                      window->own.kind,
                                      window->own.on_device,
                                      !window->mapping.nonblocking};
        status = oriel_targets_serve(&window->targets, &own, &port_ops, oriel_message_serve);
    }
    if (status == ORIEL_OK) {
        window->serving = true;
        window->number = ++window->set->windows_made;
        oriel_list_append(&window->set->windows, &window->node);
        oriel_pages_start_use(window);
    }
    return status;
}

/* Does all that is local. A peer may use the window as soon as it has this rank's descriptor. */
static oriel_status_t prepare(oriel_window_t *window, const oriel_window_spec_t *spec,
                              oriel_exposure_t *exposure)
{
    oriel_status_t status = oriel_hints_take(window, spec->hints, spec->hint_count);
    if (status == ORIEL_OK) {
        status = create_control(window);
    }
    if (status == ORIEL_OK && window->hints.profile.enabled) {
        status = oriel_profile_start(&window->targets);
    }
    if (status == ORIEL_OK) {
        pthread_mutex_lock(&window->set->mutex);
        status = expose_and_serve(window, spec->base, exposure);
        pthread_mutex_unlock(&window->set->mutex);
    }
    return status;
}

oriel_status_t oriel_window_make(oriel_window_set_t *set, oriel_group_t *group,
                                 const oriel_window_spec_t *spec, oriel_status_t status,
                                 oriel_window_t **window_p)
{
    oriel_exposure_t exposure = {0};
    oriel_window_t *window = NULL;
    if (status == ORIEL_OK) {
        status = new_window(set, group, spec, &window);
    }
    if (status == ORIEL_OK) {
        status = prepare(window, spec, &exposure);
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

void oriel_window_stop(oriel_window_t *window)
{
    oriel_targets_stop(&window->targets);
    pthread_mutex_lock(&window->set->mutex);
    window->serving = false;
    oriel_pages_stop_use(window);
    pthread_mutex_unlock(&window->set->mutex);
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
    if (oriel_kind_is_device(window->own.kind)) {
        unregister(window);
    }
    oriel_pages_release(window, false);
}

void oriel_window_destroy(oriel_window_t *window)
{
    oriel_window_set_t *set = window->set;
    oriel_targets_stop(&window->targets);
    pthread_mutex_lock(&set->mutex);
    oriel_list_remove(&window->node);
    oriel_pages_stop_use(window);
    pthread_mutex_unlock(&set->mutex);

    unregister(window);
    oriel_pages_release(window, true);
    oriel_regions_destroy(oriel_window_self(window));
    oriel_device_free_chunks(&window->targets);
    oriel_targets_destroy(&window->targets);
    oriel_heap_free(oriel_net_heap(set->net), window->memory_block);
    oriel_heap_free(oriel_net_heap(set->net), window->control_block);
    oriel_group_release(window->group);
    oriel_sparse_free(window, window->allocated);
}
