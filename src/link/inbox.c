#include "link/inbox.h"

#include <stdlib.h>

/* A short batch can ask for any amount of data. After this much, the other origins get a turn. */
#define TURN_BYTES (256 * ORIEL_KIB)

typedef struct batch {
    oriel_batch_header_t header;
    oriel_reader_t reader;
} batch_t;

typedef struct held_batch {
    oriel_list_t node;
    batch_t batch;
    char bytes[];
} held_batch_t;

static held_batch_t *held_at(oriel_list_t *node)
{
    return ORIEL_CONTAINER_OF(node, held_batch_t, node);
}

static oriel_net_t *net_of(const oriel_inbox_t *inbox)
{
    return oriel_port_net(&inbox->channels->port);
}

static void send_reply(oriel_inbox_t *inbox, const void *attachment, size_t size)
{
    if (inbox->reply != NULL) {
        *(oriel_reply_header_t *)oriel_packet_bytes(inbox->reply) =
            (oriel_reply_header_t){inbox->reply_link, inbox->applied, inbox->refusal};
        oriel_packet_send(inbox->reply, attachment, size);
        inbox->reply = NULL;
    }
}

static bool open_reply(oriel_inbox_t *inbox)
{
    if (inbox->reply == NULL) {
        inbox->reply = oriel_packet_take(inbox->endpoint, ORIEL_PACKET_REPLY, false);
        if (inbox->reply == NULL) {
            return false;
        }
        oriel_packet_append(inbox->reply, sizeof(oriel_reply_header_t));
    }
    return true;
}

static bool has_results(const oriel_packet_t *reply)
{
    return oriel_packet_size(reply) > sizeof(oriel_reply_header_t);
}

size_t oriel_inbox_result_max(const oriel_inbox_t *inbox)
{
    return oriel_packet_capacity(oriel_net_settings(net_of(inbox))->fragment_size) -
           sizeof(oriel_reply_header_t) - sizeof(oriel_result_t);
}

static bool turn_is_over(const oriel_inbox_t *inbox)
{
    return inbox->turn_bytes >= TURN_BYTES;
}

bool oriel_inbox_reserve(oriel_inbox_t *inbox, size_t size)
{
    if (turn_is_over(inbox)) {
        return false;
    }
    if (inbox->reply != NULL && has_results(inbox->reply) &&
        oriel_packet_room(inbox->reply) < sizeof(oriel_result_t) + size) {
        send_reply(inbox, NULL, 0);
    }
    return open_reply(inbox);
}

static void add_result_header(oriel_inbox_t *inbox, uint32_t slot, uint32_t size)
{
    const oriel_result_t result = {slot, size};
    inbox->turn_bytes += size;
    memcpy(oriel_packet_append(inbox->reply, sizeof(result)), &result, sizeof(result));
}

void *oriel_inbox_add_result(oriel_inbox_t *inbox, uint32_t slot, uint32_t size)
{
    add_result_header(inbox, slot, size);
    return oriel_packet_append(inbox->reply, size);
}

/* The window's own registration would not do, as a send may end after the window has gone. */
static void use_pin(const oriel_inbox_t *inbox, const void *window, size_t size)
{
    oriel_channels_t *channels = inbox->channels;
    if (size == 0 || !oriel_endpoint_limits(inbox->endpoint)->registers) {
        return;
    }
    if (channels->pin == NULL) {
        channels->pin =
            oriel_pin_create(oriel_heap_ucp(oriel_net_heap(net_of(inbox))), window, size);
    }
    oriel_packet_use_registration(inbox->reply, oriel_pin_handle(channels->pin), channels->pin);
}

bool oriel_inbox_send_attached(oriel_inbox_t *inbox, uint32_t slot, const void *data, uint32_t size,
                               const void *window, size_t window_size)
{
    send_reply(inbox, NULL, 0);
    if (turn_is_over(inbox) || !open_reply(inbox)) {
        return false;
    }
    add_result_header(inbox, slot, size);
    oriel_packet_borrow(inbox->reply, &inbox->channels->port);
    use_pin(inbox, window, window_size);
    send_reply(inbox, data, size);
    return true;
}

static bool has_met_malformed(const oriel_inbox_t *inbox)
{
    return inbox->refusal.size == ORIEL_MALFORMED_SIZE;
}

void oriel_inbox_refuse(oriel_inbox_t *inbox, int64_t offset, uint64_t size)
{
    inbox->refusal.count++;
    if (!has_met_malformed(inbox)) {
        inbox->refusal.offset = offset;
        inbox->refusal.size = size;
    }
}

void oriel_inbox_refuse_malformed(oriel_inbox_t *inbox, oriel_reader_t *reader)
{
    oriel_inbox_refuse(inbox, 0, ORIEL_MALFORMED_SIZE);
    reader->left = 0;
}

/* Returns false if there is no connection to the batch's lane yet. */
static bool address_replies(oriel_inbox_t *inbox, const oriel_batch_header_t *header)
{
    if (ORIEL_UNLIKELY(inbox->endpoint == NULL || inbox->reply_lane != header->lane)) {
        const oriel_lane_t *lane = oriel_net_lane(net_of(inbox));
        inbox->reply_lane = header->lane;
        inbox->endpoint = oriel_endpoint_find(lane, inbox->peer, header->lane);
        /* No more lanes of a peer that has left get a connection, but its batches still count. */
        if (inbox->endpoint == NULL && oriel_peer_has_left(inbox->peer)) {
            inbox->endpoint = oriel_endpoint_find(lane, inbox->peer, 0);
        }
    }
    inbox->reply_link = header->link;
    return inbox->endpoint != NULL;
}

/* Serves the batch that is next in order. Returns false if it has to be served again. */
static bool serve(oriel_inbox_t *inbox, batch_t *batch)
{
    bool done = address_replies(inbox, &batch->header) &&
                inbox->channels->serve(inbox->channels, inbox, &batch->reader);
    if (done && (batch->header.wants_ack || has_met_malformed(inbox))) {
        done = open_reply(inbox);
    }
    inbox->applied += done;
    if (inbox->reply != NULL && !done && !has_results(inbox->reply)) {
        oriel_packet_drop(inbox->reply);
        inbox->reply = NULL;
    }
    send_reply(inbox, NULL, 0);
    return done;
}

/* UCX's buffer is not kept, because holding those would stop its shared-memory transports. */
static void hold(oriel_inbox_t *inbox, const batch_t *batch)
{
    const oriel_reader_t *reader = &batch->reader;
    held_batch_t *held = malloc(sizeof(*held) + reader->left + reader->attachment_size);
    if (held == NULL) {
        oriel_net_fail_self(net_of(inbox), "it had no memory to keep a message");
        return;
    }
    memcpy(held->bytes, reader->next, reader->left);
    if (reader->attachment_size > 0) {
        memcpy(held->bytes + reader->left, reader->attachment, reader->attachment_size);
    }
    held->batch =
        (batch_t){batch->header,
                  {held->bytes, reader->left, held->bytes + reader->left, reader->attachment_size}};
    oriel_list_t *after = inbox->held.previous;
    while (after != &inbox->held &&
           held_at(after)->batch.header.sequence > batch->header.sequence) {
        after = after->previous;
    }
    oriel_list_append(after->next, &held->node);
}

static bool holds(oriel_inbox_t *inbox, uint64_t sequence)
{
    ORIEL_LIST_FOR_EACH (node, &inbox->held) {
        if (held_at(node)->batch.header.sequence == sequence) {
            return true;
        }
    }
    return false;
}

static bool holds_next(oriel_inbox_t *inbox)
{
    return !oriel_list_is_empty(&inbox->held) &&
           held_at(inbox->held.next)->batch.header.sequence == inbox->applied + 1;
}

/*
 * A peer's first batch is held until this has connected to the peer. An endpoint made within the
 * handler would take the TCP connection over while UCX still reads from it, which crashes UCX 1.13.
 */
static void connect_to_origin(const oriel_inbox_t *inbox)
{
    oriel_endpoint_t *endpoint;
    if (oriel_endpoint_open(oriel_net_lane(net_of(inbox)), inbox->peer, &endpoint) != ORIEL_OK &&
        !oriel_peer_has_failed(inbox->peer)) {
        oriel_net_fail_self(net_of(inbox), "it had no memory for a connection");
    }
}

static oriel_task_result_t take_turn(oriel_task_t *task)
{
    oriel_inbox_t *inbox = ORIEL_CONTAINER_OF(task, oriel_inbox_t, retry);
    const oriel_port_t *port = &inbox->channels->port;
    if (inbox->endpoint == NULL && !oriel_port_is_revoked(port)) {
        connect_to_origin(inbox);
    }
    bool advanced = false;
    inbox->turn_bytes = 0;
    ORIEL_LIST_FOR_EACH (node, &inbox->held) {
        batch_t *batch = &held_at(node)->batch;
        if (batch->header.sequence != inbox->applied + 1 || oriel_port_is_revoked(port)) {
            break;
        }
        size_t left = batch->reader.left;
        if (turn_is_over(inbox) || !serve(inbox, batch)) {
            return advanced || batch->reader.left < left ? ORIEL_TASK_ADVANCED : ORIEL_TASK_BLOCKED;
        }
        advanced = true;
        inbox->turn_bytes += left + batch->reader.attachment_size;
        oriel_list_remove(node);
        free(held_at(node));
    }
    return ORIEL_TASK_DONE;
}

static ORIEL_NOINLINE oriel_inbox_t *create(oriel_channels_t *channels, int rank)
{
    oriel_inbox_t *inbox = malloc(sizeof(*inbox));
    if (inbox == NULL) {
        oriel_net_fail_self(oriel_port_net(&channels->port), "it had no memory to keep a message");
        return NULL;
    }
    *inbox = (oriel_inbox_t){
        .channels = channels, .rank = rank, .peer = oriel_port_peer(&channels->port, rank)};
    oriel_task_init(&inbox->retry, take_turn);
    oriel_list_init(&inbox->held);
    oriel_channels_use(channels, rank)->inbox = inbox;
    return inbox;
}

void oriel_inbox_destroy(oriel_inbox_t *inbox)
{
    if (inbox == NULL) {
        return;
    }
    ORIEL_LIST_FOR_EACH (node, &inbox->held) {
        free(held_at(node));
    }
    oriel_task_cancel(&inbox->retry);
    free(inbox);
}

/* Returns NULL for an unlock that nobody waited for, say, to a window that has been freed. */
static oriel_inbox_t *find(const oriel_lane_t *lane, const oriel_batch_header_t *header)
{
    oriel_port_t *port = oriel_port_find(oriel_lane_net(lane), header->port);
    if (port == NULL || oriel_port_is_revoked(port) ||
        header->origin >= (uint32_t)oriel_port_size(port) || header->lane >= ORIEL_LANES_MAX) {
        return NULL;
    }
    oriel_channels_t *channels = ORIEL_CONTAINER_OF(port, oriel_channels_t, port);
    oriel_inbox_t *inbox = channels->of[header->origin].inbox;
    return inbox != NULL ? inbox : create(channels, (int)header->origin);
}

void oriel_inbox_receive(oriel_lane_t *lane, oriel_reader_t *reader)
{
    batch_t batch;
    oriel_inbox_t *inbox = oriel_reader_copy(reader, &batch.header, sizeof(batch.header))
                               ? find(lane, &batch.header)
                               : NULL;
    if (inbox == NULL) {
        return;
    }
    batch.reader = *reader;
    oriel_peer_note_heard(inbox->peer);
    inbox->turn_bytes = 0;
    uint64_t ahead = batch.header.sequence - (inbox->applied + 1);
    if (ahead >= ORIEL_CREDITS || holds(inbox, batch.header.sequence)) {
        oriel_peer_fail(inbox->peer, "it sent a message out of turn");
    } else if (ahead > 0 || !serve(inbox, &batch)) {
        hold(inbox, &batch);
    }
    if (holds_next(inbox)) {
        oriel_lane_schedule(lane, &inbox->retry);
    }
}
