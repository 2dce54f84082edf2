#include "transport/failure.h"

#include "base/clock.h"
#include "transport/endpoint.h"
#include "transport/tiding.h"
#include "transport/worker.h"

/* How long a peer that may still be alive has to hear of its failure, and end its transfers. */
#define GRACE ORIEL_SECOND

void oriel_peer_fail(oriel_peer_t *peer, const char *reason)
{
    if (peer->fate.failure != NULL) {
        return;
    }
    oriel_worker_t *worker = peer->worker;
    peer->fate.failure = peer->fate.left ? "it has closed its context" : reason;
    peer->fate.no_news |= peer->fate.left;
    atomic_fetch_add(&worker->failures, 1);
    worker->has_chores = true;
    for (oriel_port_t *port = NULL; (port = oriel_port_next(worker, port)) != NULL;) {
        oriel_port_notice_failures(port);
    }
}

void oriel_peer_die(oriel_peer_t *peer)
{
    peer->fate.dead = true;
    oriel_peer_fail(peer, "it has died");
}

void oriel_worker_resign(oriel_worker_t *worker, const char *reason)
{
    oriel_peer_t *self = oriel_peer_find(worker, worker->presence->id);
    if (self != NULL) {
        oriel_peer_fail(self, reason);
    }
}

/* Tells the first member that has not failed, from `rank` on in steps of `direction`. */
static void tell_nearest(oriel_peer_t *const *members, int size, int rank, int direction,
                         const oriel_peer_t *failed)
{
    for (int steps = 0; steps < size; steps++, rank += direction) {
        oriel_peer_t *member = members[(rank + size) % size];
        if (member->fate.failure == NULL) {
            if (member->fate.told_of != failed) {
                member->fate.told_of = failed;
                oriel_tiding_send(
                    member, failed->fate.dead ? ORIEL_TIDING_DIED : ORIEL_TIDING_FAILED, failed);
            }
            return;
        }
    }
}

/* To the partners of a barrier, so that it takes log(n) steps and seldom a new connection. */
void oriel_failures_spread(oriel_peer_t *const *members, int size, int own_rank)
{
    for (int rank = 0; rank < size; rank++) {
        const oriel_peer_t *failed = members[rank];
        if (failed->fate.failure == NULL || failed->fate.no_news) {
            continue;
        }
        for (int distance = 1; distance < size; distance *= 2) {
            tell_nearest(members, size, (own_rank + distance) % size, 1, failed);
            tell_nearest(members, size, (own_rank + size - distance) % size, -1, failed);
        }
    }
}

bool oriel_peer_may_answer(const oriel_peer_t *peer)
{
    return !peer->fate.dead && !peer->fate.left &&
           peer->fate.silence <= peer->worker->settings->peer_timeout;
}

static bool awaits_severing(const oriel_peer_t *peer)
{
    return peer->fate.failure != NULL && !peer->fate.severed && !oriel_peer_is_self(peer);
}

/* Severing at once would cancel the tiding, and the peer would go on waiting for this rank. */
static void dismiss(oriel_peer_t *peer)
{
    uint64_t now = oriel_now();
    if (peer->fate.grace_ends == 0) {
        peer->fate.grace_ends = now + GRACE;
        oriel_tiding_send(peer, ORIEL_TIDING_FAILED, peer);
    }
    if (!oriel_peer_may_answer(peer) || now >= peer->fate.grace_ends) {
        oriel_endpoint_sever(peer);
    } else {
        peer->worker->gives_grace = true;
    }
}

void oriel_failures_unsettle(oriel_worker_t *worker)
{
    worker->failures_settled = 0;
    worker->has_chores = true;
}

void oriel_failures_settle(oriel_worker_t *worker)
{
    unsigned failures = oriel_peek(&worker->failures);
    if (failures == worker->failures_settled && !worker->gives_grace) {
        return;
    }
    worker->failures_settled = failures;
    worker->gives_grace = false;
    ORIEL_LIST_FOR_EACH (node, &worker->peers) {
        if (awaits_severing(oriel_peer_at(node))) {
            dismiss(oriel_peer_at(node));
        }
    }
    for (oriel_port_t *port = NULL; (port = oriel_port_next(worker, port)) != NULL;) {
        if (oriel_port_is_poisoned(port)) {
            oriel_port_give_up(port);
            oriel_failures_spread(port->peers, port->size, port->rank);
        }
    }
}
