/*
 * Takes an access whose buffers are on a device through host memory, one chunk at a time. The call
 * waits for the device but not for the target: a chunk that is still on its way is an operation of
 * the link, which ends when the chunk's result has been copied to the device.
 */
#ifndef ORIEL_PATH_DEVICE_STAGE_H
#define ORIEL_PATH_DEVICE_STAGE_H

#include "path/device/side.h"
#include "path/path.h"

oriel_status_t oriel_device_stage(oriel_target_t *target, oriel_stack_t below,
                                  const oriel_sides_t *sides, oriel_access_t *access);

/* Frees the chunks that a failure or a close has left to UCX, when the window's memory goes. */
void oriel_device_free_chunks(oriel_targets_t *targets);

#endif
