/*
 * Completing what has been started on targets, whatever their paths and the epoch. A flush frees
 * the user's buffers even if it fails. Calls must not have a lane's lock unless they say so.
 */
#ifndef ORIEL_PATH_FLUSH_H
#define ORIEL_PATH_FLUSH_H

#include "path/target.h"

/* A signal travels behind its link's batches, and can pass only RDMA or a large get. */
static inline bool oriel_flush_is_void(const oriel_targets_t *targets, oriel_flush_level_t level)
{
    return level == ORIEL_FLUSH_BEFORE_SIGNAL && oriel_channels_are_ordered(&targets->channels);
}

oriel_status_t oriel_target_flush_busy(oriel_target_t *target, oriel_flush_level_t level);

static inline oriel_status_t oriel_target_flush(oriel_target_t *target, oriel_flush_level_t level)
{
    return oriel_target_is_busy(target) && !oriel_flush_is_void(target->all, level)
               ? oriel_target_flush_busy(target, level)
               : oriel_port_check(oriel_target_port(target));
}

oriel_status_t oriel_targets_flush_busy(oriel_targets_t *targets, oriel_flush_level_t level);

/* Starts the flush of every target, and then waits for all, so that their round trips overlap. */
static inline oriel_status_t oriel_targets_flush(oriel_targets_t *targets,
                                                 oriel_flush_level_t level)
{
    return oriel_channels_are_busy(&targets->channels) && !oriel_flush_is_void(targets, level)
               ? oriel_targets_flush_busy(targets, level)
               : oriel_port_check(oriel_targets_port(targets));
}

/* Waits for the atomics that no flush does, such as unlocks. A failure ends only its rank's. */
void oriel_targets_quiesce(oriel_targets_t *targets);

/* The `flush_start` of a path whose unlock could overtake everything that is on the link. */
bool oriel_flush_wholly_before_unlock(oriel_flush_t *flush);

/* Gives a request for a remote flush, or NULL if there is nothing to wait for. */
oriel_status_t oriel_target_request_flush(oriel_target_t *target, oriel_request_t **request_p);

/* For a path that has entered the link. A refused access is left for the next flush to report. */
oriel_status_t oriel_target_await(oriel_target_t *target, oriel_flush_level_t level);

#endif
