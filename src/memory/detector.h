/* Finds out what kind of memory is at an address. Thread safe. */
#ifndef ORIEL_MEMORY_DETECTOR_H
#define ORIEL_MEMORY_DETECTOR_H

#include "memory/kind.h"

typedef struct oriel_detector {
    ucp_context_h ucp;
    bool asks_cuda;
    bool asks_ucx;
} oriel_detector_t;

void oriel_detector_init(oriel_detector_t *detector, ucp_context_h ucp, oriel_kind_set_t supported);

/* Whether memory that the program got by itself can be a device's. */
static inline bool oriel_detector_is_needed(const oriel_detector_t *detector)
{
    return detector->asks_cuda || detector->asks_ucx;
}

oriel_status_t oriel_detect(const oriel_detector_t *detector, const void *address,
                            oriel_kind_t *kind_p);

/* Whether UCX takes `address` for host memory without asking any driver. */
bool oriel_ucx_presumes_host(const void *address);

#endif
