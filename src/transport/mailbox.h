/*
 * A ring in shared memory that takes UCX's place for the messages to one near peer while that peer
 * polls: its round trip is less than half of UCX's, and it copies once. Batches are numbered and
 * replies need no order, so each message may go either way. Calls need the worker's lock.
 */
#ifndef ORIEL_TRANSPORT_MAILBOX_H
#define ORIEL_TRANSPORT_MAILBOX_H

#include "memory/heap.h"
#include "transport/wire.h"

typedef struct oriel_peer oriel_peer_t;
typedef struct oriel_worker oriel_worker_t;

/* The two ports with which a batch begins. */
typedef struct oriel_route {
    uint64_t ports[2];
} oriel_route_t;

typedef struct oriel_ring_end {
    struct oriel_ring *ring;
    uint64_t position;   /* counts bytes for ever */
    size_t offset;       /* of that position in the ring */
    oriel_route_t route; /* of the latest batch */
} oriel_ring_end_t;

/* The sender's end. All zero is a peer that has none yet. */
typedef struct oriel_mailbox {
    oriel_block_t *block;
    oriel_ring_end_t end;
    uint64_t read;       /* the receiver's position, as last seen */
    bool is_clear_ahead; /* the label one line after the next is 0 already */
    unsigned sends_without;
} oriel_mailbox_t;

/* Each costs every poll a load, so a rank takes only so many; other peers stay with UCX. */
enum { ORIEL_MAILBOXES_MAX = 32 };

/* The receiving ends of a worker. */
typedef struct oriel_mailboxes {
    unsigned count;
    unsigned busy_polls;
    oriel_ring_end_t ends[ORIEL_MAILBOXES_MAX];
} oriel_mailboxes_t;

/* Whether the next message would have to wait for the peer to make room in its mailbox. */
bool oriel_mailbox_is_full(oriel_peer_t *peer);

/* False if the message has to go through UCX. Offers a mailbox to a peer that gets many. */
bool oriel_mailbox_send(oriel_peer_t *peer, unsigned handler, const oriel_reader_t *message);

/* Takes an offer that has arrived. */
void oriel_mailbox_accept(oriel_worker_t *worker, oriel_reader_t *reader);

/* Hands the messages that have come to their handlers, and returns how many. */
unsigned oriel_mailboxes_poll(oriel_worker_t *worker);

#endif
