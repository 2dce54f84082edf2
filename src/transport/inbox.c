#include "transport/inbox.h"

#include "transport/endpoint.h"
#include "transport/worker.h"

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

static oriel_inbox_t *open_inbox(oriel_port_t *port, const oriel_batch_header_t *header)
{
    oriel_peer_t *peer = port->peers[header->origin];
    oriel_inbox_t *inbox = malloc(sizeof(*inbox));
    if (inbox == NULL) {
        oriel_worker_resign(port->worker, "it had no memory to keep a message");
        return NULL;
    }
    *inbox = (oriel_inbox_t){
        .port = port, .peer = peer, .rank = (int)header->origin, .reply_port = header->reply_port};
    oriel_list_init(&inbox->held);
    oriel_list_init(&inbox->stalled_node);
    port->channels[header->origin].inbox = inbox;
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
    oriel_list_remove(&inbox->stalled_node);
    free(inbox);
}

static void send_reply(oriel_inbox_t *inbox, const void *attachment, size_t size)
{
    if (inbox->reply == NULL) {
        return;
    }
    const oriel_reply_header_t header = {.port = inbox->reply_port,
                                         .applied = inbox->applied,
                                         .refusal = inbox->refusal,
                                         .target = (uint32_t)inbox->port->rank};
    memcpy(inbox->reply->bytes, &header, sizeof(header));
    oriel_packet_send(inbox->reply, attachment, size);
    inbox->reply = NULL;
}

static bool open_reply(oriel_inbox_t *inbox)
{
    if (inbox->reply == NULL) {
        inbox->reply = oriel_packet_take(inbox->peer, ORIEL_PACKET_REPLY);
        if (inbox->reply == NULL) {
            return false;
        }
        oriel_packet_append(inbox->reply, sizeof(oriel_reply_header_t));
    }
    return true;
}

size_t oriel_inbox_result_max(const oriel_inbox_t *inbox)
{
    return oriel_packet_capacity(inbox->port->worker->settings->fragment_size) -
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
    if (inbox->reply != NULL && inbox->reply->size > sizeof(oriel_reply_header_t) &&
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

bool oriel_inbox_send_attached(oriel_inbox_t *inbox, uint32_t slot, const void *data, uint32_t size)
{
    send_reply(inbox, NULL, 0);
    if (turn_is_over(inbox) || !open_reply(inbox)) {
        return false;
    }
    add_result_header(inbox, slot, size);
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

/* Serves the batch that is next in order; false if it has to be served again. */
static bool serve(oriel_inbox_t *inbox, batch_t *batch)
{
    bool done = inbox->port->serve(inbox, &batch->reader);
    if (done && (batch->header.wants_ack || has_met_malformed(inbox))) {
        done = open_reply(inbox);
    }
    inbox->applied += done;
    if (inbox->reply != NULL && !done && inbox->reply->size == sizeof(oriel_reply_header_t)) {
        oriel_packet_drop(inbox->reply);
        inbox->reply = NULL;
    }
    send_reply(inbox, NULL, 0);
    return done;
}

/* UCX's buffer is not kept: holding those would stop its shared-memory transports for all. */
static void hold(oriel_inbox_t *inbox, const batch_t *batch)
{
    const oriel_reader_t *reader = &batch->reader;
    held_batch_t *held = malloc(sizeof(*held) + reader->left + reader->attachment_size);
    if (held == NULL) {
        oriel_worker_resign(inbox->port->worker, "it had no memory to keep a message");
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

static bool holds_next(oriel_inbox_t *inbox)
{
    return !oriel_list_is_empty(&inbox->held) &&
           held_at(inbox->held.next)->batch.header.sequence == inbox->applied + 1;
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

void oriel_inbox_receive(oriel_worker_t *worker, oriel_reader_t *reader)
{
    batch_t batch;
    if (!oriel_reader_copy(reader, &batch.header, sizeof(batch.header))) {
        return;
    }
    batch.reader = *reader;
    oriel_port_t *port = oriel_port_find(worker, batch.header.port, batch.header.origin);
    if (port == NULL || oriel_port_is_poisoned(port)) {
        return; /* an unlock that nobody waited for, say, to a window that has been freed */
    }
    oriel_inbox_t *inbox = port->channels[batch.header.origin].inbox;
    if (inbox == NULL && (inbox = open_inbox(port, &batch.header)) == NULL) {
        return;
    }

    inbox->peer->fate.silence = 0;
    inbox->turn_bytes = 0;
    uint64_t ahead = batch.header.sequence - (inbox->applied + 1);
    if (ahead >= ORIEL_CREDITS || holds(inbox, batch.header.sequence)) {
        oriel_peer_fail(inbox->peer, "it sent a message out of turn");
    } else if (ahead > 0 || inbox->peer->endpoint == NULL || !serve(inbox, &batch)) {
        hold(inbox, &batch);
    }
    if (holds_next(inbox) && !oriel_list_is_linked(&inbox->stalled_node)) {
        oriel_list_append(&worker->stalled_inboxes, &inbox->stalled_node);
    }
}

/* Returns whether it got anywhere. */
static bool take_turn(oriel_inbox_t *inbox)
{
    /*
     * A peer's first batch is held for this. An endpoint made within the handler would take the TCP
     * connection over while UCX is still reading from it, which crashes UCX 1.13.
     */
    if (oriel_endpoint_open(inbox->peer) != ORIEL_OK) {
        if (inbox->peer->fate.failure == NULL) {
            oriel_worker_resign(inbox->port->worker, "it had no memory for a connection");
        }
        oriel_list_remove(&inbox->stalled_node);
        return false;
    }
    bool advanced = false;
    inbox->turn_bytes = 0;
    ORIEL_LIST_FOR_EACH (node, &inbox->held) {
        batch_t *batch = &held_at(node)->batch;
        if (batch->header.sequence != inbox->applied + 1 || oriel_port_is_poisoned(inbox->port)) {
            break;
        }
        size_t left = batch->reader.left;
        if (turn_is_over(inbox) || !serve(inbox, batch)) {
            return advanced || batch->reader.left < left;
        }
        advanced = true;
        inbox->turn_bytes += left + batch->reader.attachment_size;
        oriel_list_remove(node);
        free(held_at(node));
    }
    oriel_list_remove(&inbox->stalled_node);
    return advanced;
}

/* Those that got anywhere go to the back, so that what is scarce goes to the others next. */
unsigned oriel_inboxes_retry(oriel_worker_t *worker)
{
    oriel_list_t back;
    oriel_list_init(&back);
    unsigned advanced = 0;
    ORIEL_LIST_FOR_EACH (node, &worker->stalled_inboxes) {
        if (!take_turn(ORIEL_CONTAINER_OF(node, oriel_inbox_t, stalled_node))) {
            continue;
        }
        advanced++;
        if (oriel_list_is_linked(node)) {
            oriel_list_remove(node);
            oriel_list_append(&back, node);
        }
    }
    ORIEL_LIST_FOR_EACH (node, &back) {
        oriel_list_remove(node);
        oriel_list_append(&worker->stalled_inboxes, node);
    }
    return advanced;
}
