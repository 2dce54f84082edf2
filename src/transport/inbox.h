/*
 * The target's side of the traffic from one rank of one window: it puts batches in order, keeps
 * those that cannot be applied yet, and answers. Calls need the worker's lock, and never wait.
 */
#ifndef ORIEL_TRANSPORT_INBOX_H
#define ORIEL_TRANSPORT_INBOX_H

#include "transport/packet.h"
#include "transport/port.h"

struct oriel_inbox {
    oriel_port_t *port;
    oriel_peer_t *peer;
    int rank;
    uint64_t reply_port;
    uint64_t applied;
    oriel_list_t held;         /* copies of batches, by number */
    oriel_list_t stalled_node; /* in the worker, while the next batch is held */
    oriel_packet_t *reply;     /* being filled */
    oriel_refusal_t refusal;
    size_t turn_bytes; /* applied and answered in the present turn */

    /* For the function that serves the port. */
    uint32_t refused_guard;
    uint64_t notice_ticket;
    uint32_t lock_ticket;
    uint8_t lock_state;
};

/* Takes a batch that has arrived. */
void oriel_inbox_receive(oriel_worker_t *worker, oriel_reader_t *reader);

/* Gives a turn to each inbox with a batch left over; returns how many of them got anywhere. */
unsigned oriel_inboxes_retry(oriel_worker_t *worker);

/* Takes NULL too. */
void oriel_inbox_destroy(oriel_inbox_t *inbox);

/* The most bytes in a result that is not attached. */
size_t oriel_inbox_result_max(const oriel_inbox_t *inbox);

/* Makes room in the reply for a result of `size` bytes. False if it must wait for a later turn. */
bool oriel_inbox_reserve(oriel_inbox_t *inbox, size_t size);

/* Adds the result that was reserved, and returns its bytes for the caller to fill. */
void *oriel_inbox_add_result(oriel_inbox_t *inbox, uint32_t slot, uint32_t size);

/* Sends a result from where it lies. False if it must wait for a later turn. */
bool oriel_inbox_send_attached(oriel_inbox_t *inbox, uint32_t slot, const void *data,
                               uint32_t size);

/* Tells the origin, with the next reply, that an access was not made. */
void oriel_inbox_refuse(oriel_inbox_t *inbox, int64_t offset, uint64_t size);

/* Drops the rest of a batch that makes no sense. The origin then gives this rank up. */
void oriel_inbox_refuse_malformed(oriel_inbox_t *inbox, oriel_reader_t *reader);

#endif
