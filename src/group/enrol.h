/* Gathers a record from each member of a group into a roster. */
#ifndef ORIEL_GROUP_ENROL_H
#define ORIEL_GROUP_ENROL_H

#include "group/group.h"

/*
 * Collective. In a large group the ranks of a node get one roster between them. If any rank brings
 * a failure as its `status`, all fail as in oriel_group_exchange(); `mine` may then be NULL.
 */
oriel_status_t oriel_group_enrol(oriel_group_t *group, oriel_status_t status, const void *mine,
                                 size_t size, bool indexed, oriel_roster_t **roster_p);

#endif
