#include "net/request.h"

#include "base/error.h"

#include <stdlib.h>

oriel_status_t oriel_request_create(oriel_lane_t *lane, const oriel_port_t *port, int target,
                                    size_t address, oriel_request_t **request_p)
{
    oriel_request_t *request = malloc(sizeof(*request));
    if (request == NULL) {
        return oriel_fail_no_memory("a request");
    }
    *request = (oriel_request_t){.lane = lane,
                                 .peer = oriel_port_peer(port, target),
                                 .own_rank = port->rank,
                                 .target = target,
                                 .port_id = port->id,
                                 .address = address,
                                 .pending = 1};
    oriel_list_append(&lane->open_requests, &request->node);
    *request_p = request;
    return ORIEL_OK;
}

void oriel_request_count_down(oriel_request_t *request, const oriel_port_t *port,
                              oriel_status_t status)
{
    if (request->status == ORIEL_OK && status != ORIEL_OK) {
        request->status = status;
        request->culprit = status == ORIEL_ERR_PEER_FAILED ? oriel_port_culprit(port) : -1;
        request->reason =
            request->culprit >= 0 ? oriel_port_peer(port, request->culprit)->health.failure : NULL;
    }
    if (--request->pending > 0) {
        return;
    }
    if (request->callback != NULL) {
        oriel_list_remove(&request->node);
        oriel_list_append(&request->lane->finished_requests, &request->node);
        oriel_poke(&request->lane->callbacks_due, true);
    }
    if (request->sequel != NULL) {
        oriel_lane_schedule(request->lane, request->sequel);
    }
    /* UCX may have read the target's memory on this thread, which the store does not order. */
    atomic_thread_fence(memory_order_acquire);
    atomic_store_explicit(&request->finished, true, memory_order_release);
}

static void destroy(oriel_request_t *request)
{
    oriel_list_remove(&request->node);
    free(request);
}

oriel_status_t oriel_request_collect(oriel_request_t *request)
{
    oriel_status_t status = request->status;
    destroy(request);
    return status;
}

static void ignore(void *arg, oriel_status_t status)
{
    (void)arg;
    (void)status;
}

oriel_request_t *oriel_request_hand_over(oriel_request_t *request, const oriel_port_t *port,
                                         oriel_status_t status)
{
    if (request->pending == 1 && request->status == ORIEL_OK) {
        destroy(request);
        return NULL;
    }
    if (status != ORIEL_OK) {
        request->callback = ignore; /* it is freed once its operations have let go of it */
    }
    oriel_request_count_down(request, port, status);
    return status == ORIEL_OK ? request : NULL;
}

oriel_status_t oriel_request_promise(const oriel_port_t *port, int target, oriel_promise_t *promise,
                                     oriel_request_t **request_p)
{
    oriel_lane_t *lane = oriel_net_lane(port->net);
    oriel_lane_enter(lane);
    oriel_status_t status = oriel_request_create(lane, port, target, 0, request_p);
    if (status == ORIEL_OK) {
        oriel_request_count_down(*request_p, port, ORIEL_FOR_CHECKER);
        (*request_p)->promise = promise;
    }
    oriel_lane_leave(lane);
    return status;
}

/* The thread that finished the request is seldom the one that wants the error message. */
static oriel_status_t explain(const oriel_request_t *request)
{
    if (request->status == ORIEL_OK) {
        return ORIEL_OK;
    }
    if (request->status == ORIEL_FOR_CHECKER) {
        return request->promise->keep(request->promise);
    }
    if (request->status == ORIEL_ERR_RANGE) {
        return oriel_fail(ORIEL_ERR_RANGE, "rank %d has not attached the memory requested at 0x%zx",
                          request->target, request->address);
    }
    if (request->reason == NULL) {
        return oriel_fail(request->status, "a request to rank %d was given up", request->target);
    }
    return oriel_fail(request->status,
                      "a request to rank %d was given up, as rank %d has failed: %s",
                      request->target, request->culprit, request->reason);
}

oriel_status_t oriel_request_conclude(oriel_request_t *request)
{
    oriel_lane_t *lane = request->lane;
    oriel_status_t status = explain(request);
    oriel_lane_enter(lane);
    destroy(request);
    oriel_lane_leave(lane);
    return status;
}

void oriel_request_set_callback(oriel_request_t *request,
                                void (*callback)(void *arg, oriel_status_t status), void *arg)
{
    oriel_lane_t *lane = request->lane;
    oriel_lane_enter(lane);
    bool finished = oriel_request_is_finished(request);
    request->callback = callback;
    request->callback_arg = arg;
    oriel_lane_leave(lane);
    if (finished) {
        callback(arg, oriel_request_conclude(request));
    }
}

unsigned oriel_requests_call_back(oriel_lane_t *lane)
{
    oriel_list_t due;
    oriel_lane_enter(lane);
    oriel_list_move_all(&due, &lane->finished_requests);
    oriel_poke(&lane->callbacks_due, false);
    oriel_lane_leave(lane);

    unsigned count = 0;
    ORIEL_LIST_FOR_EACH (node, &due) {
        oriel_request_t *request = ORIEL_CONTAINER_OF(node, oriel_request_t, node);
        request->callback(request->callback_arg, explain(request));
        free(request);
        count++;
    }
    return count;
}

void oriel_requests_destroy(oriel_lane_t *lane)
{
    ORIEL_LIST_FOR_EACH (node, &lane->open_requests) {
        free(ORIEL_CONTAINER_OF(node, oriel_request_t, node));
    }
    ORIEL_LIST_FOR_EACH (node, &lane->finished_requests) {
        free(ORIEL_CONTAINER_OF(node, oriel_request_t, node));
    }
}
