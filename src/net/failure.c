#include "net/failure.h"

#include "base/clock.h"
#include "net/disconnect.h"

/* How long a peer that may still be alive has to hear of its failure, and to end its transfers. */
#define GRACE ORIEL_SECOND

bool oriel_report_send(oriel_peer_t *peer, oriel_report_t report, const oriel_peer_t *subject)
{
    return oriel_peer_is_self(peer) ||
           oriel_control_message_send(peer, ORIEL_AM_REPORT, report,
                                      oriel_body_of(&subject->id, sizeof(subject->id)));
}

static void take_failure(oriel_peer_t *sender, oriel_peer_t *subject, bool died)
{
    if (oriel_peer_is_self(subject)) {
        sender->health.keep_quiet = true; /* the others side with whoever spoke first */
        oriel_peer_fail(sender, "it has given this rank up");
    } else if (died) {
        oriel_peer_fail_dead(subject);
    } else {
        oriel_peer_fail(subject, subject == sender ? "it could not send, keep or apply a message"
                                                   : "another rank has lost touch with it");
    }
}

void oriel_report_receive(oriel_lane_t *lane, oriel_reader_t *reader)
{
    oriel_control_header_t header;
    oriel_peer_t *sender = oriel_control_message_open(lane, reader, &header);
    if (sender == NULL || oriel_peer_has_failed(sender)) {
        return;
    }
    oriel_endpoint_t *endpoint = oriel_endpoint_find(lane, sender, 0);
    if (endpoint != NULL) {
        endpoint->welcomed = true;
    }
    uint64_t id;
    if (header.topic == ORIEL_REPORT_GOODBYE) {
        sender->health.left = true;
    } else if ((header.topic == ORIEL_REPORT_DIED || header.topic == ORIEL_REPORT_FAILED) &&
               oriel_reader_copy(reader, &id, sizeof(id))) {
        oriel_peer_t *subject = oriel_peer_find(lane->net, id);
        if (subject != NULL) {
            take_failure(sender, subject, header.topic == ORIEL_REPORT_DIED);
        }
    }
}

/* Returns whether the peer knows, as far as this rank can see to it. */
static bool tell(oriel_peer_t *peer, const oriel_peer_t *failed)
{
    if (peer->health.told_of != failed &&
        oriel_report_send(peer, failed->health.dead ? ORIEL_REPORT_DIED : ORIEL_REPORT_FAILED,
                          failed)) {
        peer->health.told_of = failed;
    }
    peer->net->unsettled |= peer->health.told_of != failed;
    return peer->health.told_of == failed;
}

/* Returns false if that member has failed. One that there is no memory to meet is told later. */
static bool tell_member(const oriel_port_t *port, int rank, const oriel_peer_t *failed)
{
    oriel_peer_t *member = oriel_port_peer(port, rank);
    if (member == port->net->stand_in) {
        port->net->unsettled = true;
    } else if (oriel_peer_has_failed(member)) {
        return false;
    } else {
        tell(member, failed);
    }
    return true;
}

/* Tells the first member that has not failed, from `rank` on in steps of `direction`. */
static void tell_nearest(const oriel_port_t *port, int rank, int direction,
                         const oriel_peer_t *failed)
{
    for (int steps = 0; steps < port->size; steps++, rank += direction) {
        if (tell_member(port, (rank + port->size) % port->size, failed)) {
            return;
        }
    }
}

static void tell_each(const oriel_port_t *port, const int *ranks, int count,
                      const oriel_peer_t *failed)
{
    for (int i = 0; i < count; i++) {
        tell_member(port, ranks[i], failed);
    }
}

/*
 * Reports go to the ranks whose distance is a power of two, so they take log(n) steps whoever has
 * failed. Those that may be waiting for this rank are told too, as others may have left the port.
 */
static void spread(const oriel_port_t *port, const oriel_peer_t *failed)
{
    for (int distance = 1; distance < port->size; distance *= 2) {
        tell_nearest(port, (port->rank + distance) % port->size, 1, failed);
        tell_nearest(port, (port->rank + port->size - distance) % port->size, -1, failed);
    }
    const oriel_members_t *members = &port->members;
    tell_each(port, members->partners, members->partner_count, failed);
    if (port->ops == NULL) {
        tell_each(port, members->receivers, members->receiver_count, failed);
    }
    if (members->near_count > 0 && members->near[0] == port->rank) {
        tell_each(port, members->near, members->near_count, failed);
    }
}

static void report_on_all_ports(oriel_net_t *net, const oriel_peer_t *failed)
{
    const oriel_port_t *port;
    for (uint32_t cursor = 0; (port = oriel_table_next(&net->ports, &cursor)) != NULL;) {
        if (port->reports && oriel_port_is_revoked(port) && oriel_port_rank_of(port, failed) >= 0) {
            spread(port, failed);
        }
    }
}

/* Severing at once would cancel the report, and the peer would go on waiting for this rank. */
static void dismiss(oriel_peer_t *peer)
{
    uint64_t now = oriel_now();
    if (peer->health.grace_ends == 0) {
        peer->health.grace_ends = now + GRACE;
    }
    tell(peer, peer);
    if (!oriel_peer_may_answer(peer) || now >= peer->health.grace_ends) {
        pthread_mutex_lock(&peer->net->mutex); /* whoever failed it has then revoked its ports */
        peer->health.severed = true;
        pthread_mutex_unlock(&peer->net->mutex);
        oriel_net_note_failure_event(peer->net);
    } else {
        peer->net->unsettled = true;
    }
}

static void report_and_dismiss(oriel_net_t *net)
{
    net->unsettled = false;
    ORIEL_FOR_EACH_PEER (peer, net) {
        if (oriel_peer_has_failed(peer) && !peer->health.severed && !oriel_peer_is_self(peer)) {
            dismiss(peer);
        }
        if (oriel_peer_has_failed(peer) && !peer->health.keep_quiet) {
            report_on_all_ports(net, peer);
        }
    }
}

void oriel_failures_settle(oriel_lane_t *lane)
{
    oriel_net_t *net = lane->net;
    lane->failure_events_seen = net->failure_events;
    if (lane->index == 0) {
        report_and_dismiss(net);
    }
    ORIEL_LIST_FOR_EACH (node, &lane->endpoints) {
        oriel_endpoint_t *endpoint = oriel_endpoint_at(node);
        if (endpoint->peer->health.severed && !endpoint->severed) {
            oriel_endpoint_sever(endpoint);
        }
    }
    net->config.review_links(lane);
}

void oriel_failures_announce(oriel_port_t *port)
{
    oriel_lane_t *lane = port->net->lanes[0];
    oriel_lane_enter(lane);
    port->reports = true;
    ORIEL_FOR_EACH_PEER (peer, port->net) {
        if (peer->health.left && oriel_port_rank_of(port, peer) >= 0) {
            peer->health.keep_quiet = false;
        }
    }
    oriel_failures_settle(lane);
    oriel_lane_leave(lane);
}
