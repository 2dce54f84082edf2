#include "transport/roll_call.h"

#include "base/clock.h"
#include "transport/failure.h"
#include "transport/link.h"
#include "transport/tiding.h"
#include "transport/worker.h"

#define PERIOD_MAX (500 * ORIEL_MILLISECOND)

enum { CALLS_PER_TIMEOUT = 8 };

uint64_t oriel_roll_call_period(const oriel_worker_t *worker)
{
    uint64_t timeout = worker->settings->peer_timeout;
    uint64_t share = oriel_max(timeout / CALLS_PER_TIMEOUT, ORIEL_MILLISECOND);
    return timeout > 0 ? oriel_min(share, PERIOD_MAX) : PERIOD_MAX;
}

static bool may_be_there(const oriel_peer_t *peer)
{
    return peer->fate.failure == NULL && !oriel_peer_is_self(peer);
}

void oriel_roll_call_ask(oriel_peer_t *const *members, int size)
{
    for (int rank = 0; rank < size && members[rank]->worker->settings->peer_timeout > 0; rank++) {
        if (may_be_there(members[rank]) && members[rank]->fate.silence == 0) {
            members[rank]->fate.silence = 1;
            oriel_tiding_send(members[rank], ORIEL_TIDING_QUESTION, NULL);
        }
    }
}

/* For programs that wait in a loop of their own. Behind a lock, any member may be in the way. */
static void ask_after_members(oriel_port_t *port)
{
    if (atomic_exchange(&port->tested, false)) {
        oriel_roll_call_ask(port->peers, port->size);
    }
    ORIEL_LIST_FOR_EACH (node, &port->dirty_links) {
        const oriel_link_t *link = ORIEL_CONTAINER_OF(node, oriel_link_t, dirty_node);
        if (link->gate > link->applied) {
            oriel_roll_call_ask(port->peers, port->size);
        } else if (!oriel_list_is_empty(&link->operations)) {
            oriel_roll_call_ask(&link->peer, 1);
        }
    }
}

static void call(oriel_peer_t *peer, uint64_t elapsed)
{
    if (oriel_peer_arena_is_orphaned(&peer->arena)) {
        oriel_peer_die(peer);
    } else if (peer->fate.silence > peer->worker->settings->peer_timeout) {
        oriel_peer_fail(peer, "it has been silent for longer than ORIEL_PEER_TIMEOUT");
    } else if (peer->fate.silence > 0) {
        peer->fate.silence += elapsed;
        /* One that was still starting up did not know who asked. */
        oriel_tiding_send(peer, ORIEL_TIDING_QUESTION, NULL);
    }
}

void oriel_roll_call_hold(oriel_worker_t *worker)
{
    uint64_t period = oriel_roll_call_period(worker);
    uint64_t now = oriel_now();
    uint64_t elapsed = now - worker->roll_called_at;
    if (elapsed < period) {
        return;
    }
    worker->roll_called_at = now;
    ORIEL_LIST_FOR_EACH (node, &worker->peers) {
        oriel_tidings_resend(oriel_peer_at(node));
        /* Time in which this rank did not listen, as it was stopped say, is nobody's silence. */
        if (may_be_there(oriel_peer_at(node))) {
            call(oriel_peer_at(node), oriel_min(elapsed, 2 * period));
        }
    }
    for (oriel_port_t *port = NULL;
         worker->settings->peer_timeout > 0 && (port = oriel_port_next(worker, port)) != NULL;) {
        ask_after_members(port);
    }
    oriel_failures_settle(worker);
}
