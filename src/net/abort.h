/*
 * Ends a job that no launcher ends. A rank tells the ranks whose distance is a power of two, in
 * each of its groups, and exits. Each of those does the same.
 */
#ifndef ORIEL_NET_ABORT_H
#define ORIEL_NET_ABORT_H

#include "net/lane.h"

/* Must not have a lane's lock. */
_Noreturn void oriel_net_abort(oriel_net_t *net, int exit_status);

/* The handler of ORIEL_AM_ABORT, whose topic is the exit status. */
void oriel_abort_receive(oriel_lane_t *lane, oriel_reader_t *reader);

#endif
