#include "path/device/ipc.h"

#include "memory/cuda.h"
#include "path/rdma/rdma.h"

static oriel_status_t open_ipc(oriel_target_t *target, bool *reaches_p)
{
    oriel_peer_t *peer = oriel_target_peer(target);
    if (oriel_target_descriptor(target)->ipc == ORIEL_IPC_NEVER || oriel_target_is_self(target) ||
        !oriel_peer_is_near(peer) || oriel_target_forced_path(target) != ORIEL_FORCE_NOTHING ||
        !oriel_registry_has_ipc(target->all->registry)) {
        return ORIEL_OK;
    }
    oriel_endpoint_t *endpoint;
    oriel_status_t status = oriel_endpoint_open(oriel_net_lane(target->all->net), peer, &endpoint);
    *reaches_p = status == ORIEL_OK && oriel_endpoint_has_cuda_ipc(endpoint);
    return status;
}

static int identify(const oriel_target_t *target, oriel_work_t work)
{
    (void)target;
    return oriel_rdma_takes_work(work) ? ORIEL_PATH_RDMA : -1;
}

/* UCX tests a key for peer access from one device only, and would fail a copy from another. */
static bool is_first_device(oriel_targets_t *targets, int device)
{
    int first = 0;
    return atomic_compare_exchange_strong(&targets->ipc_device, &first, device + 1) ||
           first == device + 1;
}

static bool takes_device_buffer(const oriel_target_t *target, const oriel_access_t *access,
                                oriel_kind_t kind)
{
    if (kind != UCS_MEMORY_TYPE_CUDA || !oriel_rdma_takes(access, true)) {
        return false;
    }
    const oriel_hull_t buffer = oriel_rdma_hull(access);
    int device;
    return oriel_cuda_locate(kind, buffer.start, buffer.size, &device) &&
           !oriel_ucx_presumes_host(buffer.start) && is_first_device(target->all, device);
}

static oriel_status_t access_by_ipc(oriel_target_t *target, oriel_stack_t below,
                                    oriel_access_t *access)
{
    if (!access->has_device_buffer) {
        return oriel_stack_access(target, below, access);
    }
    /* UCX makes that test in the current context. Without one, the key never gets cuda_ipc. */
    oriel_cuda_visit_t visit =
        oriel_cuda_enter(UCS_MEMORY_TYPE_CUDA, oriel_rdma_hull(access).start);
    oriel_status_t status = oriel_rdma_path.access(target, below, access);
    oriel_cuda_leave(visit);
    return status;
}

static bool flush_start(oriel_flush_t *flush)
{
    return oriel_rdma_path.flush_start(flush);
}

static bool flush_test(oriel_flush_t *flush)
{
    return oriel_rdma_path.flush_test(flush);
}

const oriel_path_ops_t oriel_device_ipc_path = {
    .open = open_ipc,
    .identify = identify,
    .access = access_by_ipc,
    .takes_device_buffer = takes_device_buffer,
    .flush_start = flush_start,
    .flush_test = flush_test,
};
