#include "net/lifecycle.h"

#include "base/hash.h"
#include "memory/domain.h"
#include "memory/ucx_segments.h"
#include "net/abort.h"
#include "net/disconnect.h"
#include "net/mailbox.h"
#include "net/progress_thread.h"
#include "net/query.h"
#include "net/request.h"

#include <stdlib.h>

static ucs_status_t on_message(void *arg, const void *header, size_t header_size, void *data,
                               size_t size, const ucp_am_recv_param_t *about)
{
    if ((about->recv_attr & UCP_AM_RECV_ATTR_FLAG_RNDV) != 0) {
        return UCS_OK; /* no rank sends such a message, and `data` is only a descriptor */
    }
    /* With an attachment, the message proper travels as UCX's header. */
    oriel_reader_t reader = header_size > 0 ? (oriel_reader_t){header, header_size, data, size}
                                            : (oriel_reader_t){data, size, NULL, 0};
    const oriel_receiver_t *receiver = arg;
    oriel_lane_t *lane = receiver->lane;
    bool nested = lane->in_handler; /* UCX delivers a message to oneself within the send */
    lane->in_handler = true;
    receiver->handler(lane, &reader);
    lane->in_handler = nested;
    return UCS_OK;
}

/* The topic is the index of the sender's lane, and the body is its UCX address. */
static bool connect_back(oriel_peer_t *sender, uint64_t topic, oriel_reader_t body)
{
    if (topic >= ORIEL_LANES_MAX || body.left == 0 || oriel_peer_is_gone(sender)) {
        return true;
    }
    oriel_endpoint_t *endpoint;
    if (oriel_endpoint_open_to(sender->net->lanes[0], sender, (unsigned)topic, body.next,
                               &endpoint) == ORIEL_OK) {
        return oriel_control_message_send_on(endpoint, ORIEL_AM_REPORT, ORIEL_REPORT_ALIVE,
                                             (oriel_body_t){0});
    }
    if (!oriel_peer_has_failed(sender)) {
        oriel_net_fail_self(sender->net, "it had no memory for a connection");
    }
    return true;
}

static void receive_lane(oriel_lane_t *lane, oriel_reader_t *reader)
{
    oriel_control_message_defer(lane, reader, connect_back);
}

/* The other lanes only send, so nothing comes to them but replies and goodbyes. */
static oriel_status_t install_handlers(oriel_lane_t *lane)
{
    const oriel_handler_t handlers[ORIEL_AM_COUNT] = {
        [ORIEL_AM_BATCH] = lane->net->config.receive_batch,
        [ORIEL_AM_REPLY] = lane->net->config.receive_reply,
        [ORIEL_AM_REPORT] = oriel_report_receive,
        [ORIEL_AM_DATA] = oriel_control_message_keep,
        [ORIEL_AM_QUERY] = oriel_query_receive,
        [ORIEL_AM_MAILBOX] = oriel_mailbox_receive,
        [ORIEL_AM_CHECK] = lane->net->config.receive_check,
        [ORIEL_AM_ABORT] = oriel_abort_receive,
        [ORIEL_AM_LANE] = receive_lane};
    oriel_status_t status = ORIEL_OK;
    for (unsigned id = 0; status == ORIEL_OK && id < ORIEL_AM_COUNT; id++) {
        lane->receivers[id] = (oriel_receiver_t){lane, handlers[id]};
        const ucp_am_handler_param_t params = {
            .field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_FLAGS |
                          UCP_AM_HANDLER_PARAM_FIELD_CB | UCP_AM_HANDLER_PARAM_FIELD_ARG,
            .id = id,
            .flags = UCP_AM_FLAG_WHOLE_MSG,
            .cb = on_message,
            .arg = &lane->receivers[id],
        };
        if (lane->index == 0 || id == ORIEL_AM_REPLY || id == ORIEL_AM_REPORT) {
            status = oriel_ucx_check(ucp_worker_set_am_recv_handler(lane->ucp, &params),
                                     "set a handler");
        }
    }
    return status;
}

static oriel_status_t start_ucp(oriel_lane_t *lane)
{
    const ucp_worker_params_t params = {.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
                                        .thread_mode = UCS_THREAD_MODE_SERIALIZED};
    ucp_worker_h ucp;
    oriel_status_t status = oriel_ucx_check(
        oriel_ucx_worker_create(oriel_heap_ucp(lane->net->config.heap), &params, &ucp),
        "create a worker");
    if (status != ORIEL_OK) {
        return status;
    }
    lane->ucp = ucp;
    status = install_handlers(lane);
    if (status == ORIEL_OK && lane->index == 0) {
        status = oriel_transports_query_atomics(oriel_net_transports(lane->net), ucp,
                                                &lane->net->has_nic_atomics);
    }
    if (status != ORIEL_OK) {
        return status;
    }
    return oriel_ucx_check(ucp_worker_get_address(ucp, &lane->address, &lane->address_size),
                           "provide an address");
}

static oriel_status_t create_pools(oriel_lane_t *lane)
{
    const oriel_net_config_t *config = &lane->net->config;
    const oriel_settings_t *settings = config->settings;
    lane->slot_memory = malloc(settings->slots * config->slot_size);
    if (lane->slot_memory == NULL) {
        return oriel_fail_no_memory("the operation slots (see ORIEL_SLOTS)");
    }
    oriel_pool_init(&lane->slots, lane->slot_memory, config->slot_size, settings->slots);
    if (settings->staging == ORIEL_STAGING_ENDPOINT) {
        return ORIEL_OK;
    }
    return oriel_staging_create(&lane->staging, oriel_heap_ucp(config->heap),
                                settings->staging_size, settings->fragment_size);
}

/* UCX goes first, as it calls back into packets and slots for the sends that it cancels. */
static void close_lane(oriel_lane_t *lane)
{
    if (lane->address != NULL) {
        ucp_worker_release_address(lane->ucp, lane->address);
    }
    if (lane->ucp != NULL) {
        ucp_worker_destroy(lane->ucp);
    }
    oriel_requests_destroy(lane);
    ORIEL_LIST_FOR_EACH (node, &lane->orphans) {
        free(node);
    }
    ORIEL_LIST_FOR_EACH (node, &lane->endpoints) {
        oriel_endpoint_t *endpoint = oriel_endpoint_at(node);
        oriel_mailbox_release(endpoint);
        oriel_staging_destroy(&endpoint->own_staging);
        free(endpoint);
    }
    oriel_staging_destroy(&lane->staging);
    oriel_table_destroy(&lane->links);
    free(lane->slot_memory);
    free(lane->mailboxes);
    pthread_mutex_destroy(&lane->mutex);
    free(lane);
}

static oriel_lane_t *new_lane(oriel_net_t *net, unsigned index)
{
    oriel_lane_t *lane = aligned_alloc(alignof(oriel_lane_t), sizeof(*lane));
    if (lane == NULL) {
        return NULL;
    }
    *lane = (oriel_lane_t){.net = net, .index = index};
    lane->polling = index == 0 ? oriel_block_address(net->polling_block) : &lane->private_polling;
    *lane->polling =
        (oriel_polling_t){.id = net->id, .has_thread = net->has_thread, .stopped = true};
    pthread_mutex_init(&lane->mutex, NULL);
    oriel_list_init(&lane->sends);
    oriel_list_init(&lane->retries);
    oriel_list_init(&lane->endpoints);
    oriel_list_init(&lane->open_requests);
    oriel_list_init(&lane->finished_requests);
    oriel_list_init(&lane->orphans);
    return lane;
}

static oriel_status_t open_lane(oriel_net_t *net, unsigned index)
{
    oriel_lane_t *lane = new_lane(net, index);
    if (lane == NULL) {
        return oriel_fail_no_memory("a lane");
    }
    net->lanes[index] = lane;
    oriel_status_t status = create_pools(lane);
    if (status == ORIEL_OK) {
        status = start_ucp(lane);
    }
    if (status == ORIEL_OK && net->has_thread) {
        status = oriel_progress_thread_start(lane);
    }
    if (status != ORIEL_OK) {
        net->lanes[index] = NULL;
        close_lane(lane);
        return status;
    }
    net->open_lanes |= 1U << index;
    return ORIEL_OK;
}

/* Only the threads that need a lane are counted, so that they share none until all are taken. */
static unsigned place_of_thread(void)
{
    static atomic_uint threads;
    static _Thread_local unsigned place_plus_one;
    if (place_plus_one == 0) {
        place_plus_one = ++threads;
    }
    return place_plus_one - 1;
}

oriel_lane_t *oriel_lane_of_thread(oriel_net_t *net)
{
    size_t lanes = net->config.settings->lanes;
    if (lanes == 1) {
        return NULL;
    }
    unsigned index = 1 + (unsigned)(place_of_thread() % (lanes - 1));
    pthread_mutex_lock(&net->lanes_mutex);
    bool open = net->lanes[index] != NULL || open_lane(net, index) == ORIEL_OK;
    pthread_mutex_unlock(&net->lanes_mutex);
    return open ? net->lanes[index] : NULL;
}

oriel_endpoint_t *oriel_lane_connect(oriel_lane_t *lane, oriel_peer_t *peer)
{
    oriel_endpoint_t *endpoint;
    if (oriel_peer_has_failed(peer) || oriel_endpoint_open(lane, peer, &endpoint) != ORIEL_OK) {
        return NULL;
    }
    endpoint->introduced =
        endpoint->introduced ||
        oriel_control_message_send_on(endpoint, ORIEL_AM_LANE, lane->index,
                                      oriel_body_of(lane->address, lane->address_size));
    return endpoint->introduced ? endpoint : NULL;
}

oriel_status_t oriel_net_open(oriel_net_t *net, const oriel_net_config_t *config)
{
    net->config = *config;
    net->has_thread = config->settings->progress == ORIEL_PROGRESS_THREAD;
    pthread_mutex_init(&net->mutex, NULL);
    pthread_mutex_init(&net->lanes_mutex, NULL);
    oriel_list_init(&net->directories);
    oriel_location_find(&net->location);
    /* The name is random. A pid would not do, as ranks in containers may all have the same. */
    net->id = oriel_hash_number(net->location.node, oriel_heap_ticket(config->heap).name);

    const oriel_block_spec_t spec = {.size = sizeof(oriel_polling_t),
                                     .alignment = ORIEL_CACHE_LINE,
                                     .numa = config->settings->numa,
                                     .shared = config->settings->shared_memory};
    oriel_status_t status = oriel_heap_allocate(config->heap, &spec, &net->polling_block);
    if (status == ORIEL_OK) {
        status = open_lane(net, 0);
    }
    if (status != ORIEL_OK) {
        oriel_net_close(net);
    }
    return status;
}

/* Without a goodbye, the end of a connection would be taken for a failure, and reported. */
static void say_goodbye(oriel_lane_t *lane)
{
    oriel_failures_settle(lane);
    ORIEL_LIST_FOR_EACH (node, &lane->endpoints) {
        oriel_endpoint_t *endpoint = oriel_endpoint_at(node);
        if (!oriel_peer_is_self(endpoint->peer)) {
            oriel_control_message_send_on(endpoint, ORIEL_AM_REPORT, ORIEL_REPORT_GOODBYE,
                                          (oriel_body_t){0});
        }
    }
}

void oriel_net_disconnect(oriel_net_t *net)
{
    for (unsigned left = net->open_lanes; left != 0; left &= left - 1) {
        oriel_progress_thread_stop(net->lanes[__builtin_ctz(left)]);
    }
    oriel_endpoints_await_welcomes(net);
    for (unsigned left = net->open_lanes; left != 0; left &= left - 1) {
        say_goodbye(net->lanes[__builtin_ctz(left)]);
    }
    net->disconnected = true;
    oriel_endpoints_close(net);
    oriel_lane_run_tasks(net->lanes[0]); /* with nobody left to answer, this frees them */
}

void oriel_net_close(oriel_net_t *net)
{
    for (unsigned left = atomic_exchange(&net->open_lanes, 0); left != 0; left &= left - 1) {
        close_lane(net->lanes[__builtin_ctz(left)]);
    }
    ORIEL_FOR_EACH_PEER (peer, net) {
        oriel_control_messages_drop(peer);
    }
    oriel_peers_destroy(net);
    oriel_table_destroy(&net->ports);
    oriel_heap_free(net->config.heap, net->polling_block);
    pthread_mutex_destroy(&net->lanes_mutex);
    pthread_mutex_destroy(&net->mutex);
}
