/* Makes a group from ranks that do not know each other yet. */
#ifndef ORIEL_GROUP_BOOTSTRAP_H
#define ORIEL_GROUP_BOOTSTRAP_H

#include "group/group.h"

/*
 * Introduces the ranks to each other over `bootstrap`. Collective. A rank that has failed already
 * still takes part, with that `status` and no net, so that the others do not wait for it.
 */
oriel_status_t oriel_group_bootstrap(oriel_net_t *net, oriel_status_t status, int rank, int size,
                                     oriel_bootstrap_t bootstrap, oriel_group_t **group_p);

#endif
