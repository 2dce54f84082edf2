/*
 * A mailbox is a ring in shared memory that takes UCX's place for the messages to one near peer.
 * Only UCX can wake the peer's progress thread, so batches and replies use the ring only while the
 * peer polls. Batches and data are numbered and replies need no order, so each may go either way.
 *
 * Measured on a create window with UCX 1.13: a small operation and its flush take 300 ns with it,
 * and 500 ns through UCX's own shared memory.
 *
 * Calls need the lane's lock. Only first lanes have mailboxes.
 */
#ifndef ORIEL_NET_MAILBOX_H
#define ORIEL_NET_MAILBOX_H

#include "net/control_message.h"

/* Each costs every poll a load, so a rank accepts only so many. Other senders stay with UCX. */
enum { ORIEL_MAILBOXES_MAX = 32 };

/* The topics of ORIEL_AM_MAILBOX. An offer's body says where the ring is. */
enum { ORIEL_MAILBOX_OFFER, ORIEL_MAILBOX_REFUSAL };

/* The first bytes of a batch, which name its window and link. */
typedef struct oriel_route {
    uint64_t ids[2];
} oriel_route_t;

typedef struct oriel_ring_end {
    struct oriel_ring *ring;
    uint64_t position;   /* counts bytes for ever */
    size_t offset;       /* of that position in the ring */
    oriel_route_t route; /* of the latest batch */
} oriel_ring_end_t;

/* The sender's end. */
typedef struct oriel_mailbox {
    oriel_block_t *block;
    oriel_ring_end_t end;
    uint64_t read;      /* the receiver's position, as last seen */
    size_t clear_ahead; /* the label so many bytes after the next is 0 already; or 0 */
} oriel_mailbox_t;

/* The receiver's ends. */
typedef struct oriel_mailboxes {
    unsigned count;
    oriel_ring_end_t ends[ORIEL_MAILBOXES_MAX];
} oriel_mailboxes_t;

/* Whether the next message would have to wait for the peer to make room in its mailbox. */
bool oriel_mailbox_is_full(oriel_endpoint_t *endpoint);

/* Returns false if the message has to go through UCX. Offers a mailbox to a peer that gets many. */
bool oriel_mailbox_send(oriel_endpoint_t *endpoint, unsigned handler,
                        const oriel_reader_t *message);

/*
 * The same for a control message to ORIEL_AM_DATA that the peer's application will poll for. It
 * wakes nobody, and the lock may be borrowed.
 */
bool oriel_mailbox_send_data(oriel_peer_t *peer, uint64_t topic, const oriel_body_t *body);

/* Frees the endpoint's mailbox, if it has one. */
void oriel_mailbox_release(oriel_endpoint_t *endpoint);

/* The handler of ORIEL_AM_MAILBOX. */
void oriel_mailbox_receive(oriel_lane_t *lane, oriel_reader_t *reader);

/* Hands the messages that have come to their handlers, and returns how many. */
unsigned oriel_mailboxes_poll(oriel_lane_t *lane);

#endif
