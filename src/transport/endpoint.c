#include "transport/endpoint.h"

#include "base/capture.h"
#include "base/clock.h"
#include "memory/domain.h"
#include "transport/wire.h"
#include "transport/worker.h"

#include <stdio.h>
#include <stdlib.h>

/* What fits, with UCX's own headers, in a segment of its shared-memory and verbs transports. */
enum { SMALL_SEGMENT = 8128 };

/* A peer that does not answer a close for this long has gone, or will never poll again. */
#define CLOSE_PATIENCE (2 * ORIEL_SECOND)

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The line of the active-message lane reads "lane[0]:  1:tcp/lo.0 md[1] -> ... am am_bw#0". */
static void parse_transport(char *report, oriel_endpoint_t *endpoint)
{
    char *rest;
    for (char *line = strtok_r(report, "\n", &rest); line != NULL;
         line = strtok_r(NULL, "\n", &rest)) {
        const char *lane = strstr(line, "lane[");
        bool carries_messages = strstr(line, " am ") != NULL ||
                                (lane != NULL && strcmp(line + strlen(line) - 3, " am") == 0);
        if (lane != NULL && carries_messages &&
            sscanf(lane, "%*[^:]:%*[^:]:%47s", endpoint->transport) == 1) {
            char *path_index = strrchr(endpoint->transport, '.');
            if (path_index != NULL) {
                *path_index = '\0';
            }
            return;
        }
    }
}

static void print_endpoint(void *ep, FILE *stream)
{
    ucp_ep_print_info(ep, stream);
}

/* UCX 1.13 names an endpoint's transport only in its report for people. */
static void find_transport(oriel_endpoint_t *endpoint)
{
    snprintf(endpoint->transport, sizeof(endpoint->transport), "unknown");
    char *report = oriel_capture(print_endpoint, endpoint->ucp);
    if (report != NULL) {
        parse_transport(report, endpoint);
        free(report);
    }
    endpoint->has_rdma =
        starts_with(endpoint->transport, "rc_") || starts_with(endpoint->transport, "dc_");
}

/* A message that UCX has to cut is copied once more at the target, to be put together. */
static void choose_sizes(oriel_endpoint_t *endpoint, size_t fragment_size)
{
    size_t segment = starts_with(endpoint->transport, "tcp/") ? ORIEL_TCP_SEGMENT : SMALL_SEGMENT;
    endpoint->message_max = oriel_min(oriel_packet_capacity(fragment_size), segment - 64);

    endpoint->attachment_max = oriel_min(4 * fragment_size, segment - ORIEL_ATTACHED_HEAD_MAX);
    endpoint->attachment_min = oriel_min(16 * ORIEL_KIB, endpoint->attachment_max / 2);
}

static void on_error(void *peer, ucp_ep_h ep, ucs_status_t status)
{
    (void)ep;
    oriel_peer_fail(peer, ucs_status_string(status));
}

/* Error handling rules out UCX's shared-memory transports, which near peers want. */
static bool handles_errors(const oriel_peer_t *peer)
{
    return !peer->near && !oriel_peer_is_self(peer);
}

static oriel_status_t refuse(const oriel_peer_t *peer)
{
    return oriel_fail(ORIEL_ERR_PEER_FAILED, "%s",
                      peer->fate.failure != NULL ? peer->fate.failure : "the context is closing");
}

static oriel_status_t connect_to(oriel_peer_t *peer, bool with_error_handling, ucp_ep_h *ep_p)
{
    const ucp_ep_params_t params = {
        .field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS | UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE |
                      UCP_EP_PARAM_FIELD_ERR_HANDLER,
        .address = (const void *)peer->address,
        .err_mode = with_error_handling ? UCP_ERR_HANDLING_MODE_PEER : UCP_ERR_HANDLING_MODE_NONE,
        .err_handler = {on_error, peer},
    };
    if (ucp_ep_create(peer->worker->ucp, &params, ep_p) == UCS_OK) {
        return ORIEL_OK;
    }
    oriel_peer_fail(peer, "UCX cannot connect to it (see UCX_TLS and UCX_NET_DEVICES)");
    return refuse(peer);
}

oriel_status_t oriel_endpoint_open(oriel_peer_t *peer)
{
    oriel_worker_t *worker = peer->worker;
    if (peer->fate.severed || worker->disconnected) {
        return refuse(peer);
    }
    if (peer->endpoint != NULL) {
        return ORIEL_OK;
    }
    const oriel_settings_t *settings = worker->settings;
    oriel_endpoint_t *endpoint = calloc(1, sizeof(*endpoint));
    if (endpoint == NULL) {
        return oriel_fail_no_memory("an endpoint");
    }

    oriel_status_t status = ORIEL_OK;
    endpoint->staging = &worker->staging;
    if (settings->staging == ORIEL_STAGING_ENDPOINT) {
        endpoint->staging = &endpoint->own_staging;
        status = oriel_staging_create(endpoint->staging, worker->heap->supply.ucp,
                                      settings->staging_peer_size, settings->fragment_size);
    }
    if (status == ORIEL_OK) {
        status = connect_to(peer, handles_errors(peer), &endpoint->ucp);
    }
    if (status != ORIEL_OK) {
        oriel_staging_destroy(&endpoint->own_staging);
        free(endpoint);
        return status;
    }
    find_transport(endpoint);
    choose_sizes(endpoint, settings->fragment_size);
    peer->endpoint = endpoint;
    return ORIEL_OK;
}

/*
 * From 1.16, UCX has no atomics on an endpoint with error handling. It pairs the endpoints of two
 * workers in the order in which they were made, which is the same on both sides.
 */
oriel_status_t oriel_endpoint_open_for_atomics(oriel_peer_t *peer)
{
    oriel_endpoint_t *endpoint = peer->endpoint;
    if (endpoint->for_atomics == NULL && !handles_errors(peer)) {
        endpoint->for_atomics = endpoint->ucp;
    }
    return endpoint->for_atomics != NULL ? ORIEL_OK
                                         : connect_to(peer, false, &endpoint->for_atomics);
}

static void on_closed(void *request, ucs_status_t status, void *worker)
{
    (void)status;
    ((oriel_worker_t *)worker)->closing_endpoints--;
    ucp_request_free(request);
}

static ucp_request_param_t closing_params(oriel_worker_t *worker, uint32_t flags)
{
    return (ucp_request_param_t){
        .op_attr_mask =
            UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA | UCP_OP_ATTR_FIELD_FLAGS,
        .flags = flags,
        .cb.send = on_closed,
        .user_data = worker,
    };
}

static void begin_close(oriel_worker_t *worker, ucp_ep_h ep)
{
    const ucp_request_param_t params = closing_params(worker, 0);
    ucs_status_ptr_t request = ucp_ep_close_nbx(ep, &params);
    worker->closing_endpoints += UCS_PTR_IS_PTR(request) ? 1 : 0;
}

static void await_closing(oriel_worker_t *worker, uint64_t deadline)
{
    while (worker->closing_endpoints > 0 && oriel_now() < deadline) {
        if (ucp_worker_progress(worker->ucp) == 0) {
            sched_yield();
        }
    }
}

static void on_cancelled(void *request, ucs_status_t status, void *arg)
{
    oriel_peer_t *peer = arg;
    peer->fate.cancelling = false;
    oriel_failures_unsettle(peer->worker);
    on_closed(request, status, peer->worker);
}

void oriel_endpoint_sever(oriel_peer_t *peer)
{
    peer->fate.severed = true;
    if (peer->endpoint != NULL && handles_errors(peer) && !peer->worker->disconnected) {
        ucp_request_param_t params = closing_params(peer->worker, UCP_EP_CLOSE_FLAG_FORCE);
        params.cb.send = on_cancelled;
        params.user_data = peer;
        peer->fate.cancelling = UCS_PTR_IS_PTR(ucp_ep_close_nbx(peer->endpoint->ucp, &params));
        peer->worker->closing_endpoints += peer->fate.cancelling;
        peer->endpoint->ucp = NULL;
    }
}

void oriel_endpoints_close(oriel_worker_t *worker)
{
    bool any_severed = false;
    ORIEL_LIST_FOR_EACH (node, &worker->peers) {
        any_severed |= oriel_peer_at(node)->fate.severed;
        const oriel_endpoint_t *endpoint = oriel_peer_at(node)->endpoint;
        if (endpoint == NULL || oriel_peer_at(node)->fate.severed) {
            continue; /* closing flushes, which a failed peer would not answer */
        }
        if (endpoint->for_atomics != NULL && endpoint->for_atomics != endpoint->ucp) {
            begin_close(worker, endpoint->for_atomics);
        }
        begin_close(worker, endpoint->ucp);
    }
    uint64_t deadline = oriel_now() + CLOSE_PATIENCE;
    await_closing(worker, deadline);
    /* UCX 1.13 aborts if it is destroyed while answering a rank that brings bad news. */
    if (oriel_peek(&worker->failures) > 0 && !any_severed && worker->closing_endpoints == 0) {
        const ucp_request_param_t params = closing_params(worker, 0);
        ucs_status_ptr_t request = ucp_worker_flush_nbx(worker->ucp, &params);
        worker->closing_endpoints += UCS_PTR_IS_PTR(request) ? 1 : 0;
        await_closing(worker, deadline);
    }
}
