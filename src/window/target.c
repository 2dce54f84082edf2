#include "window/target.h"

#include "memory/domain.h"
#include "transport/endpoint.h"
#include "window/offer.h"

/* `memory` is where the `size` bytes from `start` on in the target's window are mapped. */
static void map_direct(const oriel_window_t *window, oriel_target_t *target, char *memory,
                       size_t start, size_t size)
{
    target->direct = memory;
    target->direct_start = start;
    target->mapped_size = size;
    if (size == target->size && target->visible != memory) {
        target->visible = memory;
    }
    bool closed = window->set->careful || window->inspects || oriel_port_is_poisoned(&window->port);
    atomic_store_explicit(&target->direct_size, closed ? 0 : size, memory_order_release);
}

void oriel_targets_close_fast_paths(oriel_port_t *port)
{
    for (int rank = 0; rank < port->size; rank++) {
        oriel_poke(&oriel_window_of(port)->targets[rank].direct_size, 0);
    }
}

/* Device memory is reached by messages even by its owner, so that one piece of code applies all. */
void oriel_target_resolve_self(oriel_window_t *window)
{
    oriel_target_t *self = oriel_window_self(window);
    self->path = self->on_device ? ORIEL_PATH_MESSAGE : ORIEL_PATH_DIRECT;
    if (!self->on_device) {
        map_direct(window, self, window->base, 0, self->size);
    }
    self->resolved = true;
}

/* NULL if it cannot be mapped, for want of address space say. A slower path will do then. */
static void *try_map(oriel_window_t *window, int rank, const oriel_share_t *share)
{
    oriel_peer_t *peer = window->group->peers[rank];
    char *address;
    return peer->presence != NULL && oriel_share_exists(share) &&
                   oriel_peer_map(peer, share, &window->views, &address) == ORIEL_OK
               ? address
               : NULL;
}

/* Maps what a rank on this node shares, and returns its data if that is for the direct path. */
static char *map_near(oriel_window_t *window, int rank)
{
    oriel_target_t *target = &window->targets[rank];
    const oriel_offer_t *offer = oriel_window_offer(window, rank);
    target->control = try_map(window, rank, &offer->control);
    if (target->control == NULL) {
        return NULL;
    }
    if (window->flavor == ORIEL_FLAVOR_DYNAMIC) {
        target->port = &window->port;
        target->regions = try_map(window, rank, &offer->memory);
        return NULL;
    }
    if (window->hints.path != ORIEL_FORCE_NOTHING) {
        return NULL;
    }
    return window->flavor == ORIEL_FLAVOR_SHARED ? target->visible
                                                 : try_map(window, rank, &offer->memory);
}

static bool can_cross_memory(const oriel_window_t *window, int rank)
{
    const oriel_target_t *target = &window->targets[rank];
    return window->group->peers[rank]->cross_memory && target->control != NULL &&
           !target->on_device &&
           (window->flavor != ORIEL_FLAVOR_DYNAMIC || target->regions != NULL) &&
           (window->hints.path == ORIEL_FORCE_NOTHING ||
            window->hints.path == ORIEL_FORCE_CROSS_MEMORY);
}

/* For what is not mapped of a target's memory. */
static oriel_status_t choose_path(oriel_window_t *window, int rank)
{
    oriel_target_t *target = &window->targets[rank];
    oriel_peer_t *peer = window->group->peers[rank];
    bool forced = window->hints.path == ORIEL_FORCE_RDMA;
    bool has_key = oriel_window_offer(window, rank)->key_size > 0;
    bool is_empty = target->size == 0 && window->flavor != ORIEL_FLAVOR_DYNAMIC;
    target->path = can_cross_memory(window, rank) ? ORIEL_PATH_CROSS_MEMORY : ORIEL_PATH_MESSAGE;
    if (forced ? !has_key && !is_empty
               : !has_key || peer->near || window->hints.path != ORIEL_FORCE_NOTHING) {
        return ORIEL_OK;
    }
    oriel_status_t status = oriel_endpoint_open(peer);
    target->has_nic = status == ORIEL_OK && peer->endpoint->has_rdma;
    /* UCX's emulation would have the target's CPU touch the memory. */
    if (target->has_nic || (forced && !target->on_device)) {
        target->path = ORIEL_PATH_RDMA;
    }
    return status;
}

static oriel_status_t resolve(oriel_window_t *window, int rank)
{
    oriel_target_t *target = &window->targets[rank];
    const oriel_offer_t *offer = oriel_window_offer(window, rank);
    oriel_peer_visit(window->group->peers[rank]);
    char *memory = map_near(window, rank);

    bool nothing_to_map = target->size == 0 && target->control != NULL &&
                          window->hints.path == ORIEL_FORCE_NOTHING &&
                          window->flavor <= ORIEL_FLAVOR_SHARED;
    bool all_mapped = nothing_to_map || (memory != NULL && offer->shared_size == target->size);
    target->path = ORIEL_PATH_DIRECT;
    oriel_status_t status = all_mapped ? ORIEL_OK : choose_path(window, rank);
    if (status == ORIEL_OK && memory != NULL) {
        map_direct(window, target, memory, offer->shared_start, offer->shared_size);
    }
    return status;
}

oriel_status_t oriel_target_resolve_now(oriel_window_t *window, int rank)
{
    oriel_target_t *target = &window->targets[rank];
    oriel_worker_enter(window->port.worker);
    oriel_status_t status = oriel_peek(&target->resolved) ? ORIEL_OK : resolve(window, rank);
    atomic_store_explicit(&target->resolved, status == ORIEL_OK, memory_order_release);
    oriel_worker_leave(window->port.worker);
    if (status != ORIEL_OK) {
        return oriel_fail(status, "cannot reach rank %d: %s", rank, oriel_last_error());
    }
    return ORIEL_OK;
}

oriel_status_t oriel_target_link(oriel_window_t *window, int rank, oriel_link_t **link_p)
{
    return oriel_link_open(&window->port, rank, oriel_window_offer(window, rank)->port, link_p);
}

oriel_status_t oriel_target_key(oriel_window_t *window, int rank, bool for_atomics,
                                ucp_rkey_h *key_p)
{
    ucp_rkey_h *kept = &window->targets[rank].keys[for_atomics];
    if (*kept != NULL) {
        *key_p = *kept;
        return ORIEL_OK;
    }
    oriel_peer_t *peer = window->group->peers[rank];
    oriel_status_t status = oriel_port_check(&window->port);
    if (status == ORIEL_OK && for_atomics) {
        status = oriel_endpoint_open_for_atomics(peer);
    }
    if (status == ORIEL_OK) {
        ucp_ep_h ep = for_atomics ? peer->endpoint->for_atomics : peer->endpoint->ucp;
        status = oriel_ucx_check(ucp_ep_rkey_unpack(ep, oriel_window_key(window, rank), key_p),
                                 "unpack the target's key");
    }
    *kept = status == ORIEL_OK ? *key_p : NULL;
    return status;
}
