#include "path/rdma/rdma.h"

#include "link/transfer.h"
#include "path/network.h"

/* The driver's copies are slow, so with device memory less data goes along with a notification. */
#define DEVICE_WITH_SIGNAL_MAX (8 * ORIEL_KIB)

enum {
    /* Smaller data is copied or sent inline, so looking for its registration would be wasted. */
    ZERO_COPY_MIN = 256,
    /* A NIC hands shorter reads to the CPU along with their completion, so UCX emulates them. */
    DEVICE_GET_MIN = 256,
    /* Shorter rows are packed into messages, as a call for each would cost more than the copies. */
    ROW_MIN = 1024
};

static oriel_status_t open_rdma(oriel_target_t *target, bool *reaches_p)
{
    oriel_peer_t *peer = oriel_target_peer(target);
    int forced = oriel_target_forced_path(target);
    bool has_key = oriel_target_descriptor(target)->key_sizes[ORIEL_PART_MEMORY] > 0 &&
                   oriel_target_descriptor(target)->ipc != ORIEL_IPC_ONLY;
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

static int identify(const oriel_target_t *target, oriel_work_t work)
{
    (void)target;
    return oriel_rdma_takes_work(work) ? ORIEL_PATH_RDMA : -1;
}

const void *oriel_rdma_key(const oriel_target_t *target)
{
    return oriel_descriptor_key(oriel_target_descriptor(target), ORIEL_PART_MEMORY).bytes;
}

static const oriel_buffer_t *buffer_of(const oriel_access_t *access)
{
    return access->kind == ORIEL_ACCESS_PUT ? &access->source : &access->result;
}

void oriel_rdma_cut_row(const oriel_target_t *target, const oriel_access_t *access, size_t position,
                        oriel_transfer_t *row)
{
    const oriel_buffer_t *buffer = buffer_of(access);
    row->kind = access->kind == ORIEL_ACCESS_PUT ? ORIEL_TRANSFER_PUT : ORIEL_TRANSFER_GET;
    row->size = access->end - position;
    row->local = oriel_at(buffer->base, oriel_stream_row(buffer->type, position, &row->size));
    row->remote = oriel_rdma_address(target, access) +
                  (uint64_t)oriel_stream_row(access->layout, position, &row->size);
    row->memh = row->size >= ZERO_COPY_MIN
                    ? oriel_registry_find(target->all->registry, row->local, row->size).handle
                    : NULL;
}

static oriel_status_t put_or_get(oriel_target_t *target, oriel_link_t *link,
                                 const oriel_access_t *access, oriel_request_t *request)
{
    oriel_transfer_t row = {0};
    oriel_status_t status = oriel_transfer_aim(&row, link, ORIEL_KEY_DATA, oriel_rdma_key(target));
    for (size_t at = access->begin; status == ORIEL_OK && at < access->end; at += row.size) {
        oriel_rdma_cut_row(target, access, at, &row);
        status = oriel_transfer_start(link, &row, request);
    }
    oriel_link_add_access(link, oriel_rdma_way(access), oriel_access_range(access));
    return status;
}

/* Whether the rows of a stream are long enough on average, but for a last one that is cut short. */
static bool has_long_rows(const oriel_datatype_t *type, size_t size)
{
    size_t rows_max = (size + ROW_MIN - 1) / ROW_MIN;
    return oriel_stream_rows(type, size, rows_max) <= rows_max;
}

bool oriel_rdma_takes(const oriel_access_t *access, bool on_device)
{
    bool goes_with_signal = oriel_access_goes_with_signal(access) &&
                            (!on_device || access->end <= DEVICE_WITH_SIGNAL_MAX);
    return !oriel_access_is_atomic(access) && !access->only_checks && !goes_with_signal &&
           has_long_rows(access->layout, access->end) &&
           has_long_rows(buffer_of(access)->type, access->end);
}

static oriel_status_t access_by_rdma(oriel_target_t *target, oriel_stack_t below,
                                     oriel_access_t *access)
{
    if (!oriel_rdma_takes(access, access->has_device_buffer || target->on_device)) {
        return oriel_stack_access(target, below, access);
    }
    access->path = ORIEL_PATH_RDMA;
    return oriel_target_send(target, access, oriel_rdma_way(access), put_or_get);
}

static bool try_short_row(oriel_target_t *target, oriel_stack_t below, const oriel_short_row_t *row)
{
    return row->kind != ORIEL_ACCESS_PUT && row->kind != ORIEL_ACCESS_GET &&
           oriel_stack_try_short_row(target, below, row);
}

oriel_hull_t oriel_rdma_hull(const oriel_access_t *access)
{
    const oriel_buffer_t *buffer = buffer_of(access);
    oriel_span_t span = {0, (ptrdiff_t)access->end};
    if (buffer->type != NULL) {
        size_t size = oriel_datatype_bytes(buffer->type);
        oriel_datatype_measure(buffer->type, (access->end + size - 1) / size, &span, &size);
    }
    return (oriel_hull_t){oriel_at(buffer->base, span.low), (size_t)span.high - (size_t)span.low};
}

static bool takes_device_buffer(const oriel_target_t *target, const oriel_access_t *access,
                                oriel_kind_t kind)
{
    bool puts = access->kind == ORIEL_ACCESS_PUT;
    return target->has_nic && oriel_rdma_takes(access, true) && kind != ORIEL_KIND_MIXED &&
           (puts || access->end >= DEVICE_GET_MIN) &&
           oriel_registry_nic_takes(target->all->registry, puts ? ORIEL_NIC_PUT : ORIEL_NIC_GET,
                                    oriel_rdma_hull(access), kind, buffer_of(access)->type != NULL);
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
