/*
 * Oriel's own all-gather. Each rank gives its record to its node's leader, the leaders exchange
 * those of their nodes, and each leader answers its ranks. So only leaders use the network.
 */
#ifndef ORIEL_GROUP_RELAY_H
#define ORIEL_GROUP_RELAY_H

#include "group/group.h"

/* With a size of 0 it is a barrier. A rank that fails may leave the others waiting. */
oriel_status_t oriel_group_relay(oriel_group_t *group, const void *mine, size_t size,
                                 oriel_wanted_t wanted);

#endif
