#include "net/query.h"

#include "base/clock.h"
#include "net/packet.h"

#define PERIOD_MAX (500 * ORIEL_MILLISECOND)

enum { CHECKS_PER_TIMEOUT = 8 };

uint64_t oriel_check_period(uint64_t timeout)
{
    uint64_t share = oriel_max(timeout / CHECKS_PER_TIMEOUT, ORIEL_MILLISECOND);
    return timeout > 0 ? oriel_min(share, PERIOD_MAX) : PERIOD_MAX;
}

bool oriel_query_send(oriel_peer_t *peer, oriel_query_t query, uint64_t topic)
{
    return oriel_control_message_send(peer, ORIEL_AM_QUERY, topic,
                                      oriel_body_of(&query, sizeof(query)));
}

bool oriel_query_take_answer(oriel_peer_t *peer, uint64_t topic, oriel_port_status_t *status_p)
{
    return oriel_control_message_take(peer, topic, oriel_body_of(status_p, sizeof(*status_p))) ==
           ORIEL_TAKEN;
}

/*
 * Watches the neighbours of `rank` in the tree, except `from` and those with a bit in `asked`.
 * Returns `asked` with the others added. The parent differs from `rank` in the lowest bit that is
 * set, and the children in those below it.
 */
static unsigned watch_neighbours(oriel_port_t *port, unsigned rank, unsigned from, unsigned asked,
                                 uint64_t timeout)
{
    const oriel_query_t request = {ORIEL_QUERY_WATCH, rank, port->members.id};
    for (unsigned bit = 1; bit < (unsigned)port->size && (rank & (bit - 1)) == 0; bit *= 2) {
        unsigned neighbour = rank ^ bit;
        if (neighbour < (unsigned)port->size && neighbour != from && (asked & bit) == 0) {
            oriel_peer_t *peer = oriel_port_peer(port, (int)neighbour);
            oriel_peer_expect_within(peer, timeout);
            oriel_query_send(peer, request, timeout);
            asked |= bit;
        }
    }
    return asked;
}

/*
 * Requests only travel away from the rank that waits, so they end when its wait does. Those of
 * many ranks merge, as a neighbour is asked at most a few times in each timeout.
 */
static void pass_watch_on(oriel_port_t *port, unsigned from, uint64_t timeout)
{
    uint64_t now = oriel_now();
    if (now - port->watched_since >= oriel_check_period(port->watched_timeout) / 2 ||
        timeout < port->watched_timeout) {
        port->watched = 0;
        port->watched_since = now;
        port->watched_timeout = timeout;
    }
    port->watched = watch_neighbours(port, (unsigned)port->rank, from, port->watched, timeout);
}

void oriel_query_watch(oriel_port_t *port, uint64_t timeout)
{
    pass_watch_on(port, (unsigned)port->rank, timeout);
}

/* A group's port lasts as long as any of its windows. Several groups may have the same id. */
static oriel_port_t *next_group(const oriel_net_t *net, uint64_t id, uint32_t *cursor)
{
    oriel_port_t *port;
    while ((port = oriel_table_next(&net->ports, cursor)) != NULL &&
           (port->ops != NULL || port->members.id != id)) {
    }
    return port;
}

/* What this rank finds, it has to report. But a report may not arrive, so it then declines too. */
static void join_watch(oriel_peer_t *asker, oriel_query_t request, uint64_t timeout)
{
    bool joined = false;
    oriel_port_t *port;
    for (uint32_t cursor = 0; (port = next_group(asker->net, request.port_id, &cursor)) != NULL;) {
        bool reported = port->reports;
        port->reports = true;
        if (!oriel_port_is_revoked(port)) {
            pass_watch_on(port, request.subject, timeout);
            joined = true;
        } else if (!reported) {
            oriel_net_note_failure_event(port->net);
        }
    }
    if (!joined) {
        request.kind = ORIEL_QUERY_DECLINED;
        oriel_query_send(asker, request, timeout);
    }
}

/* Most that decline are only late for a new subset, so they get a timeout before they cost more. */
static void watch_instead(const oriel_peer_t *decliner, oriel_query_t request, uint64_t timeout)
{
    uint64_t now = oriel_now();
    oriel_port_t *port;
    for (uint32_t cursor = 0;
         (port = next_group(decliner->net, request.port_id, &cursor)) != NULL;) {
        int rank = oriel_port_rank_of(port, decliner);
        port->declined_since = port->declined_since != 0 ? port->declined_since : now;
        if (rank >= 0 && !oriel_port_is_revoked(port) && now - port->declined_since >= timeout) {
            watch_neighbours(port, (unsigned)rank, request.subject, 0, timeout);
        }
    }
}

/* With its answer the asker may stop polling, so what is sent from the window must have left. */
static bool has_finished(const oriel_port_t *port, const oriel_peer_t *asker)
{
    return port == NULL || (port->finished && !oriel_packets_have_borrowed(port, asker));
}

static oriel_port_status_t describe_group(const oriel_net_t *net, uint64_t id)
{
    oriel_port_status_t status = {0};
    const oriel_port_t *port;
    for (uint32_t cursor = 0; (port = next_group(net, id, &cursor)) != NULL;) {
        status.barriers = (uint32_t)oriel_max(status.barriers, oriel_peek(&port->collectives));
    }
    return status;
}

static bool send_status(oriel_peer_t *asker, uint64_t topic, oriel_port_status_t status)
{
    return oriel_control_message_send(asker, ORIEL_AM_DATA, topic,
                                      oriel_body_of(&status, sizeof(status)));
}

static bool answer(oriel_peer_t *sender, uint64_t topic, oriel_reader_t body)
{
    oriel_net_t *net = sender->net;
    oriel_query_t query;
    if (!oriel_reader_copy(&body, &query, sizeof(query)) || oriel_peer_is_severed(sender)) {
        return true;
    }
    if (query.kind == ORIEL_QUERY_ALIVE) {
        return oriel_peer_has_failed(sender) ||
               oriel_report_send(sender, ORIEL_REPORT_ALIVE, sender);
    }
    if (query.kind == ORIEL_QUERY_WATCH) {
        join_watch(sender, query, topic);
        return true;
    }
    if (query.kind == ORIEL_QUERY_DECLINED) {
        watch_instead(sender, query, topic);
        return true;
    }
    if (query.kind == ORIEL_QUERY_RETIRED) {
        return !net->retired ||
               oriel_control_message_send(sender, ORIEL_AM_DATA, topic, (oriel_body_t){0});
    }
    if (query.kind == ORIEL_QUERY_GROUP) {
        return send_status(sender, topic, describe_group(net, query.port_id));
    }
    oriel_port_t *port = oriel_port_find(net, query.port_id);
    if (query.kind == ORIEL_QUERY_FINISHED) {
        if (query.port_id == 0 && !oriel_peer_has_failed(sender)) {
            net->others_closing = true;
        }
        if (query.port_id == 0 ? !net->closing : !has_finished(port, sender)) {
            return false;
        }
    }
    return send_status(sender, topic,
                       port != NULL ? port->ops->describe(port, query.subject)
                                    : (oriel_port_status_t){0});
}

void oriel_query_receive(oriel_lane_t *lane, oriel_reader_t *reader)
{
    oriel_control_message_defer(lane, reader, answer);
}
