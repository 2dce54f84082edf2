/*
 * The funnel adds up one record from each context that has one, as the contexts close.
 *
 * Hosted contexts have no group of the whole job, and some ranks may have no funnel. So the members
 * of a new group show each other a mark. If the group leads any of them to a lower rank of the job
 * than it has met before, they all keep it, and later pass their sums along a binomial tree in it.
 */
#ifndef ORIEL_GROUP_FUNNEL_H
#define ORIEL_GROUP_FUNNEL_H

#include "group/group.h"

/* All zero for a context without a funnel. */
typedef struct oriel_funnel_mark {
    uint32_t own;    /* grows with the rank in the job */
    uint32_t lowest; /* of all that it has shared a group with */
} oriel_funnel_mark_t;

typedef struct oriel_funnel {
    pthread_mutex_t mutex;
    oriel_funnel_mark_t mark;
    oriel_list_t groups; /* in the order in which all members go through them */
} oriel_funnel_t;

/* Unless it is `used`, it has no mark, and keeps no group. */
void oriel_funnel_init(oriel_funnel_t *funnel, const oriel_net_t *net, bool used);
void oriel_funnel_clear(oriel_funnel_t *funnel);

/* `funnel` may be NULL. */
oriel_funnel_mark_t oriel_funnel_mark(oriel_funnel_t *funnel);

/* Finds this rank's place in a new group's tree. The members' marks lie `stride` bytes apart. */
void oriel_funnel_plan(oriel_group_t *group, const oriel_funnel_mark_t *marks, size_t stride);

/* Keeps the group, which has now been made, if the plan needs it. */
void oriel_funnel_keep(oriel_funnel_t *funnel, oriel_group_t *group);

typedef struct oriel_funnel_records {
    void *sum;   /* at first, this rank's own record */
    void *spare; /* room for another */
    size_t size;
    void (*add)(void *sum, void *record); /* a record of zeros must add nothing */
} oriel_funnel_records_t;

/*
 * Passes the sums on, and leaves zeros where another rank has taken one. A rank keeps its sum if it
 * is the lowest, or if the next has failed or does not close within some seconds.
 */
void oriel_funnel_pour(oriel_funnel_t *funnel, const oriel_funnel_records_t *records);

#endif
