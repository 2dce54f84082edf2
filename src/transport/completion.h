/* Waiting for what a link or a port has started. Calls need the worker's lock. */
#ifndef ORIEL_TRANSPORT_COMPLETION_H
#define ORIEL_TRANSPORT_COMPLETION_H

#include "transport/link.h"

typedef enum oriel_completion {
    ORIEL_COMPLETE_HERE, /* the user's buffers are free */
    ORIEL_COMPLETE_THERE /* and the target has applied everything */
} oriel_completion_t;

/* What a flush waits for. It is a snapshot, so that other threads cannot add to it. */
typedef struct oriel_goal {
    uint64_t applied;
    uint64_t tickets;
    uint64_t rdma_writes;
} oriel_goal_t;

bool oriel_link_has_reached(const oriel_link_t *link, const oriel_goal_t *goal);

/* Starts whatever the goal still needs, without waiting. */
void oriel_link_advance(oriel_link_t *link, const oriel_goal_t *goal);

/* Marks the link as clean if it has nothing left to complete or to report. */
void oriel_link_clean_if_idle(oriel_link_t *link);

/*
 * Both wait only for what was started before the call, and report a refused access once. Even if
 * they fail, the buffers of those operations are free when they return.
 */
oriel_status_t oriel_link_complete(oriel_link_t *link, oriel_completion_t completion);
oriel_status_t oriel_port_complete(oriel_port_t *port, oriel_completion_t completion);

/* Like oriel_link_complete(), for a call that is no flush: a refusal is left for the next flush. */
oriel_status_t oriel_link_await(oriel_link_t *link, oriel_completion_t completion);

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
