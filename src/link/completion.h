/* Learning that what a link has started is complete. Calls need the lane's lock, and never wait. */
#ifndef ORIEL_LINK_COMPLETION_H
#define ORIEL_LINK_COMPLETION_H

#include "link/operation.h"

/* What a flush waits for. It is a snapshot, so that other threads cannot add to it. */
typedef struct oriel_goal {
    uint64_t applied;    /* batches */
    uint64_t operations; /* and operations */
} oriel_goal_t;

/* The lock that was requested has been granted. */
static inline oriel_goal_t oriel_goal_granted(const oriel_link_t *link)
{
    return (oriel_goal_t){.applied = link->gate};
}

/* No operation can touch the target's memory after a record that is appended then. */
static inline oriel_goal_t oriel_goal_ordered(const oriel_link_t *link)
{
    return (oriel_goal_t){.operations = link->unordered_operations > 0 ? link->tickets : 0};
}

/* The user's buffers are free and, if `remote`, the target has applied every batch. */
static inline oriel_goal_t oriel_goal_complete(const oriel_link_t *link, bool remote)
{
    return (oriel_goal_t){remote ? link->owed : 0, link->tickets};
}

/* After a failure no acknowledgement comes, but the user's buffers must still be free. */
static inline bool oriel_link_has_reached(const oriel_link_t *link, const oriel_goal_t *goal)
{
    return (link->applied >= goal->applied || link->closing ||
            oriel_port_is_revoked(oriel_link_port(link))) &&
           oriel_operations_have_finished(link, goal->operations);
}

/* Sends the open batch, and asks for an acknowledgement if the goal still needs one. */
void oriel_link_advance(oriel_link_t *link, const oriel_goal_t *goal);

/* Fails, once, if the target has refused an access. */
oriel_status_t oriel_link_report_refusal(oriel_link_t *link);

/* Marks the link as idle if it has nothing left to complete or to report. */
void oriel_link_check_idle(oriel_link_t *link);

/* The handler of ORIEL_AM_REPLY. */
void oriel_link_receive(oriel_lane_t *lane, oriel_reader_t *reader);

/* Ends what the links of revoked windows wait for in vain, and notes whom the others depend on. */
void oriel_links_review(oriel_lane_t *lane);

#endif
