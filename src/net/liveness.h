/*
 * The liveness check finds the failures that nobody reports: a process on this node that has ended
 * and, with the setting peer_timeout, a peer that is expected but has stayed silent.
 */
#ifndef ORIEL_NET_LIVENESS_H
#define ORIEL_NET_LIVENESS_H

#include "net/lane.h"

/* The time between two checks. */
uint64_t oriel_liveness_period(const oriel_net_t *net);

/* Makes a check if one is due. Needs the lane's lock. */
void oriel_liveness_check(oriel_lane_t *lane);

/* For calls that may be far apart: checks all lanes, unless threads do. Must not have a lock. */
void oriel_liveness_catch_up(const oriel_net_t *net);

#endif
