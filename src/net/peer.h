/* What this context knows about another. A peer lasts as long as the context. */
#ifndef ORIEL_NET_PEER_H
#define ORIEL_NET_PEER_H

#include "memory/view.h"
#include "net/directory.h"
#include "net/lane.h"

/* Whether a peer still counts. Any thread may read this, and failures are final. */
typedef struct oriel_health {
    const char *_Atomic failure; /* why the peer cannot be reached any more, or NULL */
    atomic_bool dead;            /* its process has ended for certain */
    atomic_bool left;            /* it has closed its context */
    atomic_bool keep_quiet;      /* its failure is not for this rank to report */
    atomic_bool severed;         /* it has failed, and is sent nothing more */
    _Atomic uint64_t silence;    /* for how long it has been expected and not heard, or 0 */
    _Atomic uint64_t timeout;    /* and for how long it may be */

    /* The first lane's lock guards these. */
    uint64_t grace_ends;         /* when it is severed at the latest, or 0 before it is told */
    const oriel_peer_t *told_of; /* the last failure that was reported to it */
} oriel_health_t;

struct oriel_peer {
    oriel_peer_t *next; /* in the net */
    oriel_net_t *net;
    uint64_t id;
    oriel_health_t health;
    oriel_endpoint_t *_Atomic endpoints; /* a chain, to which each lane adds its own */
    uint64_t node_id;                    /* the same for all that share memory with it */
    bool same_node;
    bool near;                 /* on this node, and both sides share memory */
    atomic_bool allows_copies; /* the kernel lets us copy to and from it */
    atomic_bool asked;         /* for its progress thread, since its last reply */
    atomic_uchar lateness;     /* rises with each such request, and falls whenever it is present */
    atomic_uint presence;      /* see oriel_peer_note_present() */
    oriel_polling_t *_Atomic polling; /* NULL unless its memory has been mapped */

    /* The first lane's lock guards these. */
    bool visited;
    uint64_t data_sent;
    uint64_t data_ordered;
    oriel_list_t data; /* the control messages from it that nobody has taken yet */
    oriel_peer_arena_t arena;
    oriel_share_t polling_share;
    uint64_t polling_address;
    oriel_list_t views; /* of its pooled segments */

    oriel_identity_t identity;
    char address[];
};

#define ORIEL_FOR_EACH_PEER(peer, net)                                                             \
    for (oriel_peer_t * (peer) = (net)->peers; (peer) != NULL; (peer) = (peer)->next)

uint64_t oriel_net_node(const oriel_net_t *net);
size_t oriel_peer_address_size(const oriel_net_t *net);
void oriel_peer_address_write(const oriel_net_t *net, void *address);

/* Finds the peer with that address, or adds it. Needs the first lane's lock. */
oriel_status_t oriel_peer_meet(oriel_net_t *net, const void *address, oriel_peer_t **peer_p);

/*
 * Finds a peer that has been met, or adds one that a directory lists. Gives NULL for a stranger,
 * and returns false if there is no memory. Any thread may call it.
 */
bool oriel_peer_look_up(oriel_net_t *net, uint64_t id, oriel_peer_t **peer_p);

/* Makes the net's stand-in, which has failed and is sent nothing. Needs the first lane's lock. */
oriel_status_t oriel_peers_add_stand_in(oriel_net_t *net);

/*
 * Finds out, once, how a near peer can be reached, and returns whether its memory can be mapped.
 * Needs the first lane's lock.
 */
bool oriel_peer_visit(oriel_peer_t *peer);

/*
 * Maps the peer's memory. A view that may not be kept for later goes into `own_views`. Needs the
 * first lane's lock.
 */
oriel_status_t oriel_peer_map(oriel_peer_t *peer, const oriel_share_t *share,
                              oriel_list_t *own_views, char **address_p);

/* Frees all peers, once their lanes have been closed. */
void oriel_peers_destroy(oriel_net_t *net);

static inline oriel_net_t *oriel_peer_net(const oriel_peer_t *peer)
{
    return peer->net;
}

static inline bool oriel_peer_is_self(const oriel_peer_t *peer)
{
    return peer->id == peer->net->id;
}

static inline bool oriel_peer_is_on_node(const oriel_peer_t *peer)
{
    return peer->same_node;
}

static inline uint64_t oriel_peer_node(const oriel_peer_t *peer)
{
    return peer->node_id;
}

static inline bool oriel_peer_is_near(const oriel_peer_t *peer)
{
    return peer->near;
}

/* Its process id in this PID namespace, or 0. */
static inline pid_t oriel_peer_pid(const oriel_peer_t *peer)
{
    return oriel_peer_arena_pid(&peer->arena);
}

static inline bool oriel_peer_allows_copies(const oriel_peer_t *peer)
{
    return oriel_peek(&peer->allows_copies);
}

static inline void oriel_peer_forbid_copies(oriel_peer_t *peer)
{
    oriel_poke(&peer->allows_copies, false);
}

/* Whether the peer is near, and its application has polled within the last millisecond or so. */
static inline bool oriel_peer_has_polled(const oriel_peer_t *peer)
{
    const oriel_polling_t *polling = atomic_load_explicit(&peer->polling, memory_order_acquire);
    return polling != NULL && !oriel_peek(&polling->stopped);
}

/* A message to a rank that has left the library wastes about this many nanoseconds. */
enum { ORIEL_ABSENCE_COST = 25000 };

/* Whether it has also been seen to go on polling for that long, and has not been missed since. */
static inline bool oriel_peer_is_polling(const oriel_peer_t *peer)
{
    return oriel_peek(&peer->presence) >= ORIEL_ABSENCE_COST && oriel_peer_has_polled(peer);
}

/* The next four are for a peer whose memory is mapped. */
static inline bool oriel_peer_has_thread(const oriel_peer_t *peer)
{
    return peer->polling->has_thread;
}

static inline unsigned oriel_peer_polls(const oriel_peer_t *peer)
{
    return oriel_peek(&peer->polling->polls) + oriel_peek(&peer->polling->stirs);
}

/* It has polled during work of about `time` nanoseconds. */
static inline void oriel_peer_note_present(oriel_peer_t *peer, size_t time)
{
    unsigned char lateness = oriel_peek(&peer->lateness);
    if (ORIEL_UNLIKELY(lateness > 0)) {
        oriel_poke(&peer->lateness, (unsigned char)(lateness - 1));
    }
    unsigned presence = oriel_peek(&peer->presence);
    if (presence < ORIEL_ABSENCE_COST) {
        oriel_poke(&peer->presence, presence + (unsigned)oriel_min(time, ORIEL_ABSENCE_COST));
    }
}

static inline void oriel_peer_note_absent(oriel_peer_t *peer)
{
    if (oriel_peek(&peer->presence) != 0) {
        oriel_poke(&peer->presence, 0);
    }
}

/* Its progress thread is being asked for. */
static inline void oriel_peer_note_late(oriel_peer_t *peer)
{
    oriel_peer_note_absent(peer);
    oriel_poke(&peer->asked, true);
    oriel_poke(&peer->lateness, (unsigned char)oriel_min(oriel_peek(&peer->lateness) + 1U, 6));
}

/* Whether it computes for so long at a time that a message would need its progress thread. */
static inline bool oriel_peer_stays_away(const oriel_peer_t *peer)
{
    return oriel_peek(&peer->lateness) >= 3 || !oriel_peer_has_polled(peer);
}

/* A reply that did not have to be asked for shows that it is there. */
static inline void oriel_peer_note_reply(oriel_peer_t *peer)
{
    if (ORIEL_UNLIKELY(oriel_peek(&peer->asked))) {
        oriel_poke(&peer->asked, false);
    } else {
        oriel_peer_note_present(peer, ORIEL_ABSENCE_COST / 8);
    }
}

static inline bool oriel_peer_has_failed(const oriel_peer_t *peer)
{
    return peer->health.failure != NULL;
}

static inline bool oriel_peer_has_left(const oriel_peer_t *peer)
{
    return peer->health.left;
}

static inline bool oriel_peer_is_gone(const oriel_peer_t *peer)
{
    return peer->health.dead || peer->health.left;
}

static inline bool oriel_peer_is_severed(const oriel_peer_t *peer)
{
    return oriel_peek(&peer->health.severed);
}

/* A peer may answer even after it has failed, unless it is gone or has fallen silent. */
static inline bool oriel_peer_may_answer(const oriel_peer_t *peer)
{
    return !oriel_peer_is_gone(peer) && peer->health.silence <= peer->health.timeout;
}

/* Says that a call depends on the peer, so that its silence counts from now on. */
void oriel_peer_expect(oriel_peer_t *peer);

/* The same for a call on another rank, whose timeout may differ. */
void oriel_peer_expect_within(oriel_peer_t *peer, uint64_t timeout);

static inline void oriel_peer_note_heard(oriel_peer_t *peer)
{
    if (ORIEL_UNLIKELY(oriel_peek(&peer->health.silence) != 0)) {
        oriel_poke(&peer->health.silence, 0);
    }
}

#endif
