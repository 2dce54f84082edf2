/*
 * What follows when a peer fails. The ports that it is a member of are poisoned at once; the next
 * poll ends their operations and tells their other members, who may have no way to find out, and
 * would wait for this rank. A failure is final. Calls need the worker's lock.
 */
#ifndef ORIEL_TRANSPORT_FAILURE_H
#define ORIEL_TRANSPORT_FAILURE_H

#include "transport/peer.h"

/* These two and the next may be called in a handler. `reason` is static text. */
void oriel_peer_fail(oriel_peer_t *peer, const char *reason);
void oriel_peer_die(oriel_peer_t *peer);

/* This rank has lost a message or cannot send one, and so counts as failed itself. */
void oriel_worker_resign(oriel_worker_t *worker, const char *reason);

/* Even if it has failed, unless that was by dying, leaving or falling silent. */
bool oriel_peer_may_answer(const oriel_peer_t *peer);

void oriel_failures_settle(oriel_worker_t *worker);

/* Has the next poll go over the failures again, though none is new. May be called in a handler. */
void oriel_failures_unsettle(oriel_worker_t *worker);

/* Whether UCX has let go of the operations on a failed peer, as far as it ever will. */
static inline bool oriel_peer_is_cut_off(const oriel_peer_t *peer)
{
    return peer->fate.severed && !peer->fate.cancelling;
}

/* Passes the failures among `members` on to some of the others, who pass them on in turn. */
void oriel_failures_spread(oriel_peer_t *const *members, int size, int own_rank);

#endif
