#include "net/liveness.h"

#include "base/clock.h"
#include "net/query.h"

uint64_t oriel_liveness_period(const oriel_net_t *net)
{
    return oriel_check_period(net->config.settings->peer_timeout);
}

static void check_peer(oriel_peer_t *peer, uint64_t elapsed)
{
    uint64_t silence = peer->health.silence;
    if (oriel_peer_arena_is_orphaned(&peer->arena)) {
        oriel_peer_fail_dead(peer);
    } else if (silence > peer->health.timeout) {
        oriel_peer_fail(peer, "it has been silent for longer than ORIEL_PEER_TIMEOUT");
    } else if (silence > 0) {
        /* Silence counts from the first query. Queries repeat, as a peer that was still starting
         * up did not know who asked. */
        atomic_compare_exchange_strong(&peer->health.silence, &silence,
                                       silence + (silence == 1 ? 1 : elapsed));
        oriel_query_send(peer, (oriel_query_t){.kind = ORIEL_QUERY_ALIVE, .port_id = 0}, 0);
    }
}

static void check_peers(oriel_net_t *net, uint64_t elapsed)
{
    uint64_t timeout = net->config.settings->peer_timeout;
    oriel_port_t *port;
    for (uint32_t cursor = 0;
         timeout > 0 && (port = oriel_table_next(&net->ports, &cursor)) != NULL;) {
        if (atomic_exchange(&port->expects_all, false)) {
            oriel_query_watch(port, timeout);
        }
    }
    ORIEL_FOR_EACH_PEER (peer, net) {
        if (!oriel_peer_has_failed(peer) && !oriel_peer_is_self(peer)) {
            check_peer(peer, elapsed);
        }
    }
}

void oriel_liveness_check(oriel_lane_t *lane)
{
    oriel_net_t *net = lane->net;
    uint64_t period = oriel_liveness_period(net);
    uint64_t now = oriel_now();
    uint64_t elapsed = now - lane->checked_at;
    if (elapsed < period) {
        return;
    }
    lane->checked_at = now;
    if (net->config.settings->peer_timeout > 0) {
        net->config.review_links(lane);
    }
    if (lane->index == 0) {
        /* Time in which this rank did not listen, because it was stopped say, is not silence. */
        check_peers(net, oriel_min(elapsed, 2 * period));
        if (net->unsettled || lane->failure_events_seen != net->failure_events) {
            oriel_failures_settle(lane);
        }
    }
}

void oriel_liveness_catch_up(const oriel_net_t *net)
{
    for (unsigned left = net->has_thread ? 0 : net->open_lanes; left != 0; left &= left - 1) {
        oriel_lane_t *lane = net->lanes[__builtin_ctz(left)];
        if (oriel_lane_try_enter(lane)) {
            oriel_liveness_check(lane);
            oriel_lane_leave(lane);
        }
    }
}
