/* UCX's put, get and atomics, as operations of a link. Calls need the worker's lock. */
#ifndef ORIEL_TRANSPORT_RDMA_H
#define ORIEL_TRANSPORT_RDMA_H

#include "transport/link.h"

/* A place in the target's registered memory. */
typedef struct oriel_remote {
    ucp_rkey_h key;
    uint64_t address;
} oriel_remote_t;

/* `handle` is the registration of the local buffer, or NULL. `request` may be NULL. */
oriel_status_t oriel_rdma_put(oriel_link_t *link, oriel_remote_t to, const void *source,
                              size_t size, ucp_mem_h handle, oriel_request_t *request);
oriel_status_t oriel_rdma_get(oriel_link_t *link, oriel_remote_t from, void *result, size_t size,
                              ucp_mem_h handle, oriel_request_t *request);

/* An operation that finishes when the link's earlier puts are complete at the target. */
oriel_status_t oriel_rdma_flush(oriel_link_t *link);

typedef struct oriel_atomic {
    ucp_atomic_op_t op;
    size_t size;          /* 4 or 8 */
    const void *operand;  /* NULL for 0 */
    const void *expected; /* for compare-and-swap */
    void *result;         /* may be NULL */
} oriel_atomic_t;

/* It is complete at the target once it is complete here. */
oriel_status_t oriel_rdma_atomic(oriel_link_t *link, oriel_remote_t at,
                                 const oriel_atomic_t *atomic, oriel_request_t *request);

#endif
