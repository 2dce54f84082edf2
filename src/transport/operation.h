/* A slot of the bounded pool: work that still uses a buffer of the user's. Needs the lock. */
#ifndef ORIEL_TRANSPORT_OPERATION_H
#define ORIEL_TRANSPORT_OPERATION_H

#include "base/list.h"
#include "datatype/datatype.h"
#include "transport/request.h"

typedef struct oriel_link oriel_link_t;

/* Where fetched bytes go: a row at `base` if `type` is NULL, else into its stream. */
typedef struct oriel_destination {
    void *base;
    const oriel_datatype_t *type;
    size_t position;
    size_t size;
} oriel_destination_t;

typedef struct oriel_operation {
    oriel_list_t link_node; /* both lists are in the order of the tickets */
    oriel_list_t port_node;
    oriel_worker_t *worker;
    oriel_link_t *link; /* NULL when the slot is free or has been abandoned */
    uint64_t ticket;
    size_t size; /* of the data that it moves */
    oriel_request_t *request;
    bool awaits_reply; /* else UCX will call back */
    bool unordered;    /* it may touch the target's memory after later batches have been applied */
    oriel_destination_t destination;
    uint64_t rdma_writes; /* how many of the link's it completes, if it is a flush */
    uint64_t operand;     /* an atomic's two buffers */
    uint64_t fetched;
} oriel_operation_t;

/* Takes a slot, which the caller has reserved. `request` may be NULL. */
oriel_operation_t *oriel_operation_begin(oriel_link_t *link, oriel_request_t *request, size_t size,
                                         bool unordered);

/* Makes it wait for a result, and returns the number by which the target names the slot. */
uint32_t oriel_operation_expect(oriel_operation_t *operation, oriel_destination_t destination);

/* The operation of `link` that waits in that slot, or NULL. */
oriel_operation_t *oriel_operation_find(const oriel_link_t *link, uint32_t slot);

void oriel_operation_deliver(const oriel_operation_t *operation, const void *data);
void oriel_operation_finish(oriel_operation_t *operation, oriel_status_t status);

/* Fails it now. If UCX still has it, the slot stays taken until UCX calls back. */
void oriel_operation_abandon(oriel_operation_t *operation);

#endif
