/* Oriel's own all-gather, as a payload of the relay. Only the roots ever hold all records. */
#ifndef ORIEL_GROUP_RECORDS_H
#define ORIEL_GROUP_RECORDS_H

#include "group/group.h"

/* With a size of 0 it is a barrier. */
oriel_status_t oriel_group_relay_records(oriel_group_t *group, const void *mine, size_t size,
                                         oriel_wanted_t wanted);

#endif
