#include "memory/detector.h"

#include "memory/cuda.h"
#include "memory/region.h"

#include <ucs/memory/memtype_cache.h>

void oriel_detector_init(oriel_detector_t *detector, ucp_context_h ucp, oriel_kind_set_t supported)
{
    /* A NIC's own memory comes only from UCX, so it is registered, and is no reason to look. */
    oriel_kind_set_t kinds = supported & ~oriel_kind_named(supported, "rdma");
    oriel_kind_set_t cuda = oriel_cuda_kinds(kinds);
    *detector = (oriel_detector_t){ucp, cuda != 0, oriel_kinds_have_device(kinds & ~cuda)};
}

bool oriel_ucx_presumes_host(const void *address)
{
    ucs_memory_info_t room[2]; /* it has grown, and the running UCX may be newer than its headers */
    return ucs_memtype_cache_lookup(address, 1, room) == UCS_ERR_NO_ELEM;
}

oriel_status_t oriel_detect(const oriel_detector_t *detector, const void *address,
                            oriel_kind_t *kind_p)
{
    *kind_p = UCS_MEMORY_TYPE_HOST;
    oriel_status_t status = detector->asks_cuda ? oriel_cuda_detect(address, kind_p) : ORIEL_OK;
    /* UCX tells a kind only by registering the memory, which its cache spares most host buffers. */
    if (status == ORIEL_OK && !oriel_kind_is_device(*kind_p) && detector->asks_ucx &&
        !oriel_ucx_presumes_host(address)) {
        return oriel_region_detect(detector->ucp, address, kind_p);
    }
    return status;
}
