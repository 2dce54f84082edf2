/* The UCP context, in which memory is registered and workers are made. */
#ifndef ORIEL_MEMORY_DOMAIN_H
#define ORIEL_MEMORY_DOMAIN_H

#include "base/error.h"
#include "memory/transports.h"

#include <stdbool.h>
#include <ucp/api/ucp.h>

/* The most bytes that the tuned TCP transport moves as one message. */
#define ORIEL_TCP_SEGMENT (264 * (size_t)1024)

/* Whether the UCX that runs, which may be newer than its headers, is 1.`wanted_minor` or later. */
bool oriel_ucx_is_at_least(unsigned wanted_minor);

/* Reads UCX_`name`, which is empty if this UCX lacks it. False if it cannot be read whole. */
bool oriel_ucx_setting(ucp_config_t *config, const char *name, char *value, size_t size);

/* Turns the POSIX transport off, unless the user has listed transports or turned System V off. */
void oriel_ucx_prefer_sysv(ucp_config_t *config);

/* What UCX is told to expect. Either is 0 if it is not known. */
typedef struct oriel_job_shape {
    size_t ranks;
    size_t ranks_per_node;
} oriel_job_shape_t;

oriel_status_t oriel_domain_open(oriel_job_shape_t shape, oriel_transports_t *transports,
                                 ucp_context_h *ucp_p);

/* Turns a UCX status into ours. `action` completes "UCX could not ...". */
static inline oriel_status_t oriel_ucx_check(ucs_status_t status, const char *action)
{
    if (status == UCS_OK) {
        return ORIEL_OK;
    }
    return oriel_fail(status == UCS_ERR_NO_MEMORY ? ORIEL_ERR_NO_MEMORY : ORIEL_ERR_TRANSPORT,
                      "UCX could not %s: %s", action, ucs_status_string(status));
}

#endif
