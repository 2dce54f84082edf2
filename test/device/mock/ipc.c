/*
 * UCX's transport cuda_ipc. Where the real UCX would emulate a put or get between near ranks, or
 * fail it, the process ends. A put lands only when its endpoint is flushed, as UCX allows.
 */
#include "mock.h"

#include <pthread.h>
#include <string.h>

enum { ENDPOINT_COUNT = 256 };

typedef struct put {
    struct put *next;
    ucp_ep_h ep;
    uint64_t remote;
    ucp_rkey_h key;
    size_t size;
    char bytes[];
} put_t;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static put_t *first_put;
static put_t **puts_end = &first_put;

/* The latest endpoints. Those to near ranks have no error handling. */
static struct {
    ucp_ep_h ep;
    bool near;
} endpoints[ENDPOINT_COUNT];
static size_t endpoints_made;

bool mock_has_ipc(void)
{
    return getenv("MOCK_IPC") != NULL;
}

ucs_status_t ucp_ep_create(ucp_worker_h worker, const ucp_ep_params_t *params, ucp_ep_h *ep_p)
{
    /* The real UCX may have its new protocols, and then no atomics under error handling. */
    ucp_ep_params_t real = *params;
    if (getenv("MOCK_NIC_ATOMICS") != NULL && !mock_has_new_protocols()) {
        real.err_mode = UCP_ERR_HANDLING_MODE_NONE;
    }
    ucs_status_t status = REAL(ucp_ep_create)(worker, &real, ep_p);
    if (status == UCS_OK && mock_has_ipc()) {
        pthread_mutex_lock(&mutex);
        mock_insist(endpoints_made < ENDPOINT_COUNT, "endpoints do not pile up");
        endpoints[endpoints_made].ep = *ep_p;
        endpoints[endpoints_made++].near = params->err_mode == UCP_ERR_HANDLING_MODE_NONE;
        pthread_mutex_unlock(&mutex);
    }
    return status;
}

bool mock_ipc_reaches(ucp_ep_h ep)
{
    pthread_mutex_lock(&mutex);
    size_t index = endpoints_made;
    while (index > 0 && endpoints[index - 1].ep != ep) {
        index--;
    }
    bool near = index > 0 && endpoints[index - 1].near;
    pthread_mutex_unlock(&mutex);
    return near;
}

void *mock_ipc_admit(const void *buffer, size_t size, const void *context)
{
    mock_insist(mock_ucx_release() >= 19 && mock_has_new_protocols(),
                "cuda_ipc is used only where UCX's emulation, which may replace it, is safe");
    mock_insist(mock_kind_for_ucx(buffer) == UCS_MEMORY_TYPE_CUDA,
                "cuda_ipc is given only what UCX knows as plain CUDA memory");
    mock_insist(context == mock_context_at(buffer),
                "a key is unpacked in the context of the buffers that it is used with");
    mock_add(MOCK_IPC_COPIES, 1);
    return mock_reach(buffer, size);
}

void mock_ipc_put(ucp_ep_h ep, const void *bytes, size_t size, uint64_t remote, ucp_rkey_h key)
{
    put_t *put = malloc(sizeof(*put) + size);
    mock_insist(put != NULL, "there is memory for a put");
    *put = (put_t){NULL, ep, remote, key, size};
    memcpy(put->bytes, bytes, size);
    pthread_mutex_lock(&mutex);
    *puts_end = put;
    puts_end = &put->next;
    pthread_mutex_unlock(&mutex);
}

static void on_put(void *request, ucs_status_t status, void *put)
{
    (void)status;
    free(put);
    REAL(ucp_request_free)(request);
}

static void land(put_t *put)
{
    const ucp_request_param_t params = {.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK |
                                                        UCP_OP_ATTR_FIELD_USER_DATA,
                                        .cb.send = on_put,
                                        .user_data = put};
    if (!UCS_PTR_IS_PTR(
            REAL(ucp_put_nbx)(put->ep, put->bytes, put->size, put->remote, put->key, &params))) {
        free(put);
    }
}

ucs_status_ptr_t ucp_ep_flush_nbx(ucp_ep_h ep, const ucp_request_param_t *param)
{
    pthread_mutex_lock(&mutex);
    for (puts_end = &first_put; *puts_end != NULL;) {
        put_t *put = *puts_end;
        if (put->ep == ep) {
            *puts_end = put->next;
            land(put);
        } else {
            puts_end = &put->next;
        }
    }
    pthread_mutex_unlock(&mutex);
    return REAL(ucp_ep_flush_nbx)(ep, param);
}

__attribute__((destructor)) static void check_all_flushed(void)
{
    mock_insist(first_put == NULL, "every put is flushed");
}
