#include "memory/gpudirect.h"

#include "memory/cuda.h"
#include "memory/detector.h"
#include "memory/domain.h"

#include <string.h>

static unsigned sound_uses(bool new_protocols)
{
    /* The old protocols, the default before 1.16, take every local buffer for the host's. */
    if (!new_protocols) {
        return ORIEL_NIC_EXPOSE;
    }
    if (oriel_ucx_is_at_least(19)) {
        return ORIEL_NIC_EXPOSE | ORIEL_NIC_PUT | ORIEL_NIC_GET;
    }
    /*
     * Under error handling the new ones emulate gets. Both ends then copy on whichever thread
     * polls, and UCX aborts if that has no CUDA context.
     */
    return oriel_ucx_is_at_least(16) ? ORIEL_NIC_PUT : 0;
}

void oriel_gpudirect_init(oriel_gpudirect_t *gpudirect, const oriel_transports_t *transports,
                          oriel_kind_set_t supported)
{
    uint64_t nics = oriel_transports_find(transports, ORIEL_CAN_RDMA, 0);
    *gpudirect = (oriel_gpudirect_t){0};
    if (oriel_kinds_have_device(supported) && nics != 0) {
        *gpudirect =
            (oriel_gpudirect_t){.nics = nics, .uses = sound_uses(transports->new_protocols)};
    }
    /*
     * The old protocols never put or get by cuda_ipc. The new ones do, but emulate without a word
     * where the GPUs have no peer access, which before 1.19 aborts on a thread with no context.
     */
    if (oriel_transports_use_new_protocols(transports) && oriel_ucx_is_at_least(19)) {
        gpudirect->ipc = oriel_transports_find(transports, ORIEL_CAN_CUDA_IPC, 0);
    }
}

/* UCX has no call that lists the domains, but in every release a packed key starts with them. */
uint64_t oriel_region_domains(const oriel_region_t *region)
{
    uint64_t domains = 0;
    if (region->key_size >= sizeof(domains)) {
        memcpy(&domains, region->key, sizeof(domains));
    }
    return domains;
}

/* With a cache that has missed the memory, UCX copies short puts by CPU, whatever it is told. */
static bool ucx_can(const oriel_gpudirect_t *gpudirect, oriel_nic_use_t use, const void *address)
{
    return (gpudirect->uses & use) != 0 && !oriel_ucx_presumes_host(address);
}

/* UCX skips a NIC that cannot reach the device, and an endpoint may use any of them. */
static bool all_nics_reach(const oriel_gpudirect_t *gpudirect, uint64_t domains)
{
    return (domains & gpudirect->nics) == gpudirect->nics;
}

bool oriel_gpudirect_allows(const oriel_gpudirect_t *gpudirect, oriel_nic_use_t use,
                            const void *address, uint64_t domains)
{
    return ucx_can(gpudirect, use, address) && all_nics_reach(gpudirect, domains);
}

/* The trial is not wasted, since UCX's cache keeps the registration for the operation. */
bool oriel_gpudirect_try(const oriel_gpudirect_t *gpudirect, ucp_context_h ucp, oriel_nic_use_t use,
                         void *address, size_t size, oriel_kind_t kind)
{
    if (!ucx_can(gpudirect, use, address)) {
        return false;
    }
    oriel_region_t region;
    oriel_cuda_visit_t visit = oriel_cuda_enter(kind, address);
    bool reached =
        oriel_region_map(&region, ucp, address, size, (oriel_mapping_t){0}) == ORIEL_OK &&
        oriel_kind_is_device(region.kind) &&
        all_nics_reach(gpudirect, oriel_region_domains(&region));
    oriel_region_release(&region);
    oriel_cuda_leave(visit);
    return reached;
}

bool oriel_gpudirect_ipc_reaches(const oriel_gpudirect_t *gpudirect, const oriel_region_t *region,
                                 const void *address)
{
    return region->kind == UCS_MEMORY_TYPE_CUDA &&
           (oriel_region_domains(region) & gpudirect->ipc) != 0 &&
           !oriel_ucx_presumes_host(address);
}
