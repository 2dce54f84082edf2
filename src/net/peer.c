#include "net/peer.h"

#include "base/error.h"
#include "memory/cross.h"

#include <search.h>
#include <stdlib.h>

typedef struct peer_address {
    uint64_t id;
    oriel_location_t location;
    oriel_fd_ticket_t arena;
    oriel_share_t polling; /* none if the context does not share memory */
    uint64_t polling_address;
    uint64_t ucx_size;
    char ucx[]; /* the address of its first lane */
} peer_address_t;

size_t oriel_peer_address_size(const oriel_net_t *net)
{
    return sizeof(peer_address_t) + oriel_wire_size(net->lanes[0]->address_size);
}

void oriel_peer_address_write(const oriel_net_t *net, void *address)
{
    const oriel_lane_t *lane = net->lanes[0];
    peer_address_t *own = address;
    *own = (peer_address_t){.id = net->id,
                            .location = net->location,
                            .arena = oriel_heap_ticket(net->config.heap),
                            .polling = oriel_block_share(net->polling_block, lane->polling),
                            .polling_address = (uintptr_t)lane->polling,
                            .ucx_size = lane->address_size};
    memcpy(own->ucx, lane->address, lane->address_size);
}

/* The index holds pointers to the peers' ids. */
static int compare_ids(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

oriel_peer_t *oriel_peer_find(oriel_net_t *net, uint64_t id)
{
    pthread_mutex_lock(&net->mutex);
    uint64_t **found = tfind(&id, &net->peer_index, compare_ids);
    oriel_peer_t *peer = found != NULL ? ORIEL_CONTAINER_OF(*found, oriel_peer_t, id) : NULL;
    pthread_mutex_unlock(&net->mutex);
    return peer;
}

static oriel_peer_t *create(oriel_net_t *net, const peer_address_t *address)
{
    oriel_peer_t *peer = calloc(1, sizeof(*peer) + address->ucx_size);
    if (peer == NULL) {
        return NULL;
    }
    peer->net = net;
    peer->id = address->id;
    peer->node_id = oriel_share_exists(&address->polling) ? address->location.node : address->id;
    peer->same_node = address->location.node == net->location.node;
    peer->near = peer->same_node && net->config.settings->shared_memory &&
                 oriel_share_exists(&address->polling);
    oriel_peer_arena_init(&peer->arena, &address->arena);
    peer->polling_share = address->polling;
    peer->polling_address = address->polling_address;
    oriel_list_init(&peer->data);
    oriel_list_init(&peer->views);
    memcpy(peer->address, address->ucx, address->ucx_size);
    return peer;
}

static bool add(oriel_net_t *net, oriel_peer_t *peer)
{
    pthread_mutex_lock(&net->mutex);
    bool added = tsearch(&peer->id, &net->peer_index, compare_ids) != NULL;
    if (added) {
        oriel_list_append(&net->peers, &peer->node);
    }
    pthread_mutex_unlock(&net->mutex);
    return added;
}

oriel_status_t oriel_peer_meet(oriel_net_t *net, const void *address, oriel_peer_t **peer_p)
{
    const peer_address_t *other = address;
    oriel_peer_t *peer = oriel_peer_find(net, other->id);
    if (peer == NULL) {
        peer = create(net, other);
        if (peer == NULL || !add(net, peer)) {
            free(peer);
            return oriel_fail_no_memory("a peer's record");
        }
        /* The peer is in the same collective call now, and so is sure to be running. */
        if (peer->same_node) {
            oriel_peer_arena_meet(&peer->arena, peer->near);
        }
        if (other->location.machine == net->location.machine) {
            oriel_poke(&net->crowded, oriel_census_add(&net->census, &other->location));
        }
    }
    *peer_p = peer;
    return ORIEL_OK;
}

static void probe(oriel_peer_t *peer)
{
    char *address;
    if (oriel_views_map(&peer->views, &peer->arena, &peer->polling_share, &address) != ORIEL_OK) {
        return;
    }
    oriel_polling_t *polling = (void *)address;
    if (polling->id != peer->id) {
        return;
    }
    peer->polling = polling;

    /* Reading and writing are separate system calls, and a sandbox may forbid only one. */
    uint64_t id = 0;
    pid_t pid = oriel_peer_pid(peer);
    uintptr_t scratch = peer->polling_address + offsetof(oriel_polling_t, scratch);
    peer->allows_copies =
        pid > 0 && oriel_cross_read(pid, &id, peer->polling_address, sizeof(id)) == ORIEL_OK &&
        id == peer->id && oriel_cross_write(pid, scratch, &id, sizeof(id)) == ORIEL_OK;
}

bool oriel_peer_visit(oriel_peer_t *peer)
{
    if (peer->near && !peer->visited) {
        peer->visited = true;
        oriel_saved_error_t earlier;
        oriel_error_save(&earlier);
        probe(peer);
        oriel_error_restore(&earlier);
    }
    return peer->polling != NULL;
}

oriel_status_t oriel_peer_map(oriel_peer_t *peer, const oriel_share_t *share,
                              oriel_list_t *own_views, char **address_p)
{
    return oriel_views_map(share->pooled ? &peer->views : own_views, &peer->arena, share,
                           address_p);
}

void oriel_peer_expect(oriel_peer_t *peer)
{
    if (peer->net->config.settings->peer_timeout > 0 && !oriel_peer_has_failed(peer) &&
        !oriel_peer_is_self(peer)) {
        atomic_compare_exchange_strong(&peer->health.silence, &(uint64_t){0}, 1);
    }
}

static void keep(void *id)
{
    (void)id;
}

void oriel_peers_destroy(oriel_net_t *net)
{
    tdestroy(net->peer_index, keep);
    ORIEL_LIST_FOR_EACH (node, &net->peers) {
        oriel_peer_t *peer = oriel_peer_at(node);
        oriel_views_clear(&peer->views);
        oriel_peer_arena_close(&peer->arena);
        free(peer);
    }
}
