/*
 * Stand-ins for UCX's worker and transfers. A transfer has two ways to fail: at once, or by a
 * request that ends in an error at the next poll. Either way nothing is sent.
 */
#include "fault.h"
#include "holdings.h"

#include <stdatomic.h>
#include <ucp/api/ucp.h>

STAND_IN(ucp_worker_create);
STAND_IN(ucp_worker_destroy);
STAND_IN(ucp_worker_progress);
STAND_IN(ucp_worker_arm);
STAND_IN(ucp_request_check_status);
STAND_IN(ucp_request_free);
STAND_IN(ucp_am_send_nbx);
STAND_IN(ucp_put_nbx);
STAND_IN(ucp_get_nbx);
STAND_IN(ucp_atomic_op_nbx);
STAND_IN(ucp_ep_flush_nbx);
STAND_IN(ucp_worker_flush_nbx);
STAND_IN(ucp_ep_close_nbx);

/* An idle progress thread arms any number of times. */
enum { ARMS_COUNTED = 2 };

/* That of the trial; the job's own worker is older. */
static _Atomic(ucp_worker_h) newest_worker;
static atomic_uint arms;

/* The request that fails late. The lane's lock guards it. */
static struct {
    bool pending;
    ucp_send_nbx_callback_t callback;
    void *arg;
} doomed;

static ucs_status_ptr_t doom(const ucp_request_param_t *params)
{
    bool calls_back = (params->op_attr_mask & UCP_OP_ATTR_FIELD_CALLBACK) != 0;
    doomed.pending = true;
    doomed.callback = calls_back ? params->cb.send : NULL;
    doomed.arg = calls_back ? params->user_data : NULL;
    return &doomed;
}

static bool is_doomed(ucp_worker_h worker)
{
    return worker == newest_worker && doomed.pending;
}

static unsigned end_doomed(ucp_worker_h worker)
{
    if (!is_doomed(worker)) {
        return 0;
    }
    doomed.pending = false;
    if (doomed.callback != NULL) {
        doomed.callback(&doomed, UCS_ERR_IO_ERROR, doomed.arg);
    }
    return 1;
}

/* NULL if the call is to be made. */
static ucs_status_ptr_t sabotage(const char *at_once, const char *late,
                                 const ucp_request_param_t *params)
{
    if (fault_strikes(at_once)) {
        return UCS_STATUS_PTR(UCS_ERR_NO_MEMORY);
    }
    return fault_strikes(late) ? doom(params) : NULL;
}

static ucs_status_ptr_t held(ucs_status_ptr_t request, void *caller)
{
    if (UCS_PTR_IS_PTR(request)) {
        holdings_add("a request", (uintptr_t)request, caller);
    }
    return request;
}

#define SABOTAGE(function, params) sabotage(#function, #function " (late)", params)
#define HELD(request) held(request, __builtin_return_address(0))

ucs_status_t faulty_ucp_worker_create(ucp_context_h context, const ucp_worker_params_t *params,
                                      ucp_worker_h *worker_p)
{
    ucs_status_t status = fault_strikes("ucp_worker_create")
                              ? UCS_ERR_NO_MEMORY
                              : ucp_worker_create(context, params, worker_p);
    if (status == UCS_OK) {
        HOLD("a worker", *worker_p);
        newest_worker = *worker_p;
        arms = 0;
    }
    return status;
}

void faulty_ucp_worker_destroy(ucp_worker_h worker)
{
    end_doomed(worker);
    LET_GO("a worker", worker);
    ucp_worker_destroy(worker);
}

unsigned faulty_ucp_worker_progress(ucp_worker_h worker)
{
    return end_doomed(worker) + ucp_worker_progress(worker);
}

ucs_status_t faulty_ucp_worker_arm(ucp_worker_h worker)
{
    if (is_doomed(worker)) {
        return UCS_ERR_BUSY;
    }
    return worker == newest_worker && arms++ < ARMS_COUNTED && fault_strikes("ucp_worker_arm")
               ? UCS_ERR_IO_ERROR
               : ucp_worker_arm(worker);
}

ucs_status_t faulty_ucp_request_check_status(void *request)
{
    if (request != &doomed) {
        return ucp_request_check_status(request);
    }
    return doomed.pending ? UCS_INPROGRESS : UCS_ERR_IO_ERROR;
}

void faulty_ucp_request_free(void *request)
{
    LET_GO("a request", request);
    if (request != &doomed) {
        ucp_request_free(request);
    }
}

ucs_status_ptr_t faulty_ucp_am_send_nbx(ucp_ep_h ep, unsigned id, const void *header,
                                        size_t header_size, const void *data, size_t size,
                                        const ucp_request_param_t *params)
{
    ucs_status_ptr_t failure = SABOTAGE(ucp_am_send_nbx, params);
    return HELD(failure != NULL ? failure
                                : ucp_am_send_nbx(ep, id, header, header_size, data, size, params));
}

ucs_status_ptr_t faulty_ucp_put_nbx(ucp_ep_h ep, const void *source, size_t size, uint64_t address,
                                    ucp_rkey_h key, const ucp_request_param_t *params)
{
    ucs_status_ptr_t failure = SABOTAGE(ucp_put_nbx, params);
    return HELD(failure != NULL ? failure : ucp_put_nbx(ep, source, size, address, key, params));
}

ucs_status_ptr_t faulty_ucp_get_nbx(ucp_ep_h ep, void *result, size_t size, uint64_t address,
                                    ucp_rkey_h key, const ucp_request_param_t *params)
{
    ucs_status_ptr_t failure = SABOTAGE(ucp_get_nbx, params);
    return HELD(failure != NULL ? failure : ucp_get_nbx(ep, result, size, address, key, params));
}

ucs_status_ptr_t faulty_ucp_atomic_op_nbx(ucp_ep_h ep, ucp_atomic_op_t op, const void *operand,
                                          size_t count, uint64_t address, ucp_rkey_h key,
                                          const ucp_request_param_t *params)
{
    ucs_status_ptr_t failure = SABOTAGE(ucp_atomic_op_nbx, params);
    return HELD(failure != NULL ? failure
                                : ucp_atomic_op_nbx(ep, op, operand, count, address, key, params));
}

ucs_status_ptr_t faulty_ucp_ep_flush_nbx(ucp_ep_h ep, const ucp_request_param_t *params)
{
    ucs_status_ptr_t failure = SABOTAGE(ucp_ep_flush_nbx, params);
    return HELD(failure != NULL ? failure : ucp_ep_flush_nbx(ep, params));
}

ucs_status_ptr_t faulty_ucp_worker_flush_nbx(ucp_worker_h worker, const ucp_request_param_t *params)
{
    ucs_status_ptr_t failure = SABOTAGE(ucp_worker_flush_nbx, params);
    return HELD(failure != NULL ? failure : ucp_worker_flush_nbx(worker, params));
}

/* An endpoint that is not closed goes with its worker. */
ucs_status_ptr_t faulty_ucp_ep_close_nbx(ucp_ep_h ep, const ucp_request_param_t *params)
{
    ucs_status_ptr_t failure = SABOTAGE(ucp_ep_close_nbx, params);
    return HELD(failure != NULL ? failure : ucp_ep_close_nbx(ep, params));
}
