/*
 * All-reduce, as a payload of the relay. A broadcast is the all-reduce to which only the root
 * brings anything.
 */
#ifndef ORIEL_GROUP_REDUCE_H
#define ORIEL_GROUP_REDUCE_H

#include "group/group.h"

oriel_status_t oriel_group_reduce(oriel_group_t *group, const oriel_collective_t *call);

#endif
