/* The one way to wait: a loop that tests its condition and takes a step, until a step fails. */
#ifndef ORIEL_NET_WAIT_H
#define ORIEL_NET_WAIT_H

#include "net/endpoint.h"
#include "net/host.h"
#include "net/request.h"

typedef struct oriel_wait {
    oriel_lane_t *lane;
    oriel_port_t *port;     /* the wait fails if this is revoked; may be NULL */
    oriel_peer_t *survivor; /* if not NULL, the wait fails only if this peer does */
    oriel_peer_t *server;   /* whose answer is awaited, if one rank's is */
    oriel_peer_t *member;   /* whose data is awaited in a collective call on the port's group */
    oriel_stall_t about;
    oriel_waits_t *waits; /* where the profile counts its time, or NULL */
    int sender_plus_one;  /* for the profile: whose signal is awaited, if that is known */

    unsigned turns;
    unsigned idle_turns;
    unsigned server_polls;
    bool server_woken;
    bool reported;       /* as a stall */
    uint64_t idle_since; /* 0 until it has been idle for some turns */
    uint64_t server_seen_at;
    uint64_t counted_until;
    uint64_t since;
    uint64_t checked_at;
} oriel_wait_t;

/* A wait on the first lane, which ends if the port is revoked. `rank` is whom it is for, or -1. */
static inline oriel_wait_t oriel_wait_on(oriel_port_t *port, oriel_cause_t cause, int rank)
{
    return (oriel_wait_t){.lane = port->net->lanes[0],
                          .port = port,
                          .about = {port->id, port->rank, cause, rank, .for_reply = false},
                          .waits = port->waits};
}

/* The same on the endpoint's lane, for something that the peer's CPU has to do. */
static inline oriel_wait_t oriel_wait_for_server(oriel_port_t *port, oriel_cause_t cause, int rank,
                                                 const oriel_endpoint_t *endpoint)
{
    return (oriel_wait_t){.lane = endpoint->lane,
                          .port = port,
                          .server = endpoint->peer,
                          .about = {port->id, port->rank, cause, rank, .for_reply = true},
                          .waits = port->waits};
}

/* Says, for a stall report, that it is for that condition. */
static inline void oriel_wait_name_condition(oriel_wait_t *wait,
                                             const struct oriel_condition *condition)
{
    wait->about.condition = condition;
}

/* Keeps it from waking the server's progress thread, for a server that is known to be at work. */
static inline void oriel_wait_let_server_sleep(oriel_wait_t *wait)
{
    wait->server = NULL;
}

/* Says whose signal it is for; -1 if that may be anyone's. */
static inline void oriel_wait_name_sender(oriel_wait_t *wait, int rank)
{
    wait->sender_plus_one = rank + 1;
}

/* Makes it outlast the revocation of its port. It then fails only if `rank` does. */
static inline void oriel_wait_for_survivor(oriel_wait_t *wait, int rank)
{
    wait->survivor = oriel_port_peer(wait->port, rank);
    wait->about.rank = rank;
}

/* A wait on the first lane that never fails and is never reported, for use with a deadline. */
static inline oriel_wait_t oriel_wait_briefly(const oriel_net_t *net)
{
    return (oriel_wait_t){.lane = net->lanes[0], .reported = true};
}

/* The same for something that the peer's CPU has to do. */
static inline oriel_wait_t oriel_wait_briefly_for(oriel_peer_t *server)
{
    oriel_wait_t wait = oriel_wait_briefly(server->net);
    wait.server = server;
    return wait;
}

/* Polls UCX and the host, runs callbacks, yields where that helps, and notices failures. */
oriel_status_t oriel_wait_step(oriel_wait_t *wait);

/* The same with the lock of the wait's lane, which other threads may get meanwhile. */
oriel_status_t oriel_wait_step_locked(oriel_wait_t *wait);

/*
 * The same for data from a member of the port's group, with a lock that may be borrowed. It claims
 * that if need be. If the sender is closing its context instead, the data that comes is empty.
 */
oriel_status_t oriel_wait_step_for_data(oriel_wait_t *wait, oriel_peer_t *sender);

/* A step that runs no callback and seldom polls, for a caller that holds what handlers need. */
oriel_status_t oriel_wait_spin(oriel_wait_t *wait);

/* A step for a caller that comes back only at long intervals, as PMIx's waits do. */
oriel_status_t oriel_wait_glance(oriel_wait_t *wait);

/* Waits until UCX has sent all that has been given to it for the endpoint. Needs the lock. */
oriel_status_t oriel_wait_for_sends(oriel_wait_t *wait, const oriel_endpoint_t *endpoint);

/*
 * Makes sure that what was sent to the wait's server leaves, although the caller may now stay away
 * for long. Without a progress thread, that means waiting until UCX has sent it. Needs the lock.
 */
oriel_status_t oriel_wait_until_sent(oriel_wait_t *wait, const oriel_endpoint_t *endpoint);

/* The sum of what the profile has counted for this thread's waits. */
uint64_t oriel_wait_time_of_thread(void);

/* Waits until the request has finished. */
void oriel_request_await(oriel_request_t *request);

/* Serves other ranks until `done` says that a wait of the host's has ended. */
void oriel_wait_for_host(oriel_net_t *net, int (*done)(void *arg), void *arg);

/* One step for a call that does not wait, but on which the user's own loop may spin. */
void oriel_lane_glance(oriel_lane_t *lane);

/* The same for a call that tests something on a port. It fails if the port has been revoked. */
oriel_status_t oriel_port_glance(oriel_port_t *port);

/* For an idle loop: yields at once if ranks outnumber cores, and otherwise after some time. */
void oriel_net_share_core(const oriel_net_t *net, uint64_t idle_since);

#endif
