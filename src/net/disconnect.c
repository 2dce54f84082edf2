#include "net/disconnect.h"

#include "base/clock.h"

/* A peer that does not answer a close for this long has gone, or will never poll again. */
#define CLOSE_PATIENCE (2 * ORIEL_SECOND)

static void on_closed(void *request, ucs_status_t status, void *arg)
{
    (void)status;
    oriel_endpoint_t *endpoint = arg;
    endpoint->closes[request == endpoint->closes[1]] = NULL;
    endpoint->lane->closing_endpoints--;
    if (endpoint->cancelling) {
        endpoint->cancelling = false;
        oriel_net_note_failure_event(endpoint->lane->net);
    }
    ucp_request_free(request);
}

/* Returns whether the close is still in progress. */
static bool begin_close(oriel_endpoint_t *endpoint, ucp_ep_h ep, uint32_t flags)
{
    const ucp_request_param_t params = {
        .op_attr_mask =
            UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA | UCP_OP_ATTR_FIELD_FLAGS,
        .flags = flags,
        .cb.send = on_closed,
        .user_data = endpoint,
    };
    ucs_status_ptr_t request = ucp_ep_close_nbx(ep, &params);
    if (UCS_PTR_IS_PTR(request)) {
        endpoint->closes[ep == endpoint->for_atomics] = request;
        endpoint->lane->closing_endpoints++;
    }
    return UCS_PTR_IS_PTR(request);
}

void oriel_endpoint_sever(oriel_endpoint_t *endpoint)
{
    endpoint->severed = true;
    if (oriel_peer_has_error_handling(endpoint->peer) && !endpoint->lane->net->disconnected) {
        endpoint->cancelling = begin_close(endpoint, endpoint->ucp, UCP_EP_CLOSE_FLAG_FORCE);
        endpoint->ucp = NULL;
    }
}

/* Lanes are polled together, since two of them may be connected to each other. */
static bool poll_while_closing(const oriel_net_t *net, uint64_t deadline)
{
    size_t closing = 0;
    unsigned events = 0;
    for (unsigned left = net->open_lanes; left != 0; left &= left - 1) {
        const oriel_lane_t *lane = net->lanes[__builtin_ctz(left)];
        events += ucp_worker_progress(lane->ucp);
        closing += lane->closing_endpoints;
    }
    if (events == 0) {
        sched_yield();
    }
    return closing > 0 && oriel_now() < deadline;
}

/* Returns whether it had to poll, and so may have met a new request for a connection. */
static bool flush_worker(const oriel_net_t *net, ucp_worker_h worker, uint64_t deadline)
{
    ucs_status_ptr_t request = ucp_worker_flush_nbx(worker, &(ucp_request_param_t){0});
    if (!UCS_PTR_IS_PTR(request)) {
        return false;
    }
    while (ucp_request_check_status(request) == UCS_INPROGRESS && oriel_now() < deadline) {
        poll_while_closing(net, deadline);
    }
    ucp_request_free(request);
    return true;
}

/*
 * UCX 1.13 aborts if it is destroyed while it answers a peer that is connecting, to report a
 * failure or to reply to a new lane. A severed peer would not let the flush end.
 */
static void finish_answers(const oriel_net_t *net, uint64_t deadline)
{
    bool again = true;
    ORIEL_FOR_EACH_PEER (peer, net) {
        again &= !oriel_peer_is_severed(peer);
    }
    while (again && oriel_now() < deadline) {
        again = false;
        for (unsigned left = net->open_lanes; left != 0; left &= left - 1) {
            again |= flush_worker(net, net->lanes[__builtin_ctz(left)]->ucp, deadline);
        }
    }
}

static void close_gracefully(oriel_endpoint_t *endpoint)
{
    if (oriel_peer_is_severed(endpoint->peer)) {
        return; /* closing flushes, which a failed peer would not answer */
    }
    if (endpoint->for_atomics != NULL) {
        begin_close(endpoint, endpoint->for_atomics, 0);
    }
    begin_close(endpoint, endpoint->ucp, 0);
}

/* UCX 1.13 also aborts if it is destroyed during a close whose request has not been freed. */
static void give_up_closing(oriel_endpoint_t *endpoint)
{
    for (size_t i = 0; i < ORIEL_COUNT_OF(endpoint->closes); i++) {
        if (endpoint->closes[i] != NULL) {
            ucp_request_free(endpoint->closes[i]);
        }
    }
}

static void visit_endpoints(const oriel_net_t *net, void (*visit)(oriel_endpoint_t *endpoint))
{
    for (unsigned left = net->open_lanes; left != 0; left &= left - 1) {
        ORIEL_LIST_FOR_EACH (node, &net->lanes[__builtin_ctz(left)]->endpoints) {
            visit(oriel_endpoint_at(node));
        }
    }
}

static bool awaits_welcome(const oriel_net_t *net)
{
    for (unsigned left = net->open_lanes; left != 0; left &= left - 1) {
        ORIEL_LIST_FOR_EACH (node, &net->lanes[__builtin_ctz(left)]->endpoints) {
            const oriel_endpoint_t *endpoint = oriel_endpoint_at(node);
            if (endpoint->introduced && !endpoint->welcomed &&
                !oriel_peer_is_self(endpoint->peer) && !oriel_peer_has_failed(endpoint->peer) &&
                !oriel_peer_is_gone(endpoint->peer)) {
                return true;
            }
        }
    }
    return false;
}

/* UCX complains aloud, or aborts, if a lane is destroyed while a peer is connecting to it. */
void oriel_endpoints_await_welcomes(oriel_net_t *net)
{
    for (uint64_t deadline = oriel_now() + CLOSE_PATIENCE;
         awaits_welcome(net) && oriel_now() < deadline;) {
        oriel_lane_run_tasks(net->lanes[0]); /* that peer may be waiting for this rank too */
        poll_while_closing(net, deadline);
    }
}

void oriel_endpoints_close(oriel_net_t *net)
{
    visit_endpoints(net, close_gracefully);
    uint64_t deadline = oriel_now() + CLOSE_PATIENCE;
    while (poll_while_closing(net, deadline)) {
    }
    finish_answers(net, deadline);
    visit_endpoints(net, give_up_closing);
}
