#include "memory/detector.h"

#include "base/bytes.h"
#include "base/error.h"
#include "memory/cuda.h"
#include "memory/region.h"

#include <fcntl.h>
#include <ucs/memory/memtype_cache.h>
#include <unistd.h>

void oriel_detector_init(oriel_detector_t *detector, ucp_context_h ucp, oriel_kind_set_t supported)
{
    /* Only UCX allocates a NIC's own memory, so it is registered and needs no detection. */
    oriel_kind_set_t kinds = supported & ~oriel_kind_named(supported, "rdma");
    oriel_kind_set_t cuda = oriel_cuda_kinds(kinds);
    *detector = (oriel_detector_t){ucp, cuda != 0, oriel_kinds_have_device(kinds & ~cuda)};
}

bool oriel_ucx_presumes_host(const void *address)
{
    /* The struct has grown over releases, and the running UCX may be newer than its headers. */
    ucs_memory_info_t room[2];
    return ucs_memtype_cache_lookup(address, 1, room) == UCS_ERR_NO_ELEM;
}

/* The kernel reads the byte for us, and returns an error where a load would fault. */
static bool cpu_can_read(const void *address)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return false;
    }
    bool readable = write(ends[1], address, 1) == 1;
    close(ends[0]);
    close(ends[1]);
    return readable;
}

static oriel_status_t ask_ucx(ucp_context_h ucp, const void *address, oriel_kind_t *kind_p)
{
    oriel_region_t region;
    oriel_status_t status = oriel_region_map(&region, ucp, oriel_at(address, 0), 1,
                                             (oriel_mapping_t){.nonblocking = true});
    *kind_p = status == ORIEL_OK ? region.kind : UCS_MEMORY_TYPE_HOST;
    oriel_region_release(&region);
    /* Not all host memory can be mapped: a NIC refuses what is read-only. */
    if (status == ORIEL_OK || cpu_can_read(address)) {
        return ORIEL_OK;
    }
    return oriel_fail(status, "cannot tell what kind of memory is at %p: %s", address,
                      oriel_last_error());
}

oriel_status_t oriel_detect(const oriel_detector_t *detector, const void *address,
                            oriel_kind_t *kind_p)
{
    *kind_p = UCS_MEMORY_TYPE_HOST;
    oriel_status_t status = detector->asks_cuda ? oriel_cuda_detect(address, kind_p) : ORIEL_OK;
    /* UCX tells a kind only by registering the memory, so its cache is asked first. */
    if (status == ORIEL_OK && !oriel_kind_is_device(*kind_p) && detector->asks_ucx &&
        !oriel_ucx_presumes_host(address)) {
        return ask_ucx(detector->ucp, address, kind_p);
    }
    return status;
}
