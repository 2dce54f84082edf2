#include "net/endpoint.h"

#include "base/capture.h"
#include "memory/domain.h"

#include <stdio.h>
#include <stdlib.h>

/* What fits, with UCX's own headers, in a segment of its shared-memory and verbs transports. */
enum { SMALL_SEGMENT = 8128 };

/* The transport that UCX has chosen for messages, and the capabilities of those for each use. */
typedef struct choice {
    char transport[48]; /* of messages */
    unsigned messages;
    unsigned transfers;
    unsigned atomics;
} choice_t;

static bool has_word(const char *line, const char *word)
{
    const char *found = line;
    while ((found = strstr(found + 1, word)) != NULL) {
        if (found[-1] == ' ' && strchr(" #", found[strlen(word)]) != NULL) {
            return true;
        }
    }
    return false;
}

/*
 * A line of the report reads "lane[0]:  1:tcp/lo.0 md[1] -> ... rma_bw#0 amo#0 am". The old
 * protocols put and get on other lanes than rma_bw, and the report has a line "put[0]" for each.
 */
static void read_lane(const oriel_transports_t *transports, const char *report, const char *start,
                      choice_t *choice)
{
    char line[256];
    char index[8];
    char transport[sizeof(choice->transport)];
    snprintf(line, sizeof(line), "%.*s", (int)strcspn(start, "\n"), start);
    if (sscanf(line, "lane[%7[0-9]]:%*[^:]:%47s", index, transport) != 2) {
        return;
    }
    unsigned capabilities = oriel_transport_capabilities(transports, transport);
    char put[16];
    snprintf(put, sizeof(put), " put[%s]", index);
    if (oriel_transports_use_new_protocols(transports) ? has_word(line, "rma_bw")
                                                       : strstr(report, put) != NULL) {
        choice->transfers |= capabilities;
    }
    choice->atomics |= has_word(line, "amo") ? capabilities : 0;
    if (has_word(line, "am")) {
        const char *path = strrchr(transport, '.');
        snprintf(choice->transport, sizeof(choice->transport), "%.*s",
                 path != NULL ? (int)(path - transport) : (int)sizeof(transport) - 1, transport);
        choice->messages = capabilities;
    }
}

static void print_endpoint(void *ep, FILE *stream)
{
    ucp_ep_print_info(ep, stream);
}

/* UCX tells what an endpoint's lanes are for only in its report for people. */
static choice_t read_choice(const oriel_net_t *net, ucp_ep_h ep)
{
    choice_t choice = {.transport = "unknown"};
    char *report = oriel_capture(print_endpoint, ep);
    for (const char *lane = report; lane != NULL && (lane = strstr(lane, "lane[")) != NULL;
         lane++) {
        read_lane(oriel_net_transports(net), report, lane, &choice);
    }
    free(report);
    return choice;
}

/* A message that UCX has to cut is copied once more at the target, to be put together. */
static oriel_limits_t choose_limits(const choice_t *choice, size_t fragment_size)
{
    bool is_tcp = strncmp(choice->transport, "tcp/", strlen("tcp/")) == 0;
    size_t segment = is_tcp ? ORIEL_TCP_SEGMENT : SMALL_SEGMENT;
    size_t attachment_max = oriel_min(4 * fragment_size, segment - ORIEL_ATTACHED_HEAD_MAX);
    return (oriel_limits_t){.message_max =
                                oriel_min(oriel_packet_capacity(fragment_size), segment - 64),
                            .attachment_max = attachment_max,
                            .attachment_min = oriel_min(16 * ORIEL_KIB, attachment_max / 2),
                            .registers = (choice->messages & ORIEL_CAN_NETWORK) != 0 && !is_tcp};
}

static void find_capabilities(oriel_endpoint_t *endpoint)
{
    const choice_t choice = read_choice(endpoint->lane->net, endpoint->ucp);
    memcpy(endpoint->transport, choice.transport, sizeof(endpoint->transport));
    /* Where messages go through shared memory, UCX may put and get that way too. */
    bool on_network = (choice.messages & ORIEL_CAN_NETWORK) != 0;
    endpoint->has_rdma = on_network && (choice.transfers & ORIEL_CAN_RDMA) != 0;
    endpoint->has_cuda_ipc = (choice.transfers & ORIEL_CAN_CUDA_IPC) != 0;
    endpoint->has_nic_atomics = (choice.atomics & ORIEL_CAN_ATOMICS) != 0;
    endpoint->lane->misses_events |= on_network && (choice.messages & ORIEL_CAN_WAKE) == 0;
    if (endpoint->lane->index == 0 && oriel_peer_has_error_handling(endpoint->peer)) {
        oriel_poke(&endpoint->lane->standby.wanted, true);
    }
    endpoint->limits =
        choose_limits(&choice, oriel_net_settings(endpoint->lane->net)->fragment_size);
}

static void on_error(void *peer, ucp_ep_h ep, ucs_status_t status)
{
    (void)ep;
    oriel_peer_fail(peer, ucs_status_string(status));
}

static oriel_status_t refuse(const oriel_peer_t *peer)
{
    const char *failure = peer->health.failure;
    return oriel_fail(ORIEL_ERR_PEER_FAILED, "%s",
                      failure != NULL ? failure : "the context is closing");
}

static oriel_status_t connect_to(const oriel_endpoint_t *endpoint, const void *address,
                                 bool with_error_handling, ucp_ep_h *ep_p)
{
    const ucp_ep_params_t params = {
        .field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS | UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE |
                      UCP_EP_PARAM_FIELD_ERR_HANDLER,
        .address = address,
        .err_mode = with_error_handling ? UCP_ERR_HANDLING_MODE_PEER : UCP_ERR_HANDLING_MODE_NONE,
        .err_handler = {on_error, endpoint->peer},
    };
    if (ucp_ep_create(endpoint->lane->ucp, &params, ep_p) == UCS_OK) {
        return ORIEL_OK;
    }
    if (endpoint->lane->index != 0) {
        return oriel_fail(ORIEL_ERR_TRANSPORT, "UCX cannot make another connection");
    }
    oriel_peer_fail(endpoint->peer, "UCX cannot connect to it (see UCX_TLS and UCX_NET_DEVICES)");
    return refuse(endpoint->peer);
}

oriel_endpoint_t *oriel_endpoint_find(const oriel_lane_t *lane, const oriel_peer_t *peer,
                                      unsigned remote_lane)
{
    oriel_endpoint_t *endpoint = peer->endpoints;
    while (endpoint != NULL && (endpoint->lane != lane || endpoint->remote_lane != remote_lane)) {
        endpoint = endpoint->next;
    }
    return endpoint;
}

static oriel_status_t set_up(oriel_endpoint_t *endpoint, const void *address)
{
    const oriel_net_config_t *config = &endpoint->lane->net->config;
    const oriel_settings_t *settings = config->settings;
    oriel_status_t status = ORIEL_OK;
    endpoint->staged_max =
        oriel_staging_share(settings->staging_peer_size, settings->fragment_size);
    endpoint->staging = &endpoint->lane->staging;
    if (settings->staging == ORIEL_STAGING_ENDPOINT) {
        endpoint->staging = &endpoint->own_staging;
        status = oriel_staging_create(endpoint->staging, oriel_heap_ucp(config->heap),
                                      settings->staging_peer_size, settings->fragment_size);
    }
    if (status == ORIEL_OK) {
        status = connect_to(endpoint, address, oriel_peer_has_error_handling(endpoint->peer),
                            &endpoint->ucp);
    }
    if (status != ORIEL_OK) {
        oriel_staging_destroy(&endpoint->own_staging);
        return status;
    }
    find_capabilities(endpoint);
    return ORIEL_OK;
}

oriel_status_t oriel_endpoint_open_to(oriel_lane_t *lane, oriel_peer_t *peer, unsigned remote_lane,
                                      const void *address, oriel_endpoint_t **endpoint_p)
{
    if (oriel_peer_is_severed(peer) || lane->net->disconnected) {
        return refuse(peer);
    }
    oriel_endpoint_t *endpoint = oriel_endpoint_find(lane, peer, remote_lane);
    if (endpoint == NULL) {
        endpoint = malloc(sizeof(*endpoint));
        if (endpoint == NULL) {
            return oriel_fail_no_memory("an endpoint");
        }
        *endpoint = (oriel_endpoint_t){.lane = lane, .peer = peer, .remote_lane = remote_lane};
        oriel_list_init(&endpoint->loans);
        oriel_status_t status = set_up(endpoint, address);
        if (status != ORIEL_OK) {
            free(endpoint);
            return status;
        }
        oriel_list_append(&lane->endpoints, &endpoint->node);
        while (!atomic_compare_exchange_weak(&peer->endpoints, &endpoint->next, endpoint)) {
        }
    }
    *endpoint_p = endpoint;
    return ORIEL_OK;
}

oriel_status_t oriel_endpoint_open(oriel_lane_t *lane, oriel_peer_t *peer,
                                   oriel_endpoint_t **endpoint_p)
{
    return oriel_endpoint_open_to(lane, peer, 0, peer->address, endpoint_p);
}

/*
 * The new protocols have no atomics on an endpoint with error handling. UCX pairs the endpoints of
 * two workers in the order in which they were made, which is the same on both sides.
 */
oriel_status_t oriel_endpoint_handle(oriel_endpoint_t *endpoint, bool for_atomics, ucp_ep_h *ep_p)
{
    if (endpoint->severed) {
        return refuse(endpoint->peer);
    }
    const oriel_net_t *net = endpoint->lane->net;
    if (!for_atomics || !oriel_peer_has_error_handling(endpoint->peer) ||
        !oriel_transports_use_new_protocols(oriel_net_transports(net))) {
        *ep_p = endpoint->ucp;
        return ORIEL_OK;
    }
    if (endpoint->for_atomics == NULL) {
        oriel_status_t status =
            connect_to(endpoint, endpoint->peer->address, false, &endpoint->for_atomics);
        if (status != ORIEL_OK) {
            return status;
        }
        endpoint->has_nic_atomics =
            (read_choice(net, endpoint->for_atomics).atomics & ORIEL_CAN_ATOMICS) != 0;
    }
    *ep_p = endpoint->for_atomics;
    return ORIEL_OK;
}
