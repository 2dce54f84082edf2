/* Makes the collective calls that a user makes on a group. */
#ifndef ORIEL_GROUP_COLLECTIVE_H
#define ORIEL_GROUP_COLLECTIVE_H

#include "group/allgather.h"
#include "group/reduce.h"

/* A call with a bad argument has no data, whatever its kind, and only passes on the cause. */
static inline oriel_status_t oriel_group_run(oriel_group_t *group, const oriel_collective_t *call)
{
    return call->signature.kind == ORIEL_ALLGATHER && call->status == ORIEL_OK
               ? oriel_group_gather(group, call->source, call->signature.count, call->result)
               : oriel_group_reduce(group, call);
}

#endif
