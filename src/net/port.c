#include "net/port.h"

#include "base/error.h"

void oriel_port_init(oriel_port_t *port, oriel_net_t *net, int rank, int size,
                     oriel_peer_t *const *peers)
{
    *port = (oriel_port_t){.net = net, .rank = rank, .size = size, .peers = peers};
}

void oriel_port_init_like(oriel_port_t *port, const oriel_port_t *group)
{
    oriel_port_init(port, group->net, group->rank, group->size, group->peers);
    port->members = group->members;
}

static uint64_t word_of_address(const oriel_port_t *port, int rank, size_t offset)
{
    return oriel_roster_word(port->members.directory->addresses, oriel_port_place(port, rank),
                             offset);
}

oriel_peer_t *oriel_peer_find(oriel_net_t *net, uint64_t id)
{
    oriel_peer_t *peer;
    if (!oriel_peer_look_up(net, id, &peer)) {
        oriel_net_fail_self(net, "it had no memory for a peer's record");
    }
    return peer;
}

oriel_peer_t *oriel_port_meet(const oriel_port_t *port, int rank)
{
    oriel_peer_t *peer =
        oriel_peer_find(port->net, word_of_address(port, rank, offsetof(oriel_peer_address_t, id)));
    if (peer == NULL) {
        return port->net->stand_in;
    }
    oriel_peer_t **used = (void *)oriel_at(&port->peers[rank], 0);
    __atomic_store_n(used, peer, __ATOMIC_RELEASE);
    return peer;
}

uint64_t oriel_port_node(const oriel_port_t *port, int rank)
{
    return port->members.directory != NULL
               ? word_of_address(port, rank, offsetof(oriel_peer_address_t, node_id))
               : oriel_peer_node(port->peers[rank]);
}

oriel_identity_t oriel_port_identity(const oriel_port_t *port, int rank)
{
    if (port->members.directory == NULL) {
        return port->peers[rank]->identity;
    }
    oriel_identity_t identity;
    oriel_roster_read(port->members.directory->addresses, oriel_port_place(port, rank),
                      offsetof(oriel_peer_address_t, identity), sizeof(identity), &identity);
    return identity;
}

static int rank_at_place(const oriel_port_t *port, int place)
{
    const oriel_members_t *members = &port->members;
    int low = 0;
    for (int high = port->size - 1; low < high;) {
        int middle = low + (high - low) / 2;
        if (members->places[members->ranks[middle]] < place) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return members->places[members->ranks[low]] == place ? members->ranks[low] : -1;
}

int oriel_port_rank_of(const oriel_port_t *port, const oriel_peer_t *peer)
{
    if (oriel_peer_is_self(peer)) {
        return port->rank;
    }
    if (port->members.directory != NULL) {
        int place = oriel_roster_find(port->members.directory->addresses, peer->id);
        return port->members.places != NULL ? rank_at_place(port, place) : place;
    }
    int rank = port->size - 1;
    while (rank >= 0 && port->peers[rank] != peer) {
        rank--;
    }
    return rank;
}

/* The others give up a rank that has failed by itself, but its own failure is the cause. */
int oriel_port_culprit(const oriel_port_t *port)
{
    int culprit = -1;
    ORIEL_FOR_EACH_PEER (peer, port->net) {
        int rank = oriel_peer_has_failed(peer) ? oriel_port_rank_of(port, peer) : -1;
        if (rank == port->rank) {
            return rank;
        }
        if (rank >= 0 && (culprit < 0 || rank < culprit)) {
            culprit = rank;
        }
    }
    return culprit;
}

/* Needs the net's mutex. */
static void revoke_port(oriel_port_t *port)
{
    if (!atomic_exchange(&port->revoked, true) && port->ops != NULL) {
        port->ops->revoke(port);
    }
}

void oriel_net_note_failure_event(oriel_net_t *net)
{
    atomic_fetch_add(&net->failure_events, 1);
    for (unsigned left = net->open_lanes; left != 0; left &= left - 1) {
        ucp_worker_signal(net->lanes[__builtin_ctz(left)]->ucp);
    }
}

oriel_status_t oriel_port_open(oriel_port_t *port, const oriel_port_ops_t *ops)
{
    oriel_net_t *net = port->net;
    port->ops = ops;
    port->reports = ops != NULL;
    oriel_lane_enter(net->lanes[0]);
    pthread_mutex_lock(&net->mutex);
    port->id = oriel_table_add(&net->ports, port);
    if (port->id != 0 && net->failures > 0) {
        if (oriel_port_culprit(port) >= 0) {
            revoke_port(port);
        }
        oriel_net_note_failure_event(net); /* its other members may not have been told */
    }
    pthread_mutex_unlock(&net->mutex);
    oriel_lane_leave(net->lanes[0]);
    return port->id != 0 ? ORIEL_OK : oriel_fail_no_memory("the table of windows and groups");
}

void oriel_port_close(oriel_port_t *port)
{
    oriel_net_t *net = port->net;
    if (port->id == 0) {
        return;
    }
    oriel_lane_enter(net->lanes[0]);
    pthread_mutex_lock(&net->mutex);
    oriel_table_remove(&net->ports, port->id);
    pthread_mutex_unlock(&net->mutex);
    oriel_lane_leave(net->lanes[0]);
    for (unsigned turn = 0; port->visitors > 0; turn++) {
        oriel_backoff(turn);
    }
    port->id = 0;
}

void oriel_port_finish(oriel_port_t *port)
{
    oriel_lane_enter(port->net->lanes[0]);
    port->finished = true;
    port->net->closing |= port->ops == NULL;
    oriel_lane_run_tasks(port->net->lanes[0]); /* among them are the queries that waited for this */
    oriel_lane_leave(port->net->lanes[0]);
}

oriel_port_t *oriel_port_visit(oriel_net_t *net, uint64_t id)
{
    pthread_mutex_lock(&net->mutex);
    oriel_port_t *port = oriel_port_find(net, id);
    if (port != NULL) {
        oriel_port_begin_visit(port);
    }
    pthread_mutex_unlock(&net->mutex);
    return port;
}

void oriel_port_begin_visit(oriel_port_t *port)
{
    port->visitors++;
}

void oriel_port_end_visit(oriel_port_t *port)
{
    port->visitors--;
}

void oriel_peer_fail(oriel_peer_t *peer, const char *reason)
{
    oriel_net_t *net = peer->net;
    pthread_mutex_lock(&net->mutex);
    if (!oriel_peer_has_failed(peer)) {
        if (peer->health.left) {
            peer->health.keep_quiet = true;
            reason = "it has closed its context";
        }
        peer->health.failure = reason;
        net->failures++;
        oriel_port_t *port;
        for (uint32_t cursor = 0; (port = oriel_table_next(&net->ports, &cursor)) != NULL;) {
            if (oriel_port_rank_of(port, peer) >= 0) {
                revoke_port(port);
            }
        }
        oriel_net_note_failure_event(net);
    }
    pthread_mutex_unlock(&net->mutex);
}

void oriel_peer_fail_dead(oriel_peer_t *peer)
{
    peer->health.dead = true;
    oriel_peer_fail(peer, "it has died");
}

void oriel_net_fail_self(oriel_net_t *net, const char *reason)
{
    oriel_peer_t *self;
    if (oriel_peer_look_up(net, net->id, &self) && self != NULL) {
        oriel_peer_fail(self, reason);
    }
}

oriel_status_t oriel_peer_check(const oriel_peer_t *peer, int rank)
{
    if (!oriel_peer_has_failed(peer)) {
        return ORIEL_OK;
    }
    /* A caller that is told of a failure must find all the peer's ports revoked. */
    pthread_mutex_lock(&peer->net->mutex);
    pthread_mutex_unlock(&peer->net->mutex);
    return oriel_fail_peer(rank, peer->health.failure);
}

oriel_status_t oriel_port_blame(const oriel_port_t *port)
{
    int culprit = oriel_port_culprit(port);
    return oriel_peer_check(oriel_port_peer(port, culprit), culprit);
}
