/*
 * A schedule lists the messages that a rank sends and awaits in a collective call. Data is gathered
 * up a tree on each node, exchanged among the roots of those trees, and spread down again. So only
 * leaders use the network. A group on one node has a few trees there, which saves a step.
 *
 * All calls follow the one schedule whatever their arguments, so ranks that disagree still meet.
 */
#ifndef ORIEL_GROUP_SCHEDULE_H
#define ORIEL_GROUP_SCHEDULE_H

#include "group/nodes.h"

#include <stdbool.h>

/* Ranks that adjoin when the group is laid out node by node. */
typedef struct oriel_rank_span {
    int first;
    int count;
} oriel_rank_span_t;

typedef enum oriel_step_kind {
    ORIEL_STEP_GIVE,   /* send all that this rank has gathered so far */
    ORIEL_STEP_MERGE,  /* merge the data of another part, or what this rank had before the round */
    ORIEL_STEP_ANSWER, /* send the result to a child */
    ORIEL_STEP_HEAR    /* receive the result from the parent */
} oriel_step_kind_t;

typedef struct oriel_step {
    oriel_step_kind_t kind;
    int rank; /* the other side; this rank where its own data has its turn in a round */
    oriel_rank_span_t part; /* whose data is given or merged */
    int child;              /* the number of the child that is merged or answered, or -1 */
    bool restarts; /* the round's first part is another's, so this rank's own comes later */
} oriel_step_t;

/* All zero may be destroyed too. */
typedef struct oriel_schedule {
    oriel_step_t *steps;
    int step_count;
    int *receivers; /* the ranks that wait for this one; some may repeat */
    int receiver_count;
    int child_count;
    oriel_rank_span_t own;      /* this rank alone */
    oriel_rank_span_t gathered; /* all whose data it gets to see; at a root, the whole group */
    bool is_root;
} oriel_schedule_t;

static inline bool oriel_step_sends(const oriel_step_t *step)
{
    return step->kind == ORIEL_STEP_GIVE || step->kind == ORIEL_STEP_ANSWER;
}

/* A rank that is no root numbers the ranks from the start of its node. */
oriel_status_t oriel_schedule_make(oriel_schedule_t *schedule, const oriel_nodes_t *nodes);
void oriel_schedule_destroy(oriel_schedule_t *schedule);

#endif
