#include "transport/peer.h"

#include "base/error.h"
#include "memory/cross.h"
#include "transport/worker.h"

#include <search.h>
#include <stdlib.h>

void oriel_card_write(const oriel_worker_t *worker, oriel_card_t *card)
{
    *card = (oriel_card_t){
        .id = worker->presence->id,
        .location = worker->location,
        .arena = worker->heap->supply.arena.server.ticket,
        .presence = oriel_block_share(worker->presence_block, worker->presence),
        .presence_address = (uintptr_t)worker->presence,
        .address_size = worker->address_size,
    };
}

/* The index holds pointers to the peers' ids. */
static int compare_ids(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

oriel_peer_t *oriel_peer_find(oriel_worker_t *worker, uint64_t id)
{
    uint64_t **found = tfind(&id, &worker->peer_index, compare_ids);
    return found != NULL ? ORIEL_CONTAINER_OF(*found, oriel_peer_t, id) : NULL;
}

static oriel_peer_t *create(oriel_worker_t *worker, const oriel_card_t *card, const void *address)
{
    oriel_peer_t *peer = calloc(1, sizeof(*peer) + card->address_size);
    if (peer == NULL) {
        return NULL;
    }
    peer->worker = worker;
    peer->id = card->id;
    peer->same_node = card->location.node == worker->location.node;
    peer->near =
        peer->same_node && worker->settings->shared_memory && oriel_share_exists(&card->presence);
    oriel_peer_arena_init(&peer->arena, &card->arena);
    peer->presence_share = card->presence;
    peer->presence_address = card->presence_address;
    oriel_list_init(&peer->views);
    memcpy(peer->address, address, card->address_size);
    return peer;
}

oriel_status_t oriel_peer_meet(oriel_worker_t *worker, const oriel_card_t *card,
                               const void *address, oriel_peer_t **peer_p)
{
    oriel_peer_t *peer = oriel_peer_find(worker, card->id);
    if (peer == NULL) {
        peer = create(worker, card, address);
        if (peer == NULL || tsearch(&peer->id, &worker->peer_index, compare_ids) == NULL) {
            free(peer);
            return oriel_fail_no_memory("a peer's record");
        }
        oriel_list_append(&worker->peers, &peer->node);
        /* Now, while it is in the same collective call, and sure to be running. */
        if (peer->same_node) {
            oriel_peer_arena_meet(&peer->arena, peer->near);
        }
        if (card->location.machine == worker->location.machine) {
            oriel_poke(&worker->crowded, oriel_census_add(&worker->census, &card->location));
        }
    }
    *peer_p = peer;
    return ORIEL_OK;
}

static void probe(oriel_peer_t *peer)
{
    char *address;
    if (oriel_views_map(&peer->views, &peer->arena, &peer->presence_share, &address) != ORIEL_OK) {
        return;
    }
    oriel_presence_t *presence = (void *)address;
    if (presence->id != peer->id) {
        return;
    }
    peer->presence = presence;

    /* Reading and writing are separate system calls, and a sandbox may forbid only one. */
    uint64_t id = 0;
    pid_t pid = peer->arena.pid;
    uintptr_t scratch = peer->presence_address + offsetof(oriel_presence_t, scratch);
    peer->cross_memory =
        pid > 0 && oriel_cross_read(pid, &id, peer->presence_address, sizeof(id)) == ORIEL_OK &&
        id == peer->id && oriel_cross_write(pid, scratch, &id, sizeof(id)) == ORIEL_OK;
}

void oriel_peer_visit(oriel_peer_t *peer)
{
    if (peer->near && !peer->visited) {
        peer->visited = true;
        oriel_saved_error_t earlier;
        oriel_error_save(&earlier);
        probe(peer);
        oriel_error_restore(&earlier);
    }
}

oriel_status_t oriel_peer_map(oriel_peer_t *peer, const oriel_share_t *share,
                              oriel_list_t *own_views, char **address_p)
{
    return oriel_views_map(share->pooled ? &peer->views : own_views, &peer->arena, share,
                           address_p);
}

static void keep(void *id)
{
    (void)id;
}

void oriel_peers_destroy(oriel_worker_t *worker)
{
    tdestroy(worker->peer_index, keep);
    ORIEL_LIST_FOR_EACH (node, &worker->peers) {
        oriel_peer_t *peer = oriel_peer_at(node);
        if (peer->endpoint != NULL) {
            oriel_staging_destroy(&peer->endpoint->own_staging);
            oriel_heap_free(worker->heap, peer->endpoint->mailbox.block);
            free(peer->endpoint);
        }
        oriel_views_clear(&peer->views);
        oriel_peer_arena_close(&peer->arena);
        free(peer);
    }
}
