/* What a worker knows about another context. Calls need the worker's lock. */
#ifndef ORIEL_TRANSPORT_PEER_H
#define ORIEL_TRANSPORT_PEER_H

#include "memory/view.h"
#include "runtime/location.h"
#include "transport/mailbox.h"
#include "transport/presence.h"
#include "transport/staging.h"

#include <ucp/api/ucp.h>

/* How a context introduces itself. Its UCX address follows. */
typedef struct oriel_card {
    uint64_t id;
    oriel_location_t location;
    oriel_fd_ticket_t arena;
    oriel_share_t presence; /* none if it does not share memory */
    uint64_t presence_address;
    uint64_t address_size;
} oriel_card_t;

/* Made on first use. */
typedef struct oriel_endpoint {
    ucp_ep_h ucp;
    ucp_ep_h for_atomics; /* NULL until needed; may be the same */
    oriel_mailbox_t mailbox;
    char transport[48];    /* "tcp/lo" */
    bool has_rdma;         /* its puts and gets do not need the target's CPU */
    size_t message_max;    /* the most bytes in a staged message that UCX moves in one piece */
    size_t attachment_max; /* likewise for attached data */
    size_t attachment_min; /* below this, copying the data is cheaper than a message of its own */
    oriel_staging_t *staging;
    oriel_staging_t own_staging;
    size_t staged[ORIEL_PACKET_KIND_COUNT];
    uint64_t sends_begun; /* those that UCX did not finish at once */
    uint64_t sends_ended;
} oriel_endpoint_t;

/* Whether a peer still counts, and who has been told. */
typedef struct oriel_fate {
    const char *_Atomic failure; /* why it cannot be reached any more, or NULL */
    bool dead;                   /* its process has ended for certain */
    bool no_news;                /* its failure is not for this rank to pass on */
    bool severed;                /* its failure has been dealt with, and it is sent nothing more */
    bool cancelling;             /* since it was severed, UCX has yet to let go of its operations */
    bool parting;                /* it is closing its context, and knows of a failure */
    bool left;                   /* it has closed its context */
    bool owed_answer;
    uint64_t silence;    /* for how long a question to it has been open, or 0 */
    uint64_t grace_ends; /* when it is severed at the latest, or 0 before it has been told */
    unsigned unsent;     /* a bit for each tiding that there was no memory for */
    const struct oriel_peer *unsent_subject;
    const struct oriel_peer *told_of;
} oriel_fate_t;

typedef struct oriel_peer {
    oriel_list_t node;
    oriel_worker_t *worker;
    uint64_t id;
    oriel_fate_t fate;
    oriel_endpoint_t *endpoint;
    uint64_t notes_sent;
    uint64_t notes_ordered;

    bool same_node;
    bool near;                  /* on this node, and both sides share memory */
    bool visited;               /* the next two are known */
    atomic_bool cross_memory;   /* the kernel lets us copy to and from it */
    oriel_presence_t *presence; /* NULL if its memory cannot be mapped */
    atomic_bool attentive;      /* it was polling when last observed */
    oriel_peer_arena_t arena;
    oriel_share_t presence_share;
    uint64_t presence_address;
    oriel_list_t views; /* of its pooled segments */

    char address[];
} oriel_peer_t;

static inline oriel_peer_t *oriel_peer_at(oriel_list_t *node)
{
    return ORIEL_CONTAINER_OF(node, oriel_peer_t, node);
}

/* Fills in this worker's card; the address is worker->address. */
void oriel_card_write(const oriel_worker_t *worker, oriel_card_t *card);

/* Finds the peer that the card describes, or adds it. */
oriel_status_t oriel_peer_meet(oriel_worker_t *worker, const oriel_card_t *card,
                               const void *address, oriel_peer_t **peer_p);

oriel_peer_t *oriel_peer_find(oriel_worker_t *worker, uint64_t id);

/* Finds out, once, how a near peer can be reached. A way that is closed is no error. */
void oriel_peer_visit(oriel_peer_t *peer);

/* Maps the peer's memory. A view that may not be kept for later goes into `own_views`. */
oriel_status_t oriel_peer_map(oriel_peer_t *peer, const oriel_share_t *share,
                              oriel_list_t *own_views, char **address_p);

/* Frees all peers, once UCX has let go of their endpoints. */
void oriel_peers_destroy(oriel_worker_t *worker);

#endif
