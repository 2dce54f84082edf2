#include "transport/request.h"

#include "base/error.h"
#include "transport/wait.h"
#include "transport/worker.h"

#include <stdlib.h>

oriel_status_t oriel_request_create(const oriel_port_t *port, int target,
                                    oriel_request_t **request_p)
{
    oriel_request_t *request = malloc(sizeof(*request));
    if (request == NULL) {
        return oriel_fail_no_memory("a request");
    }
    *request = (oriel_request_t){
        .peer = port->peers[target], .target = target, .port_id = port->id, .pending = 1};
    oriel_list_append(&port->worker->open_requests, &request->node);
    *request_p = request;
    return ORIEL_OK;
}

void oriel_request_destroy(oriel_request_t *request)
{
    oriel_list_remove(&request->node);
    free(request);
}

static void find_culprit(oriel_request_t *request)
{
    const oriel_port_t *port = oriel_port_find(request->peer->worker, request->port_id, 0);
    request->culprit = port != NULL ? oriel_members_find_failed(port->peers, port->size) : -1;
    request->reason = request->culprit >= 0 ? port->peers[request->culprit]->fate.failure : NULL;
}

void oriel_request_count_down(oriel_request_t *request, oriel_status_t status)
{
    if (request->status == ORIEL_OK) {
        request->status = status;
        if (status == ORIEL_ERR_PEER_FAILED) {
            find_culprit(request);
        }
    }
    if (--request->pending > 0) {
        return;
    }
    if (request->callback != NULL) {
        oriel_worker_t *worker = request->peer->worker;
        oriel_list_remove(&request->node);
        oriel_list_append(&worker->finished_requests, &request->node);
        oriel_poke(&worker->callbacks_due, true);
    }
    /* UCX may have read the target's memory on this thread, which the store does not order. */
    atomic_thread_fence(memory_order_acquire);
    atomic_store_explicit(&request->finished, true, memory_order_release);
}

/* The thread that finished the request is seldom the one that wants the sentence. */
static oriel_status_t explain(const oriel_request_t *request)
{
    if (request->status == ORIEL_OK) {
        return ORIEL_OK;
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

static oriel_status_t conclude(oriel_request_t *request, uint64_t waited)
{
    oriel_worker_t *worker = request->peer->worker;
    oriel_status_t status = explain(request);
    oriel_worker_enter(worker);
    const oriel_port_t *port = waited > 0 ? oriel_port_find(worker, request->port_id, 0) : NULL;
    if (port != NULL) {
        port->waited[ORIEL_CAUSE_FLUSH] += waited;
    }
    oriel_request_destroy(request);
    oriel_worker_leave(worker);
    return status;
}

unsigned oriel_requests_call_back(oriel_worker_t *worker)
{
    oriel_list_t due;
    oriel_worker_enter(worker);
    oriel_list_move_all(&due, &worker->finished_requests);
    oriel_poke(&worker->callbacks_due, false);
    oriel_worker_leave(worker);

    unsigned count = 0;
    ORIEL_LIST_FOR_EACH (node, &due) {
        oriel_request_t *request = ORIEL_CONTAINER_OF(node, oriel_request_t, node);
        request->callback(request->callback_arg, explain(request));
        free(request);
        count++;
    }
    return count;
}

void oriel_requests_destroy(oriel_worker_t *worker)
{
    ORIEL_LIST_FOR_EACH (node, &worker->open_requests) {
        free(ORIEL_CONTAINER_OF(node, oriel_request_t, node));
    }
    ORIEL_LIST_FOR_EACH (node, &worker->finished_requests) {
        free(ORIEL_CONTAINER_OF(node, oriel_request_t, node));
    }
}

static bool is_finished(const oriel_request_t *request)
{
    return atomic_load_explicit(&request->finished, memory_order_acquire);
}

oriel_status_t oriel_request_test(oriel_request_t *request, int *done_p)
{
    if (done_p == NULL) {
        return oriel_blame(__func__, oriel_fail_null("done_p"));
    }
    if (request != NULL && !is_finished(request)) {
        oriel_worker_glance(request->peer->worker);
    }
    *done_p = request == NULL || is_finished(request);
    return request != NULL && *done_p ? oriel_blame(__func__, conclude(request, 0)) : ORIEL_OK;
}

oriel_status_t oriel_request_wait(oriel_request_t *request)
{
    oriel_call_begin(__func__);
    if (request == NULL) {
        return ORIEL_OK;
    }
    /* It watches no members: a peer's failure finishes the request. */
    oriel_worker_t *worker = request->peer->worker;
    _Atomic uint64_t waited = 0;
    oriel_wait_t wait = {.worker = worker,
                         .server = request->peer,
                         .cause = ORIEL_CAUSE_FLUSH,
                         .rank = request->target,
                         .port_id = request->port_id,
                         .waited = worker->settings->profile.enabled ? &waited : NULL};
    while (!is_finished(request)) {
        oriel_wait_step(&wait);
    }
    return oriel_blame(__func__, conclude(request, waited));
}

oriel_status_t oriel_request_on_finish(oriel_request_t *request,
                                       void (*callback)(void *arg, oriel_status_t status),
                                       void *arg)
{
    if (callback == NULL) {
        return oriel_blame(__func__, oriel_fail_null("callback"));
    }
    if (request == NULL) {
        callback(arg, ORIEL_OK);
        return ORIEL_OK;
    }
    oriel_worker_t *worker = request->peer->worker;
    oriel_worker_enter(worker);
    bool finished = is_finished(request);
    request->callback = callback;
    request->callback_arg = arg;
    oriel_worker_leave(worker);
    if (finished) {
        callback(arg, conclude(request, 0));
    }
    return ORIEL_OK;
}
