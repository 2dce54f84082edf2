#include "net/peer.h"

#include "base/error.h"
#include "memory/cross.h"

#include <search.h>
#include <stdlib.h>

uint64_t oriel_net_node(const oriel_net_t *net)
{
    return net->config.settings->shared_memory ? net->location.node : net->id;
}

size_t oriel_peer_address_size(const oriel_net_t *net)
{
    return sizeof(oriel_peer_address_t) + oriel_wire_size(net->lanes[0]->address_size);
}

void oriel_peer_address_write(const oriel_net_t *net, void *address)
{
    const oriel_lane_t *lane = net->lanes[0];
    oriel_peer_address_t *own = address;
    *own = (oriel_peer_address_t){.id = net->id,
                                  .node_id = oriel_net_node(net),
                                  .location = net->location,
                                  .identity = net->config.identity,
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

static oriel_peer_t *create(oriel_net_t *net, const oriel_peer_address_t *address)
{
    oriel_peer_t *peer = calloc(1, sizeof(*peer) + address->ucx_size);
    if (peer == NULL) {
        return NULL;
    }
    peer->net = net;
    peer->id = address->id;
    peer->node_id = address->node_id;
    peer->identity = address->identity;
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

/* These three need the net's mutex. */
static oriel_peer_t *find(oriel_net_t *net, uint64_t id)
{
    uint64_t **found = tfind(&id, &net->peer_index, compare_ids);
    return found != NULL ? ORIEL_CONTAINER_OF(*found, oriel_peer_t, id) : NULL;
}

static oriel_peer_t *add(oriel_net_t *net, const oriel_peer_address_t *address)
{
    oriel_peer_t *peer = create(net, address);
    if (peer == NULL || tsearch(&peer->id, &net->peer_index, compare_ids) == NULL) {
        free(peer);
        return NULL;
    }
    peer->next = net->peers;
    net->peers = peer;
    return peer;
}

static oriel_peer_t *add_listed(oriel_net_t *net, const oriel_roster_t *addresses, int place)
{
    size_t size = oriel_roster_shape(addresses).size;
    oriel_peer_address_t *address = malloc(size);
    if (address == NULL) {
        return NULL;
    }
    oriel_roster_read(addresses, place, 0, size, address);
    oriel_peer_t *peer = add(net, address);
    free(address);
    return peer;
}

bool oriel_peer_look_up(oriel_net_t *net, uint64_t id, oriel_peer_t **peer_p)
{
    pthread_mutex_lock(&net->mutex);
    int place;
    oriel_peer_t *peer = find(net, id);
    const oriel_roster_t *addresses = peer == NULL ? oriel_directories_find(net, id, &place) : NULL;
    *peer_p = addresses != NULL ? add_listed(net, addresses, place) : peer;
    pthread_mutex_unlock(&net->mutex);
    return addresses == NULL || *peer_p != NULL;
}

oriel_status_t oriel_peer_meet(oriel_net_t *net, const void *address, oriel_peer_t **peer_p)
{
    const oriel_peer_address_t *other = address;
    pthread_mutex_lock(&net->mutex);
    oriel_peer_t *known = find(net, other->id);
    oriel_peer_t *peer = known != NULL ? known : add(net, other);
    pthread_mutex_unlock(&net->mutex);
    if (peer == NULL) {
        return oriel_fail_no_memory("a peer's record");
    }
    /* The peer is in the same collective call now, and so is sure to be running. */
    if (known == NULL && peer->same_node) {
        oriel_peer_arena_meet(&peer->arena, peer->near);
    }
    if (known == NULL && other->location.machine == net->location.machine) {
        oriel_poke(&net->crowded, oriel_census_add(&net->census, &other->location));
    }
    *peer_p = peer;
    return ORIEL_OK;
}

oriel_status_t oriel_peers_add_stand_in(oriel_net_t *net)
{
    if (net->stand_in == NULL) {
        net->stand_in = create(net, &(oriel_peer_address_t){0});
        if (net->stand_in == NULL) {
            return oriel_fail_no_memory("a peer's record");
        }
        net->stand_in->health.failure = "this rank had no memory to reach it";
        net->stand_in->health.severed = true;
    }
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

void oriel_peer_expect_within(oriel_peer_t *peer, uint64_t timeout)
{
    if (timeout == 0 || oriel_peer_has_failed(peer) || oriel_peer_is_self(peer)) {
        return;
    }
    if (peer->health.silence == 0 || timeout < peer->health.timeout) {
        peer->health.timeout = timeout;
    }
    atomic_compare_exchange_strong(&peer->health.silence, &(uint64_t){0}, 1);
}

void oriel_peer_expect(oriel_peer_t *peer)
{
    oriel_peer_expect_within(peer, peer->net->config.settings->peer_timeout);
}

static void keep(void *id)
{
    (void)id;
}

void oriel_peers_destroy(oriel_net_t *net)
{
    tdestroy(net->peer_index, keep);
    oriel_directories_destroy(net);
    free(net->stand_in);
    while (net->peers != NULL) {
        oriel_peer_t *peer = net->peers;
        net->peers = peer->next;
        oriel_views_clear(&peer->views);
        oriel_peer_arena_close(&peer->arena);
        free(peer);
    }
}
