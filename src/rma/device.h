/* Accesses that involve device memory. The CPU never touches it, so they are staged. */
#ifndef ORIEL_RMA_DEVICE_H
#define ORIEL_RMA_DEVICE_H

#include "rma/access.h"
#include "rma/task.h"

/* Like oriel_access_route(), for an origin whose buffers may be in device memory. */
oriel_status_t oriel_device_route(oriel_window_t *window, oriel_access_t *access,
                                  oriel_request_t **request_p);

/*
 * Applies a task to runs in memory of a device `kind`, or mixed; its stripes, if any, are held.
 * Fetched bytes go to `*fetched_p`, which the caller frees. Not in a UCX callback.
 */
oriel_status_t oriel_device_apply(oriel_window_t *window, const oriel_task_t *task, char *base,
                                  oriel_kind_t kind, void **fetched_p);

#endif
