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

typedef struct oriel_operation {
    oriel_list_t node;
    oriel_pool_t *slots;
    oriel_link_t *link; /* NULL when the slot is free or has been abandoned */
    uint64_t ticket;
    size_t size; /* of the data that it moves */
    oriel_request_t *request;
    bool awaits_reply; /* otherwise UCX will call back */
    bool unordered;    /* it may touch the target's memory after later batches have been applied */
    oriel_destination_t destination;
    uint64_t words[2]; /* an atomic's operand, and what it fetched */
} oriel_operation_t;

/* In the calls below, `request` may be NULL. */

/* Takes a slot for an operation that moves `size` bytes. */
oriel_operation_t *oriel_operation_begin(oriel_link_t *link, oriel_request_t *request, size_t size,
                                         bool unordered);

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

/*
 * Begins an operation that UCX carries out, and fills in the parameters for UCX's call. Returns two
 * words for an atomic to work in. If `result` is not NULL, the second is copied there at the end.
 */
uint64_t *oriel_operation_begin_ucx(oriel_link_t *link, oriel_request_t *request, size_t size,
                                    void *result, ucp_request_param_t *params);

/* Takes what UCX's call returned. */
oriel_status_t oriel_operation_track_ucx(const oriel_link_t *link, ucs_status_ptr_t request,
                                         const ucp_request_param_t *params);

/* Reads a result from a reply, and finishes its operation. Returns false if it is malformed. */
bool oriel_operation_take_result(oriel_link_t *link, oriel_reader_t *reader);

/*
 * Fails the operations that wait for a reply, or with `all` every one. If UCX still has an
 * operation, its slot stays taken until UCX calls back.
 */
void oriel_operations_abandon(oriel_link_t *link, bool all);

/* Whether the link's first `count` operations have finished. */
static inline bool oriel_operations_have_finished(const oriel_link_t *link, uint64_t count)
{
    return oriel_list_is_empty(&link->operations) ||
           ORIEL_CONTAINER_OF(link->operations.next, oriel_operation_t, node)->ticket >= count;
}

#endif
