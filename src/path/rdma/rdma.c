#include "path/rdma/rdma.h"

#include "path/network.h"

/* A notification has to wait until RDMA is flushed, but can share a message with this much. */
#define NOTIFIED_MESSAGE_MAX (8 * ORIEL_KIB)

enum {
    /* Smaller data is copied or sent inline, so looking for its registration would be wasted. */
    ZERO_COPY_MIN = 256,
    /* A NIC hands shorter reads to the CPU along with their completion, so UCX emulates them. */
    DEVICE_GET_MIN = 256
};

static oriel_status_t open_rdma(oriel_target_t *target, bool *reaches_p)
{
    oriel_peer_t *peer = oriel_target_peer(target);
    int forced = oriel_target_forced_path(target);
    bool has_key = oriel_target_descriptor(target)->key_size > 0;
    bool is_empty = target->size == 0 && target->all->flavor != ORIEL_FLAVOR_DYNAMIC;
    bool wanted = forced == ORIEL_FORCE_RDMA
                      ? has_key || is_empty
                      : has_key && forced == ORIEL_FORCE_NOTHING && !oriel_peer_is_near(peer);
    if (!wanted || oriel_target_is_self(target)) {
        return ORIEL_OK;
    }
    oriel_endpoint_t *endpoint;
    oriel_status_t status = oriel_endpoint_open(oriel_net_lane(target->all->net), peer, &endpoint);
    target->has_nic = status == ORIEL_OK && oriel_endpoint_has_rdma(endpoint);
    /* UCX's emulation would have the target's CPU touch device memory. */
    *reaches_p = target->has_nic || (forced == ORIEL_FORCE_RDMA && !target->on_device);
    return status;
}

static int identify(const oriel_target_t *target)
{
    (void)target;
    return ORIEL_PATH_RDMA;
}

oriel_status_t oriel_rdma_prepare(const oriel_target_t *target, oriel_link_t *link,
                                  bool for_atomics, ucp_ep_h *ep_p, ucp_rkey_h *key_p)
{
    const oriel_targets_t *targets = target->all;
    const void *packed = targets->long_keys != NULL
                             ? targets->long_keys + (size_t)target->rank * targets->long_key_size
                             : oriel_target_descriptor(target)->key;
    oriel_status_t status = oriel_link_reserve_slot(link, for_atomics);
    return status == ORIEL_OK ? oriel_link_key(link, for_atomics, packed, ep_p, key_p) : status;
}

static oriel_way_t way_of(const oriel_access_t *access)
{
    return access->kind == ORIEL_ACCESS_PUT ? ORIEL_WAY_UCX_WRITE : ORIEL_WAY_UCX_READ;
}

static oriel_status_t put_or_get(oriel_target_t *target, oriel_link_t *link,
                                 const oriel_access_t *access, oriel_request_t *request)
{
    ucp_ep_h ep;
    ucp_rkey_h key;
    oriel_status_t status = oriel_rdma_prepare(target, link, false, &ep, &key);
    if (status != ORIEL_OK) {
        return status;
    }
    bool puts = access->kind == ORIEL_ACCESS_PUT;
    void *local =
        oriel_at(puts ? access->source.base : access->result.base, (ptrdiff_t)access->begin);
    size_t size = access->end - access->begin;
    uint64_t remote = oriel_rdma_address(target, access);

    ucp_request_param_t params;
    oriel_operation_begin_ucx(link, request, size, NULL, &params);
    if (size >= ZERO_COPY_MIN) {
        params.memh = oriel_registry_find(target->all->registry, local, size).handle;
        params.op_attr_mask |= params.memh != NULL ? UCP_OP_ATTR_FIELD_MEMH : 0;
    }
    oriel_link_add_access(link, way_of(access), oriel_access_range(access));
    if (puts) {
        oriel_link_count_write(link);
    }
    return oriel_operation_track_ucx(link,
                                     puts ? ucp_put_nbx(ep, local, size, remote, key, &params)
                                          : ucp_get_nbx(ep, local, size, remote, key, &params),
                                     &params);
}

static bool takes(const oriel_access_t *access)
{
    return !oriel_access_is_atomic(access) && oriel_access_is_contiguous(access) &&
           !(access->notified && access->end <= NOTIFIED_MESSAGE_MAX);
}

static oriel_status_t access_by_rdma(oriel_target_t *target, oriel_stack_t below,
                                     oriel_access_t *access)
{
    if (!takes(access)) {
        return oriel_stack_access(target, below, access);
    }
    access->path = ORIEL_PATH_RDMA;
    return oriel_target_send(target, access, way_of(access), put_or_get);
}

static bool try_short_row(oriel_target_t *target, oriel_stack_t below, const oriel_short_row_t *row)
{
    return row->kind != ORIEL_ACCESS_PUT && row->kind != ORIEL_ACCESS_GET &&
           oriel_stack_try_short_row(target, below, row);
}

static bool takes_device_buffer(const oriel_target_t *target, const oriel_access_t *access,
                                oriel_kind_t kind)
{
    bool puts = access->kind == ORIEL_ACCESS_PUT;
    return target->has_nic && takes(access) && !access->notified && kind != ORIEL_KIND_MIXED &&
           (puts || access->end >= DEVICE_GET_MIN) &&
           oriel_registry_nic_takes(target->all->registry, puts ? ORIEL_NIC_PUT : ORIEL_NIC_GET,
                                    puts ? access->source.base : access->result.base, access->end,
                                    kind);
}

static void end_flush(oriel_flush_t *flush, ucs_status_t status)
{
    if (status == UCS_OK) {
        oriel_link_confirm_writes(flush->link, flush->writes);
    } else {
        oriel_peer_fail(oriel_target_peer(flush->target), ucs_status_string(status));
    }
}

/* UCX orders nothing, so puts must be complete before an unlock or a signal is sent. */
static bool flush_start(oriel_flush_t *flush)
{
    flush->writes = oriel_link_writes_to_confirm(flush->link);
    ucp_ep_h ep;
    if (flush->writes == 0 || flush->level == ORIEL_FLUSH_GRANT ||
        flush->level == ORIEL_FLUSH_LOCAL || flush->level == ORIEL_FLUSH_CHECKED ||
        oriel_link_is_lost(flush->link) ||
        oriel_endpoint_handle(oriel_link_endpoint(flush->link), false, &ep) != ORIEL_OK) {
        return true;
    }
    ucs_status_ptr_t request = ucp_ep_flush_nbx(ep, &(ucp_request_param_t){0});
    if (UCS_PTR_IS_PTR(request)) {
        flush->ucx_request = request;
    } else {
        end_flush(flush, UCS_PTR_STATUS(request));
    }
    return !UCS_PTR_IS_PTR(request);
}

static bool flush_test(oriel_flush_t *flush)
{
    ucs_status_t status = ucp_request_check_status(flush->ucx_request);
    if (status != UCS_INPROGRESS) {
        end_flush(flush, status);
    } else if (!oriel_link_is_lost(flush->link) && !oriel_link_is_closing(flush->link)) {
        return false;
    }
    ucp_request_free(flush->ucx_request);
    return true;
}

const oriel_path_ops_t oriel_rdma_path = {
    .open = open_rdma,
    .identify = identify,
    .access = access_by_rdma,
    .try_short_row = try_short_row,
    .takes_device_buffer = takes_device_buffer,
    .flush_start = flush_start,
    .flush_test = flush_test,
};
