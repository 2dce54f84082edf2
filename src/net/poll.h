/* Polling lanes. Each call returns the number of events. */
#ifndef ORIEL_NET_POLL_H
#define ORIEL_NET_POLL_H

#include "net/lane.h"

/* Sends open batches, handles what has arrived, and runs the lane's tasks. Needs its lock. */
unsigned oriel_lane_serve(oriel_lane_t *lane);

/* The same, but it leaves the open batches alone. */
unsigned oriel_lane_answer(oriel_lane_t *lane);

/*
 * Whether so many batches are open that they should go on filling. At the first call since the lane
 * was served, they count as having been open for `unseen`.
 */
bool oriel_lane_is_gathering(oriel_lane_t *lane, uint64_t now, uint64_t unseen);

/* The same from the application, which keeps the progress thread out of the way. */
unsigned oriel_lane_poll(oriel_lane_t *lane);

/*
 * A quick look for a rank that is busy issuing operations, while near ranks may be sending it
 * theirs. It mostly looks only at the mailboxes, and leaves the rest to the progress thread.
 */
void oriel_lane_attend(oriel_lane_t *lane);

/* The calls below must not have the lock of a lane that they poll. */

/* The same, unless another thread has the lane or the progress thread has taken over. */
void oriel_lane_try_attend(oriel_lane_t *lane);

/* Polls unless another thread has the lane. It runs no callback. */
unsigned oriel_lane_try_poll(oriel_lane_t *lane);

/* The same, but it also leaves the lane alone while a thread waits on it. */
unsigned oriel_lane_tend(oriel_lane_t *lane);

/* Polls `lane` and tends all others, and runs the callbacks that are due. */
unsigned oriel_lanes_progress(oriel_lane_t *lane);

/* Tends all lanes but `own`, and runs the callbacks that are due on any. */
unsigned oriel_lanes_tend(oriel_lane_t *own);

#endif
