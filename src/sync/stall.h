/* A wait that has lasted too long says what it waits for, and from whom. */
#ifndef ORIEL_SYNC_STALL_H
#define ORIEL_SYNC_STALL_H

#include "transport/inquiry.h"

/* Writes the report as one line. Must not have the worker's lock; it may take a second. */
void oriel_stall_report(const oriel_wait_t *wait);

/* What this rank answers when another asks about a window. */
oriel_standing_t oriel_stall_describe_port(oriel_port_t *port);

#endif
