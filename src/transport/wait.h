/* The one way to wait: a loop that tests its condition and takes a step, until a step fails. */
#ifndef ORIEL_TRANSPORT_WAIT_H
#define ORIEL_TRANSPORT_WAIT_H

#include "transport/peer.h"

#include <oriel/profile.h>

/* The caller sets the fields up to the gap as they apply, and zeroes the rest. */
typedef struct oriel_wait {
    oriel_worker_t *worker;
    oriel_peer_t *const *members; /* the wait fails if one of them does */
    int size;
    const atomic_bool *poisoned; /* if not NULL, whether one has */
    oriel_peer_t *server;        /* whose answer is awaited, if one rank's is */
    oriel_cause_t cause;
    int rank;                 /* that the cause is about, or -1 */
    uint64_t port_id;         /* 0 if it is a group that waits */
    int own_rank;             /* in that group */
    _Atomic uint64_t *waited; /* where the profile counts its time, or NULL */

    unsigned turns;
    unsigned idle_turns;
    uint64_t idle_since; /* 0 until it has been idle for some turns */
    uint64_t server_seen_at;
    unsigned server_polls;
    bool server_rung;
    uint64_t counted_until;
    uint64_t since;
    uint64_t asked_at;
    bool reported; /* as a stall */
} oriel_wait_t;

/* Polls UCX and the host, runs callbacks, yields where that helps, and notices failed members. */
oriel_status_t oriel_wait_step(oriel_wait_t *wait);

/* The same for a caller that has the worker's lock, which other threads may get meanwhile. */
oriel_status_t oriel_wait_step_locked(oriel_wait_t *wait);

/* A step that runs no callback and seldom polls, for a caller that holds what handlers need. */
oriel_status_t oriel_wait_spin(oriel_wait_t *wait);

/*
 * Asks after the members of a long wait, and reports a stall if it is time to. The steps do this
 * themselves. Must not have the lock.
 */
void oriel_wait_watch(oriel_wait_t *wait);

/* The rank to blame, or -1 if none has failed. Does not need the lock. */
int oriel_members_find_failed(oriel_peer_t *const *members, int size);

/* These fail if a member has. They do not need the lock. */
oriel_status_t oriel_members_check(oriel_peer_t *const *members, int size);
oriel_status_t oriel_wait_check(const oriel_wait_t *wait);

/*
 * Needs the lock. Makes sure that what was sent to `peer` leaves although the caller may now stay
 * away for long: without a progress thread, that means waiting until UCX has sent it.
 */
oriel_status_t oriel_wait_until_sent(oriel_wait_t *wait, const oriel_peer_t *peer);

/* One step for a call that does not wait, but that the user's own loop may spin on. */
void oriel_worker_glance(oriel_worker_t *worker);

/* The same for a call so cheap that it leaves the worker to the progress thread, if any. */
void oriel_worker_give_way(oriel_worker_t *worker);

#endif
