/* UCX's tagged messages, which can copy device memory, and when they may be used. */
#include "mock.h"

#include <stdatomic.h>

enum { HANDLER_COUNT = 512 };

static ucp_am_handler_param_t handlers[HANDLER_COUNT];
static atomic_size_t handlers_used;
static _Thread_local int handler_depth;

static ucs_status_t run_handler(void *arg, const void *header, size_t header_size, void *data,
                                size_t size, const ucp_am_recv_param_t *about)
{
    const ucp_am_handler_param_t *handler = arg;
    handler_depth++;
    ucs_status_t status = handler->cb(handler->arg, header, header_size, data, size, about);
    handler_depth--;
    return status;
}

ucs_status_t ucp_worker_set_am_recv_handler(ucp_worker_h worker,
                                            const ucp_am_handler_param_t *param)
{
    size_t index = handlers_used++;
    mock_insist(index < HANDLER_COUNT, "handlers do not pile up");
    handlers[index] = *param;
    ucp_am_handler_param_t wrapped = *param;
    wrapped.field_mask |= UCP_AM_HANDLER_PARAM_FIELD_ARG;
    wrapped.cb = param->cb != NULL ? run_handler : NULL;
    wrapped.arg = &handlers[index];
    return REAL(ucp_worker_set_am_recv_handler)(worker, &wrapped);
}

/* Checks one side of a copy, and returns its parameters for the alias. */
static ucp_request_param_t admit(const void *buffer, const ucp_request_param_t *param)
{
    ucs_memory_type_t kind = mock_kind_at(buffer);
    mock_insist(handler_depth == 0, "nothing is copied inside an active-message callback");
    mock_insist((param->op_attr_mask & UCP_OP_ATTR_FIELD_MEMORY_TYPE) != 0 &&
                    param->memory_type == kind,
                "a copy names the kind of its buffer");
    bool has_handle = (param->op_attr_mask & UCP_OP_ATTR_FIELD_MEMH) != 0;
    mock_insist(!mock_has_new_protocols() || has_handle || mock_kind_for_ucx(buffer) == kind,
                "the new protocols copy only what they detect or have a handle for");
    if (mock_needs_context(kind)) {
        static const void *_Atomic first;
        const void *found = NULL;
        mock_insist(mock_context() != NULL, "a thread that copies device memory has a context");
        mock_insist(atomic_compare_exchange_strong(&first, &found, mock_context()) ||
                        found == mock_context(),
                    "UCX copies only in the context in which it made its streams");
    }
    ucp_request_param_t host = *param;
    host.memory_type = UCS_MEMORY_TYPE_HOST;
    host.memh = mock_real_handle(param->memh);
    return host;
}

ucs_status_ptr_t ucp_tag_send_nbx(ucp_ep_h ep, const void *buffer, size_t count, ucp_tag_t tag,
                                  const ucp_request_param_t *param)
{
    const ucp_request_param_t host = admit(buffer, param);
    if (mock_fails_copy()) {
        return UCS_STATUS_PTR(UCS_ERR_IO_ERROR); /* NOLINT(performance-no-int-to-ptr): UCX's way */
    }
    mock_add(MOCK_COPIES, 1);
    return REAL(ucp_tag_send_nbx)(ep, mock_reach(buffer, count), count, tag, &host);
}

ucs_status_ptr_t ucp_tag_recv_nbx(ucp_worker_h worker, void *buffer, size_t count, ucp_tag_t tag,
                                  ucp_tag_t tag_mask, const ucp_request_param_t *param)
{
    const ucp_request_param_t host = admit(buffer, param);
    return REAL(ucp_tag_recv_nbx)(worker, mock_reach(buffer, count), count, tag, tag_mask, &host);
}
