/* The all-gathers of a group: through PMIx, through the host, or Oriel's own over UCX. */
#ifndef ORIEL_GROUP_ALLGATHER_H
#define ORIEL_GROUP_ALLGATHER_H

#include "group/group.h"

/* Over the host's all-gather if the group has one, else over UCX. A size of 0 is a barrier. */
oriel_status_t oriel_group_gather(oriel_group_t *group, const void *mine, size_t size, void *all);

/* These two are for Oriel's own data, and so may also go over PMIx. */
oriel_status_t oriel_group_gather_all(oriel_group_t *group, const void *mine, size_t size,
                                      void *all);

/* Each rank may want something else, and need not have room for the rest. */
oriel_status_t oriel_group_gather_some(oriel_group_t *group, const void *mine, size_t size,
                                       oriel_wanted_t wanted);

/*
 * Gathers each rank's own record of `size` bytes for oriel_group_record(), and lets the ranks
 * agree: if any brings a failure, all return that of the lowest such rank, with its cause.
 */
oriel_status_t oriel_group_exchange(oriel_group_t *group, oriel_status_t status, size_t size);

/* Brings a failure to a group's first exchange, for a rank that has no memory for the group. */
void oriel_group_decline(const oriel_bootstrap_t *bootstrap, int ranks, oriel_status_t status,
                         size_t size);

#endif
