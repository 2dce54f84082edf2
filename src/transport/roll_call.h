/*
 * Finds the failures that nobody reports: a process on this node that has ended and, with the
 * setting peer_timeout, a peer that has stayed silent. Calls need the worker's lock.
 */
#ifndef ORIEL_TRANSPORT_ROLL_CALL_H
#define ORIEL_TRANSPORT_ROLL_CALL_H

#include "transport/peer.h"

/* The time between two roll calls. */
uint64_t oriel_roll_call_period(const oriel_worker_t *worker);

/* Holds one, if it is due. */
void oriel_roll_call_hold(oriel_worker_t *worker);

/* Says that a call depends on these, so that their silence counts. */
void oriel_roll_call_ask(oriel_peer_t *const *members, int size);

#endif
