/* When device memory may be left to a NIC or cuda_ipc. Otherwise UCX would mishandle it. */
#ifndef ORIEL_MEMORY_GPUDIRECT_H
#define ORIEL_MEMORY_GPUDIRECT_H

#include "memory/region.h"
#include "memory/transports.h"

typedef enum oriel_nic_use {
    ORIEL_NIC_EXPOSE = 1 << 0, /* as a window */
    ORIEL_NIC_PUT = 1 << 1,    /* as the source of a put */
    ORIEL_NIC_GET = 1 << 2     /* as the result of a get */
} oriel_nic_use_t;

typedef struct oriel_gpudirect {
    uint64_t nics; /* a bit for the memory domain of each */
    unsigned uses; /* the uses that this release of UCX gets right */
    uint64_t ipc;  /* the bit of cuda_ipc's domain, if this release gets that right */
} oriel_gpudirect_t;

void oriel_gpudirect_init(oriel_gpudirect_t *gpudirect, const oriel_transports_t *transports,
                          oriel_kind_set_t supported);

/* A bit for each memory domain that has registered the region. */
uint64_t oriel_region_domains(const oriel_region_t *region);

/* Whether the device memory at `address`, registered with `domains`, may have that use. */
bool oriel_gpudirect_allows(const oriel_gpudirect_t *gpudirect, oriel_nic_use_t use,
                            const void *address, uint64_t domains);

/* The same for memory of `kind` that UCX would have to register by itself. */
bool oriel_gpudirect_try(const oriel_gpudirect_t *gpudirect, ucp_context_h ucp, oriel_nic_use_t use,
                         void *address, size_t size, oriel_kind_t kind);

static inline bool oriel_gpudirect_has_ipc(const oriel_gpudirect_t *gpudirect)
{
    return gpudirect->ipc != 0;
}

/* Whether the memory at `address` in the region may be a window for cuda_ipc. */
bool oriel_gpudirect_ipc_reaches(const oriel_gpudirect_t *gpudirect, const oriel_region_t *region,
                                 const void *address);

#endif
