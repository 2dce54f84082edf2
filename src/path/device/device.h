/*
 * The wrapper for a window whose buffers may be in device memory, which the CPU must never touch.
 * Unless a path below takes such a buffer as it is, the access is staged through host memory.
 */
#ifndef ORIEL_PATH_DEVICE_DEVICE_H
#define ORIEL_PATH_DEVICE_DEVICE_H

#include "path/path.h"

extern const oriel_path_ops_t oriel_device_wrapper;

/* Whether the CPU can reach all buffers of the access. */
bool oriel_has_only_host_buffers(const oriel_target_t *target, const oriel_access_t *access);

#endif
