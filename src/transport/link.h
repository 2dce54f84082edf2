/*
 * The origin's side of the traffic to one rank of one window: records are gathered into numbered
 * batches, which the target applies in order. Calls need the worker's lock. Those that return a
 * status may wait, and other threads may use the link meanwhile.
 */
#ifndef ORIEL_TRANSPORT_LINK_H
#define ORIEL_TRANSPORT_LINK_H

#include "transport/footprint.h"
#include "transport/operation.h"
#include "transport/packet.h"
#include "transport/port.h"

struct oriel_link {
    oriel_port_t *port;
    oriel_peer_t *peer;
    int rank;
    uint64_t remote_port;

    oriel_packet_t *batch; /* being filled; its number will be sent + 1 */
    oriel_list_t open_node;

    /* Numbers of batches. */
    uint64_t sent;
    uint64_t applied; /* as far as the target has told */
    uint64_t ack_due; /* the last that asked for an acknowledgement */
    uint64_t owed;    /* the last that a flush must see applied */
    uint64_t gate;    /* the last with a lock request; no more data goes ahead of its grant */

    oriel_list_t operations;
    size_t unordered_operations;
    size_t bytes_in_flight; /* what those operations move */

    uint64_t rdma_writes;
    uint64_t rdma_flushed;
    uint64_t rdma_flushing; /* what rdma_flushed will be once rdma_flush has finished */
    void *rdma_flush;

    oriel_list_t flush_requests;
    oriel_list_t flushing_node; /* in the worker, while it has any */

    atomic_bool dirty;
    size_t calls; /* the user's, since it was last clean */
    oriel_list_t dirty_node;
    uint64_t dirty_since; /* on the port's clock; all that is older has been flushed */

    oriel_refusal_t refusal;
    bool refusal_unreported;
    uint32_t guards;
    bool guarding; /* an access with a guard is being sent */

    oriel_footprint_t footprint;
};

/* What oriel_link_reserve() is asked for besides room. */
enum {
    ORIEL_NEED_SLOT = 1 << 0,
    ORIEL_NEED_SHORT_BATCH = 1 << 1, /* the batch will get an attachment */
    ORIEL_NEED_NO_GRANT = 1 << 2     /* the record is no data, and need not wait at the gate */
};

/* Finds the link to `rank`, or makes it. */
oriel_status_t oriel_link_open(oriel_port_t *port, int rank, uint64_t remote_port,
                               oriel_link_t **link_p);

/* Takes NULL too. */
void oriel_link_destroy(oriel_link_t *link);

/* Tries to have a batch open with `size` bytes of room, and all else that `needs` names. */
bool oriel_link_try_reserve(oriel_link_t *link, size_t size, unsigned needs);

/* The same, driving progress until it works. */
oriel_status_t oriel_link_reserve_slowly(oriel_link_t *link, size_t size, unsigned needs);

static inline oriel_status_t oriel_link_reserve(oriel_link_t *link, size_t size, unsigned needs)
{
    bool at_hand = needs == 0 && link->batch != NULL && oriel_packet_room(link->batch) >= size;
    return at_hand ? ORIEL_OK : oriel_link_reserve_slowly(link, size, needs);
}

/* Waits until the lock has been granted and a slot is free, for an operation outside a batch. */
oriel_status_t oriel_link_reserve_slot(oriel_link_t *link, bool moves_data);

/* Sends the open batch, if there is one. */
void oriel_link_send(oriel_link_t *link, bool wants_ack);

/* Sends the open batch with the data of its last record, which `operation` keeps until then. */
void oriel_link_send_attached(oriel_link_t *link, const void *data, size_t size,
                              oriel_operation_t *operation, bool wants_ack);

static inline void oriel_link_append_record(oriel_link_t *link, const oriel_record_t *record)
{
    memcpy(oriel_packet_append(link->batch, sizeof(*record)), record, sizeof(*record));
}

/* Ends the batch with a record that carries no data, and sends it for good. */
oriel_status_t oriel_link_send_control(oriel_link_t *link, oriel_record_t record);

void oriel_link_mark_dirty(oriel_link_t *link);

/* Says that a flush must see the open batch applied. */
static inline void oriel_link_owe(oriel_link_t *link)
{
    if (link->owed <= link->sent) {
        link->owed = link->sent + 1;
        oriel_link_mark_dirty(link);
    }
}

/* Whatever else it is for, a wait behind a lock request counts as one for the lock. */
static inline oriel_wait_t oriel_link_wait(const oriel_link_t *link, oriel_cause_t cause)
{
    oriel_wait_t wait = oriel_port_wait(
        link->port, link->gate > link->applied ? ORIEL_CAUSE_LOCK : cause, link->rank);
    wait.server = link->peer;
    return wait;
}

/* Takes a reply that has arrived. */
void oriel_link_receive(oriel_worker_t *worker, oriel_reader_t *reader);

#endif
