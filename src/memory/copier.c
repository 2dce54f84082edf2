#include "memory/copier.h"

#include "base/bytes.h"
#include "memory/cuda.h"
#include "memory/detector.h"
#include "memory/domain.h"
#include "memory/region.h"
#include "memory/ucx_segments.h"

void oriel_copier_init(oriel_copier_t *copier)
{
    *copier = (oriel_copier_t){.mutex = PTHREAD_MUTEX_INITIALIZER};
}

static ucs_status_t await(const oriel_copier_t *copier, ucs_status_ptr_t request)
{
    if (!UCS_PTR_IS_PTR(request)) {
        return UCS_PTR_STATUS(request);
    }
    ucs_status_t status;
    while ((status = ucp_request_check_status(request)) == UCS_INPROGRESS) {
        ucp_worker_progress(copier->worker);
    }
    ucp_request_free(request);
    return status;
}

void oriel_copier_destroy(oriel_copier_t *copier)
{
    if (copier->loopback != NULL) {
        await(copier, ucp_ep_close_nbx(copier->loopback, &(ucp_request_param_t){0}));
    }
    if (copier->worker != NULL) {
        ucp_worker_destroy(copier->worker);
    }
    if (copier->ucp != NULL) {
        ucp_cleanup(copier->ucp);
    }
}

static ucs_status_t connect_to_self(oriel_copier_t *copier)
{
    ucp_address_t *address;
    size_t size;
    ucs_status_t status = ucp_worker_get_address(copier->worker, &address, &size);
    if (status == UCS_OK) {
        const ucp_ep_params_t params = {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS,
                                        .address = address};
        status = ucp_ep_create(copier->worker, &params, &copier->loopback);
        ucp_worker_release_address(copier->worker, address);
    }
    return status;
}

/* The copier has its own context, since tag matching would change the lanes of all endpoints. */
static ucs_status_t open_context(ucp_context_h *ucp_p)
{
    const ucp_params_t params = {.field_mask = UCP_PARAM_FIELD_FEATURES,
                                 .features = UCP_FEATURE_TAG};
    ucp_config_t *config;
    ucs_status_t status = ucp_config_read(NULL, NULL, &config);
    if (status == UCS_OK) {
        oriel_ucx_prefer_sysv(config);
        status = ucp_init(&params, config, ucp_p);
        ucp_config_release(config);
    }
    return status;
}

static ucs_status_t start(oriel_copier_t *copier)
{
    const ucp_worker_params_t worker = {.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
                                        .thread_mode = UCS_THREAD_MODE_SERIALIZED};
    ucs_status_t status = copier->ucp == NULL ? open_context(&copier->ucp) : UCS_OK;
    if (status == UCS_OK && copier->worker == NULL) {
        status = oriel_ucx_worker_create(copier->ucp, &worker, &copier->worker);
    }
    return status == UCS_OK && copier->loopback == NULL ? connect_to_self(copier) : status;
}

/* One end of a copy. */
typedef struct side {
    void *address;
    oriel_region_t region;
    ucp_request_param_t params;
} side_t;

/* From 1.16, UCX's cache overrules the kind that a call states, unless it has a handle. */
static oriel_status_t prepare(const oriel_copier_t *copier, side_t *side, oriel_kind_t kind,
                              size_t size)
{
    side->params =
        (ucp_request_param_t){.op_attr_mask = UCP_OP_ATTR_FIELD_MEMORY_TYPE, .memory_type = kind};
    if (!oriel_kind_is_device(kind) || !oriel_ucx_presumes_host(side->address)) {
        return ORIEL_OK;
    }
    oriel_status_t status = oriel_region_map(&side->region, copier->ucp, side->address, size,
                                             (oriel_mapping_t){.declared = true, .kind = kind});
    side->params.op_attr_mask |= UCP_OP_ATTR_FIELD_MEMH;
    side->params.memh = side->region.handle;
    return status;
}

static ucs_status_t send_to_self(const oriel_copier_t *copier, const side_t *to, const side_t *from,
                                 size_t size)
{
    ucs_status_ptr_t receive =
        ucp_tag_recv_nbx(copier->worker, to->address, size, 0, 0, &to->params);
    if (UCS_PTR_IS_ERR(receive)) {
        return UCS_PTR_STATUS(receive);
    }
    ucs_status_t sent =
        await(copier, ucp_tag_send_nbx(copier->loopback, from->address, size, 0, &from->params));
    if (sent != UCS_OK && receive != NULL) {
        ucp_request_cancel(copier->worker, receive);
    }
    ucs_status_t received = await(copier, receive);
    return sent != UCS_OK ? sent : received;
}

static oriel_status_t copy_by_ucx(oriel_copier_t *copier, void *to, oriel_kind_t to_kind,
                                  const void *from, oriel_kind_t from_kind, size_t size)
{
    static const char action[] = "copy between host and device memory";
    side_t receiver = {.address = to};
    side_t sender = {.address = oriel_at(from, 0)};
    pthread_mutex_lock(&copier->mutex);
    oriel_status_t status = oriel_ucx_check(start(copier), action);
    if (status == ORIEL_OK) {
        status = prepare(copier, &receiver, to_kind, size);
    }
    if (status == ORIEL_OK) {
        status = prepare(copier, &sender, from_kind, size);
    }
    if (status == ORIEL_OK) {
        status = oriel_ucx_check(send_to_self(copier, &receiver, &sender, size), action);
    }
    oriel_region_release(&sender.region);
    oriel_region_release(&receiver.region);
    pthread_mutex_unlock(&copier->mutex);
    return status;
}

oriel_status_t oriel_copier_copy(oriel_copier_t *copier, void *to, oriel_kind_t to_kind,
                                 const void *from, oriel_kind_t from_kind, size_t size)
{
    oriel_kind_set_t kinds = UCS_BIT(to_kind) | UCS_BIT(from_kind);
    if (!oriel_kinds_have_device(kinds)) {
        memcpy(to, from, size);
        return ORIEL_OK;
    }
    if (!oriel_kinds_have_device(kinds & ~oriel_cuda_kinds(kinds))) {
        const oriel_run_t row = {0, size, 1, 0};
        return oriel_kind_is_device(to_kind)
                   ? oriel_cuda_copy(to, &row, 1, oriel_at(from, 0), true)
                   : oriel_cuda_copy(oriel_at(from, 0), &row, 1, to, false);
    }
    return copy_by_ucx(copier, to, to_kind, from, from_kind, size);
}
