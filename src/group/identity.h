/* Who a group's members are, for messages. oriel_text_add_identity() writes one as text. */
#ifndef ORIEL_GROUP_IDENTITY_H
#define ORIEL_GROUP_IDENTITY_H

#include "group/group.h"

/* For a group that has been made. It is local, takes no lock, and does not count as a use. */
static inline oriel_identity_t oriel_group_identity(const oriel_group_t *group, int rank)
{
    return oriel_port_identity(&group->port, rank);
}

#endif
