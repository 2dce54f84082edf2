/* The two barriers in which the ranks of a job close their contexts. */
#ifndef ORIEL_GROUP_SHUTDOWN_H
#define ORIEL_GROUP_SHUTDOWN_H

#include "group/group.h"

/*
 * Waits until every rank of the world that has not failed is closing too, and serves meanwhile.
 * Returns whether PMIx's fences still work.
 */
bool oriel_shutdown_await_all(oriel_group_t *world);

/* Follows the disconnection, since the other ranks need this one's help with theirs. */
void oriel_shutdown_linger(oriel_group_t *world);

#endif
