/* A connection from one lane here to one lane of a peer. Calls need that lane's lock. */
#ifndef ORIEL_NET_ENDPOINT_H
#define ORIEL_NET_ENDPOINT_H

#include "net/port.h"

/* How large messages on a connection should be. */
typedef struct oriel_limits {
    size_t message_max;    /* the most bytes in a staged message that UCX moves in one piece */
    size_t attachment_max; /* likewise for attached data */
    size_t attachment_min; /* below this, copying the data is cheaper than a message of its own */
    bool registers;        /* a NIC reads attached data, which has to be registered for it */
} oriel_limits_t;

struct oriel_endpoint {
    oriel_list_t node;      /* in the lane */
    oriel_endpoint_t *next; /* in the peer */
    oriel_lane_t *lane;
    oriel_peer_t *peer;
    unsigned remote_lane;
    ucp_ep_h ucp;
    ucp_ep_h for_atomics; /* NULL unless `ucp` has none, and they have been needed */
    void *closes[2];      /* UCX's requests, while it closes those two */
    bool severed;
    bool cancelling; /* it has been severed, and UCX has yet to let go of its operations */
    bool introduced; /* the peer has been sent the address of this lane */
    bool welcomed;   /* and has connected back */

    char transport[48]; /* "tcp/lo" */
    bool has_rdma;      /* its puts and gets do not need the target's CPU */
    bool has_nic_atomics;
    bool has_cuda_ipc;
    oriel_limits_t limits;
    oriel_staging_t *staging;
    oriel_staging_t own_staging;
    size_t staged[ORIEL_PACKET_KIND_COUNT]; /* bytes */
    size_t staged_max;
    uint64_t sends_begun; /* those that UCX did not finish at once */
    uint64_t sends_ended;
    oriel_list_t loans; /* packets that are being sent from a window; only the first lane has any */

    struct oriel_mailbox *mailbox; /* NULL unless one has been offered, and not refused */
    unsigned sends_without_mailbox;
};

/*
 * Whether a new lane's first message still waits for the connection. The one for atomics must not
 * be made meanwhile: if it overtakes, UCX 1.13 at the peer reads a socket that it has given away.
 */
static inline bool oriel_endpoint_is_being_introduced(const oriel_endpoint_t *endpoint)
{
    return endpoint->introduced && endpoint->sends_begun > 0 && endpoint->sends_ended == 0;
}

/* Returns NULL if the two lanes are not connected. */
oriel_endpoint_t *oriel_endpoint_find(const oriel_lane_t *lane, const oriel_peer_t *peer,
                                      unsigned remote_lane);

/*
 * Finds the endpoint to the peer's first lane, or makes it. UCX connects in the background, and a
 * peer that it cannot connect to has failed.
 */
oriel_status_t oriel_endpoint_open(oriel_lane_t *lane, oriel_peer_t *peer,
                                   oriel_endpoint_t **endpoint_p);

/* The same for any lane of the peer, given its UCX address. */
oriel_status_t oriel_endpoint_open_to(oriel_lane_t *lane, oriel_peer_t *peer, unsigned remote_lane,
                                      const void *address, oriel_endpoint_t **endpoint_p);

/* Gives UCX's endpoint for puts and gets, or the one for atomics. */
oriel_status_t oriel_endpoint_handle(oriel_endpoint_t *endpoint, bool for_atomics, ucp_ep_h *ep_p);

/* Error handling rules out UCX's shared-memory transports, which near peers want. */
static inline bool oriel_peer_has_error_handling(const oriel_peer_t *peer)
{
    return !peer->near && !oriel_peer_is_self(peer);
}

static inline oriel_endpoint_t *oriel_endpoint_at(oriel_list_t *node)
{
    return ORIEL_CONTAINER_OF(node, oriel_endpoint_t, node);
}

/* Whether UCX has let go of the operations on a failed peer, as far as it ever will. */
static inline bool oriel_endpoint_is_cut_off(const oriel_endpoint_t *endpoint)
{
    return endpoint->severed && !endpoint->cancelling;
}

static inline const oriel_limits_t *oriel_endpoint_limits(const oriel_endpoint_t *endpoint)
{
    return &endpoint->limits;
}

static inline const char *oriel_endpoint_transport(const oriel_endpoint_t *endpoint)
{
    return endpoint->transport;
}

static inline bool oriel_endpoint_has_rdma(const oriel_endpoint_t *endpoint)
{
    return endpoint->has_rdma;
}

static inline bool oriel_endpoint_has_cuda_ipc(const oriel_endpoint_t *endpoint)
{
    return endpoint->has_cuda_ipc;
}

/* Whether the atomics of the handle that has been given for them are a NIC's. */
static inline bool oriel_endpoint_has_nic_atomics(const oriel_endpoint_t *endpoint)
{
    return endpoint->has_nic_atomics;
}

#endif
