/* The thread that keeps a lane going while the application computes. */
#ifndef ORIEL_NET_PROGRESS_THREAD_H
#define ORIEL_NET_PROGRESS_THREAD_H

#include "net/lane.h"

oriel_status_t oriel_progress_thread_start(oriel_lane_t *lane);

/* Harmless if the thread does not run. Must not have the lock. */
void oriel_progress_thread_stop(oriel_lane_t *lane);

#endif
