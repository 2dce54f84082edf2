/*
 * The shared memory that UCX makes for a worker's own queues. A POSIX segment has a name in
 * /dev/shm for the milliseconds in which UCX fills it, and stays if the process is killed then. A
 * System V segment is marked for removal two system calls after it is made, but is open to the
 * owner's group. So Oriel uses those, and closes them.
 */
#ifndef ORIEL_MEMORY_UCX_SEGMENTS_H
#define ORIEL_MEMORY_UCX_SEGMENTS_H

#include <ucp/api/ucp.h>

/* Turns the POSIX transport off, unless the user has listed transports or turned System V off. */
void oriel_ucx_segments_prefer_sysv(ucp_config_t *config);

/* ucp_worker_create(), with the worker's segments then closed to other users. */
ucs_status_t oriel_ucx_worker_create(ucp_context_h ucp, const ucp_worker_params_t *params,
                                     ucp_worker_h *worker_p);

#endif
