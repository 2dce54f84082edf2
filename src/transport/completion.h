/* Waiting for what a link or a port has started. Calls need the worker's lock. */
#ifndef ORIEL_TRANSPORT_COMPLETION_H
#define ORIEL_TRANSPORT_COMPLETION_H

#include "transport/link.h"

typedef enum oriel_completion {
    ORIEL_COMPLETE_HERE, /* the user's buffers are free */
    ORIEL_COMPLETE_THERE /* and the target has applied everything */
} oriel_completion_t;

/*
 * Both wait only for what was started before the call, and report a refused access once. Even if
 * they fail, the buffers of those operations are free when they return.
 */
oriel_status_t oriel_link_complete(oriel_link_t *link, oriel_completion_t completion);
oriel_status_t oriel_port_complete(oriel_port_t *port, oriel_completion_t completion);

/* For a link of a poisoned port: waits until UCX has let go of its buffers, and says who failed. */
oriel_status_t oriel_link_fail(oriel_link_t *link);

/* Waits until UCX has finished what it was moving to or from the ranks that are not cut off. */
void oriel_port_drain(oriel_port_t *port);

/* Whether something may still touch the target's memory after a record appended now. */
static inline bool oriel_link_has_unordered(const oriel_link_t *link)
{
    return link->unordered_operations > 0 || link->rdma_writes > link->rdma_flushed;
}

#endif
