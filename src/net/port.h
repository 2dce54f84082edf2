/*
 * A port is the place of a window or a group on the network: the id by which messages reach it, and
 * its members. When a member fails, the port is revoked. That is final. Waits on the port then end,
 * and nothing more is sent or served for it.
 */
#ifndef ORIEL_NET_PORT_H
#define ORIEL_NET_PORT_H

#include "base/text.h"
#include "net/peer.h"

/* What a rank answers when another asks about its side of a window. */
typedef struct oriel_port_status {
    uint32_t barriers; /* how many it has entered; for a group, its `collectives` */
    uint32_t exclusive;
    uint32_t waiters;
    uint32_t holds_subject; /* whether it has taken the lock of the query's subject by its NIC */
    oriel_rank_sample_t holders; /* of the lock on it */
} oriel_port_status_t;

/* What a window does for its port. A group's port has none, and stands for the whole context. */
typedef struct oriel_port_ops {
    void (*revoke)(oriel_port_t *port); /* on any thread; it must take no lock */
    oriel_port_status_t (*describe)(oriel_port_t *port, uint32_t subject);
    uint64_t (*remote_id)(const oriel_port_t *port, int rank);
} oriel_port_ops_t;

/* Who a port's members are. A group makes this, and its windows share it. */
typedef struct oriel_members {
    uint64_t id;                  /* the group's, which is the same on all of them */
    oriel_directory_t *directory; /* of those that have not been met, or NULL if all have */
    int *places;                  /* in the directory, by rank; NULL if they are the ranks */
    int *ranks;                   /* with `places`: all ranks, in the order of their places */
    const int *partners;          /* with which this rank exchanges signals in a barrier */
    int partner_count;
    const int *near; /* the ranks of this node, which may wait for the first in a barrier */
    int near_count;
    const int *receivers; /* that wait for this rank in a collective call on the group */
    int receiver_count;
} oriel_members_t;

enum { ORIEL_CAUSE_COUNT = ORIEL_CAUSE_ROOM + 1 };

typedef struct oriel_rank_waits {
    _Atomic uint64_t for_lock; /* on that rank, which any rank may hold */
    _Atomic uint64_t for_rank;
} oriel_rank_waits_t;

/* The nanoseconds that the waits on a window have taken, for the profile. */
typedef struct oriel_waits {
    _Atomic uint64_t of_cause[ORIEL_CAUSE_COUNT];
    oriel_rank_waits_t *of_rank;
} oriel_waits_t;

struct oriel_port {
    oriel_net_t *net;
    const oriel_port_ops_t *ops;
    uint64_t id; /* 0 unless it is open */
    int rank;
    int size;
    oriel_peer_t *const *peers; /* by rank; NULL until its first use, unless it is on this node */
    oriel_members_t members;
    atomic_bool revoked;
    atomic_bool expects_all; /* a call has depended on every member since the last liveness check */
    atomic_uint visitors;    /* threads that use it although their call is on something else */
    atomic_uint collectives; /* that a group has entered, or 0 if this rank will enter no more */
    oriel_waits_t *waits;    /* or NULL */

    /* The first lane's lock guards these. */
    bool reports;     /* failures of members are reported to the other members */
    bool finished;    /* this rank will touch no other through it any more */
    unsigned watched; /* the neighbours that were lately asked to watch, a bit for each distance */
    uint64_t watched_since;
    uint64_t watched_timeout;
    uint64_t declined_since; /* when a member first declined to watch, or 0 */
};

/* Sets a port up, but does not open it yet. Until then it has no members that could fail. */
void oriel_port_init(oriel_port_t *port, oriel_net_t *net, int rank, int size,
                     oriel_peer_t *const *peers);

/* The same for a window of the group whose port is `group`. */
void oriel_port_init_like(oriel_port_t *port, const oriel_port_t *group);

/* Makes the waits on a window's port count their time. */
static inline void oriel_port_count_waits(oriel_port_t *port, oriel_waits_t *waits)
{
    port->waits = waits;
}

/* These three must not have a lane's lock. Closing a port that is not open is harmless. */
oriel_status_t oriel_port_open(oriel_port_t *port, const oriel_port_ops_t *ops);
void oriel_port_close(oriel_port_t *port);
void oriel_port_finish(oriel_port_t *port);

/* The open port of a window, or NULL. Needs the first lane's lock. */
static inline oriel_port_t *oriel_port_find(const oriel_net_t *net, uint64_t id)
{
    oriel_port_t *port = oriel_table_find(&net->ports, id);
    return port != NULL && port->ops != NULL ? port : NULL;
}

/*
 * The same for a caller that has no lock. Closing the port waits until oriel_port_end_visit(). A
 * caller that knows otherwise that the port is open may use oriel_port_begin_visit().
 */
oriel_port_t *oriel_port_visit(oriel_net_t *net, uint64_t id);
void oriel_port_begin_visit(oriel_port_t *port);
void oriel_port_end_visit(oriel_port_t *port);

/* Says that a call depends on every member, so that the silence of each counts. */
static inline void oriel_port_expect_all(oriel_port_t *port)
{
    if (!oriel_peek(&port->expects_all)) {
        oriel_poke(&port->expects_all, true);
    }
}

/* These two let the other members of a group find out, at a stall, whether this rank is late. */
static inline void oriel_port_enter_collective(oriel_port_t *port)
{
    oriel_poke(&port->collectives, oriel_peek(&port->collectives) + 1);
}

static inline void oriel_port_end_collectives(oriel_port_t *port)
{
    oriel_poke(&port->collectives, 0);
}

/* Says that every member has made the group. Needs the first lane's lock. */
static inline void oriel_port_note_all_present(oriel_port_t *port)
{
    port->declined_since = 0;
}

/* These three revoke the peer's ports. Any thread may call them. `reason` is static text. */
void oriel_peer_fail(oriel_peer_t *peer, const char *reason);
void oriel_peer_fail_dead(oriel_peer_t *peer);
/* This rank has lost a message or cannot send one, and so counts as failed itself. */
void oriel_net_fail_self(oriel_net_t *net, const char *reason);

/* The peer with that id, or NULL: for a stranger, or if this rank fails for want of memory. */
oriel_peer_t *oriel_peer_find(oriel_net_t *net, uint64_t id);

/* Has every lane deal with the failures again, although none is new. */
void oriel_net_note_failure_event(oriel_net_t *net);

/* Fails, naming the peer as `rank`, if the peer has failed. */
oriel_status_t oriel_peer_check(const oriel_peer_t *peer, int rank);

/* The member whose failure revoked the port. */
int oriel_port_culprit(const oriel_port_t *port);

static inline bool oriel_port_is_revoked(const oriel_port_t *port)
{
    return atomic_load_explicit(&port->revoked, memory_order_acquire);
}

ORIEL_COLD oriel_status_t oriel_port_blame(const oriel_port_t *port);

/* Fails, naming the culprit, if the port has been revoked. */
static inline oriel_status_t oriel_port_check(const oriel_port_t *port)
{
    return ORIEL_UNLIKELY(oriel_port_is_revoked(port)) ? oriel_port_blame(port) : ORIEL_OK;
}

static inline oriel_net_t *oriel_port_net(const oriel_port_t *port)
{
    return port->net;
}

static inline uint64_t oriel_port_id(const oriel_port_t *port)
{
    return port->id;
}

/* The id that the same window has at `rank`, or 0 for a group. */
static inline uint64_t oriel_port_remote_id(const oriel_port_t *port, int rank)
{
    return port->ops != NULL ? port->ops->remote_id(port, rank) : 0;
}

static inline int oriel_port_rank(const oriel_port_t *port)
{
    return port->rank;
}

static inline int oriel_port_size(const oriel_port_t *port)
{
    return port->size;
}

/* The peer's rank, or -1 if it is no member. */
int oriel_port_rank_of(const oriel_port_t *port, const oriel_peer_t *peer);

/* A member's place in the port's directory. */
static inline int oriel_port_place(const oriel_port_t *port, int rank)
{
    return port->members.places != NULL ? port->members.places[rank] : rank;
}

/* NULL for a member on another node that has not been used. */
static inline oriel_peer_t *oriel_port_used_peer(const oriel_port_t *port, int rank)
{
    return __atomic_load_n(&port->peers[rank], __ATOMIC_ACQUIRE);
}

ORIEL_COLD oriel_peer_t *oriel_port_meet(const oriel_port_t *port, int rank);

/*
 * Never NULL. If there is no memory for a member at its first use, this rank fails, and gets a peer
 * that has failed too. Must not have the net's mutex.
 */
static inline oriel_peer_t *oriel_port_peer(const oriel_port_t *port, int rank)
{
    oriel_peer_t *peer = oriel_port_used_peer(port, rank);
    return ORIEL_LIKELY(peer != NULL) ? peer : oriel_port_meet(port, rank);
}

/* These three do not count as a use. */
static inline bool oriel_port_is_near(const oriel_port_t *port, int rank)
{
    const oriel_peer_t *peer = oriel_port_used_peer(port, rank);
    return peer != NULL && oriel_peer_is_near(peer);
}

uint64_t oriel_port_node(const oriel_port_t *port, int rank);
oriel_identity_t oriel_port_identity(const oriel_port_t *port, int rank);

#endif
