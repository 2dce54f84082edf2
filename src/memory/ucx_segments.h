/*
 * UCX makes two System V segments for a worker's queues, and no setting changes their mode of 0660.
 * Anyone in the owner's group could read and forge messages there, so Oriel changes it to 0600.
 */
#ifndef ORIEL_MEMORY_UCX_SEGMENTS_H
#define ORIEL_MEMORY_UCX_SEGMENTS_H

#include <ucp/api/ucp.h>

/* ucp_worker_create(), with the worker's segments then closed to other users. */
ucs_status_t oriel_ucx_worker_create(ucp_context_h ucp, const ucp_worker_params_t *params,
                                     ucp_worker_h *worker_p);

#endif
