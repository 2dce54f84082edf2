#include "memory/copier.h"

#include "memory/cuda.h"
#include "memory/domain.h"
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

/* A context of its own, since tag matching would change the lanes of every endpoint in ours. */
static ucs_status_t open_context(ucp_context_h *ucp_p)
{
    const ucp_params_t params = {.field_mask = UCP_PARAM_FIELD_FEATURES,
                                 .features = UCP_FEATURE_TAG};
    ucp_config_t *config;
    ucs_status_t status = ucp_config_read(NULL, NULL, &config);
    if (status == UCS_OK) {
        oriel_ucx_segments_prefer_sysv(config);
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

static ucs_status_t copy(const oriel_copier_t *copier, void *to, oriel_kind_t to_kind,
                         const void *from, oriel_kind_t from_kind, size_t size)
{
    ucp_request_param_t params = {.op_attr_mask = UCP_OP_ATTR_FIELD_MEMORY_TYPE,
                                  .memory_type = to_kind};
    ucs_status_ptr_t receive = ucp_tag_recv_nbx(copier->worker, to, size, 0, 0, &params);
    if (UCS_PTR_IS_ERR(receive)) {
        return UCS_PTR_STATUS(receive);
    }
    params.memory_type = from_kind;
    ucs_status_t sent = await(copier, ucp_tag_send_nbx(copier->loopback, from, size, 0, &params));
    if (sent != UCS_OK && receive != NULL) {
        ucp_request_cancel(copier->worker, receive);
    }
    ucs_status_t received = await(copier, receive);
    return sent != UCS_OK ? sent : received;
}

oriel_status_t oriel_copier_copy(oriel_copier_t *copier, void *to, oriel_kind_t to_kind,
                                 const void *from, oriel_kind_t from_kind, size_t size)
{
    pthread_mutex_lock(&copier->mutex);
    bool entered = oriel_cuda_enter(oriel_kind_is_device(to_kind) ? to : from);
    ucs_status_t status = start(copier);
    if (status == UCS_OK) {
        status = copy(copier, to, to_kind, from, from_kind, size);
    }
    oriel_cuda_leave(entered);
    pthread_mutex_unlock(&copier->mutex);
    return oriel_ucx_check(status, "copy between host and device memory");
}
