/* A wait that has lasted too long says what it waits for, and from whom. */
#ifndef ORIEL_EPOCH_STALL_H
#define ORIEL_EPOCH_STALL_H

#include "net/net.h"

/* Writes the report as one line. Must not have a lane's lock. It may take a second. */
void oriel_stall_report(oriel_net_t *net, const oriel_stall_t *stall);

#endif
