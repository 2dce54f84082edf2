/*
 * An operation is work on a link that still uses a buffer of the user's. It occupies one of its
 * lane's slots, which the caller has reserved. Calls need the lane's lock.
 */
#ifndef ORIEL_LINK_OPERATION_H
#define ORIEL_LINK_OPERATION_H

#include "datatype/datatype.h"
#include "link/link.h"

/* Where fetched bytes go: a row at `base` if `type` is NULL, and otherwise into its stream. */
typedef struct oriel_destination {
    void *base;
    const oriel_datatype_t *type;
    size_t position;
    size_t size;
} oriel_destination_t;

typedef enum oriel_transfer_kind {
    ORIEL_TRANSFER_PUT,
    ORIEL_TRANSFER_GET,
    ORIEL_TRANSFER_ATOMIC
} oriel_transfer_kind_t;

/* The arguments of one call to UCX; see transfer.h. */
typedef struct oriel_transfer {
    oriel_transfer_kind_t kind;
    ucp_atomic_op_t op;
    ucp_ep_h ep;
    ucp_rkey_h key;
    uint64_t remote;
    size_t size;
    void *local;      /* for an atomic: where the old value goes, or NULL */
    ucp_mem_h memh;   /* of `local`, or NULL */
    uint64_t operand; /* in its first `size` bytes; for compare-and-swap it is the comparand */
    uint64_t reply;   /* and this starts as the new value */
} oriel_transfer_t;

typedef struct oriel_operation {
    oriel_list_t node;
    oriel_pool_t *slots;
    oriel_link_t *link; /* NULL when the slot is free or has been abandoned */
    uint64_t ticket;
    size_t size; /* of the data that it moves */
    oriel_request_t *request;
    bool awaits_reply; /* otherwise UCX will call back */
    bool unordered;    /* it may touch the target's memory after later batches have been applied */
    bool held;         /* UCX has not been given it yet */
    bool in_background;
    oriel_task_t *then; /* is scheduled at its end, unless it is NULL */
    union {
        oriel_destination_t destination; /* if it awaits a reply */
        oriel_transfer_t transfer;
    };
} oriel_operation_t;

/* In the calls below, `request` may be NULL. */

/* Takes a slot for an operation that moves `size` bytes. */
oriel_operation_t *oriel_operation_begin(oriel_link_t *link, oriel_request_t *request, size_t size,
                                         bool unordered);

/* The same in the caller's memory, for work that follows other operations of the link. */
void oriel_operation_attach(oriel_operation_t *operation, oriel_link_t *link,
                            oriel_request_t *request);

/* Ends such an operation, unless it has been abandoned. */
void oriel_operation_detach(oriel_operation_t *operation, oriel_status_t status);

static inline bool oriel_operation_is_abandoned(const oriel_operation_t *operation)
{
    return operation->link == NULL;
}

/* Begins an operation that waits for a result. Returns the number by which the target names it. */
static ORIEL_INLINE uint32_t oriel_operation_await_result(oriel_link_t *link,
                                                          oriel_request_t *request,
                                                          oriel_destination_t destination,
                                                          bool unordered)
{
    oriel_operation_t *operation =
        oriel_operation_begin(link, request, destination.size, unordered);
    operation->awaits_reply = true;
    operation->destination = destination;
    if (destination.type != NULL) {
        oriel_datatype_retain(destination.type);
    }
    return (uint32_t)(operation - (oriel_operation_t *)oriel_pool_item(operation->slots, 0));
}

/* Sends the open batch with the data of its last record, as an operation. */
void oriel_operation_send_attached(oriel_link_t *link, oriel_request_t *request, const void *data,
                                   size_t size, bool wants_ack);

/* Takes a slot for an operation that uses no buffer of the user's, and that no flush waits for. */
oriel_operation_t *oriel_operation_begin_in_background(oriel_link_t *link, oriel_task_t *then);

/* Ends an operation, and frees its slot. */
void oriel_operation_finish(oriel_operation_t *operation, oriel_status_t status);

/* Reads a result from a reply, and finishes its operation. Returns false if it is malformed. */
bool oriel_operation_take_result(oriel_link_t *link, oriel_reader_t *reader);

/*
 * Fails the operations that wait for a reply or a lock, or with `all` every one. If UCX still has
 * an operation, its slot stays taken until UCX calls back.
 */
void oriel_operations_abandon(oriel_link_t *link, bool all);

static inline uint64_t oriel_operations_begun(const oriel_link_t *link)
{
    return link->tickets;
}

/* Whether the link's first `count` operations have finished. */
static inline bool oriel_operations_have_finished(const oriel_link_t *link, uint64_t count)
{
    return oriel_list_is_empty(&link->operations) ||
           ORIEL_CONTAINER_OF(link->operations.next, oriel_operation_t, node)->ticket >= count;
}

#endif
