/* A window's barrier. It meets on each node, runs among the nodes' leaders, and releases each node.
 */
#ifndef ORIEL_EPOCH_BARRIER_H
#define ORIEL_EPOCH_BARRIER_H

#include "epoch/epoch.h"

/* When it returns, no other rank will touch this one's control block on account of it. */
oriel_status_t oriel_epoch_barrier(oriel_window_t *window);

#endif
