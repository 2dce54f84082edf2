#include "net/mailbox.h"

#include "net/failure.h"

#include <stdlib.h>

enum {
    RING_SIZE = 127 * 1024, /* with its counters, the largest pooled block */
    ENTRY_MAX = 8192 + 2 * ORIEL_CACHE_LINE,
    MESSAGE_MAX = ENTRY_MAX - ORIEL_CACHE_LINE,
    SHORT_MAX = 4 * ORIEL_CACHE_LINE,
    SPARE = 2 * ENTRY_MAX + 2 * ORIEL_CACHE_LINE,
    SENDS_BEFORE_OFFER = 8,
    POLL_MAX = 16 /* entries of one mailbox at a time, so that no peer keeps out the others */
};

/* An entry is this, the message, and its attachment. Where the next will be, the label is 0. */
typedef union label {
    struct {
        uint8_t kind;
        uint8_t handler;
        uint16_t size;
        uint32_t attachment_size;
    };
    uint64_t word;
} label_t;

/*
 * Latency comes mostly from the cache lines that change hands. A sequel is a batch that leaves its
 * route out, because the batch before had the same. So one operation on a word fits in one line.
 */
enum { MESSAGE = 1, BACK_TO_START, SEQUEL };

enum { FIRST_LINE_ROOM = ORIEL_CACHE_LINE - sizeof(label_t) };

typedef struct oriel_ring {
    alignas(ORIEL_CACHE_LINE) atomic_uint accepted; /* not a bool, as a peer may write any value */
    alignas(ORIEL_CACHE_LINE) _Atomic uint64_t read;
    alignas(ORIEL_CACHE_LINE) char bytes[RING_SIZE];
} ring_t;

/* `distance` bytes on from the end's position, which may be as far as the start again. */
static _Atomic uint64_t *label_at(const oriel_ring_end_t *end, size_t distance)
{
    size_t offset = end->offset + distance;
    return (void *)&end->ring->bytes[offset < RING_SIZE ? offset : 0];
}

static char *entry_at(const oriel_ring_end_t *end)
{
    return &end->ring->bytes[end->offset];
}

static void move_on(oriel_ring_end_t *end, size_t distance)
{
    end->position += distance;
    end->offset = end->offset + distance < RING_SIZE ? end->offset + distance : 0;
}

static size_t entry_size(label_t label)
{
    return oriel_align_up(sizeof(label) + label.size + label.attachment_size, ORIEL_CACHE_LINE);
}

/*
 * A long message ends with its entry, so that its data, which comes last, fills whole lines. But a
 * control message's header is in the label's line, and is read while the next line is on its way.
 */
static size_t message_offset(label_t label)
{
    size_t size = oriel_wire_size((size_t)label.size + label.attachment_size);
    return size <= FIRST_LINE_ROOM || label.handler == ORIEL_AM_DATA ? sizeof(label)
                                                                     : entry_size(label) - size;
}

void oriel_mailbox_release(oriel_endpoint_t *endpoint)
{
    if (endpoint->mailbox != NULL) {
        /* A rank may close its context as soon as its own part in a collective call has ended. */
        const oriel_ring_end_t *end = &endpoint->mailbox->end;
        if (end->position > 0 && oriel_peek(&end->ring->read) != end->position) {
            oriel_block_leave_to_peers(endpoint->mailbox->block);
        }
        oriel_heap_free(endpoint->lane->net->config.heap, endpoint->mailbox->block);
        free(endpoint->mailbox);
        endpoint->mailbox = NULL;
    }
}

static bool send_offer(oriel_endpoint_t *endpoint, oriel_mailbox_t *mailbox)
{
    const oriel_net_config_t *config = &endpoint->lane->net->config;
    const oriel_block_spec_t spec = {.size = sizeof(ring_t),
                                     .alignment = ORIEL_CACHE_LINE,
                                     .numa = config->settings->numa,
                                     .shared = true};
    if (oriel_heap_allocate(config->heap, &spec, &mailbox->block) != ORIEL_OK) {
        return false;
    }
    mailbox->end.ring =
        memset(oriel_block_address(mailbox->block), 0, offsetof(ring_t, bytes) + sizeof(label_t));
    const oriel_share_t share = oriel_block_share(mailbox->block, mailbox->end.ring);
    return oriel_control_message_send_on(endpoint, ORIEL_AM_MAILBOX, ORIEL_MAILBOX_OFFER,
                                         oriel_body_of(&share, sizeof(share)));
}

/* With no mailbox to offer, or a peer that refuses it, UCX goes on carrying everything. */
static ORIEL_NOINLINE void offer(oriel_endpoint_t *endpoint)
{
    if (endpoint->lane->index != 0 || endpoint->remote_lane != 0 ||
        !oriel_peer_visit(endpoint->peer)) {
        return;
    }
    endpoint->mailbox = calloc(1, sizeof(*endpoint->mailbox));
    if (endpoint->mailbox != NULL && !send_offer(endpoint, endpoint->mailbox)) {
        oriel_mailbox_release(endpoint);
    }
}

static bool accept_ring(oriel_lane_t *lane, oriel_peer_t *sender, const oriel_share_t *share)
{
    if (lane->mailboxes == NULL) {
        lane->mailboxes = calloc(1, sizeof(*lane->mailboxes));
    }
    char *address;
    if (lane->mailboxes == NULL || lane->mailboxes->count == ORIEL_MAILBOXES_MAX || !sender->near ||
        share->segment_size < sizeof(ring_t) ||
        share->offset > share->segment_size - sizeof(ring_t) ||
        share->offset % alignof(ring_t) != 0 ||
        oriel_peer_map(sender, share, &sender->views, &address) != ORIEL_OK) {
        return false;
    }
    ring_t *ring = (void *)address;
    lane->mailboxes->ends[lane->mailboxes->count++].ring = ring;
    ring->accepted = 1;
    return true;
}

static bool take_offer_or_refusal(oriel_peer_t *sender, uint64_t topic, oriel_reader_t body)
{
    oriel_lane_t *lane = sender->net->lanes[0];
    if (topic == ORIEL_MAILBOX_REFUSAL) {
        oriel_endpoint_t *endpoint = oriel_endpoint_find(lane, sender, 0);
        if (endpoint != NULL) {
            oriel_mailbox_release(endpoint);
        }
        return true;
    }
    oriel_share_t share;
    return !oriel_reader_copy(&body, &share, sizeof(share)) || accept_ring(lane, sender, &share) ||
           oriel_control_message_send(sender, ORIEL_AM_MAILBOX, ORIEL_MAILBOX_REFUSAL,
                                      (oriel_body_t){0});
}

void oriel_mailbox_receive(oriel_lane_t *lane, oriel_reader_t *reader)
{
    oriel_control_message_defer(lane, reader, take_offer_or_refusal);
}

static bool is_accepted(const oriel_endpoint_t *endpoint)
{
    return endpoint->mailbox != NULL && oriel_peek(&endpoint->mailbox->end.ring->accepted) != 0;
}

static bool is_in_use(const oriel_endpoint_t *endpoint)
{
    return is_accepted(endpoint) && oriel_peer_has_polled(endpoint->peer);
}

/* Room for the longest entry, even if it has to go back to the start, and for two labels. */
static bool has_room(oriel_mailbox_t *mailbox)
{
    if (mailbox->end.position - mailbox->read >= RING_SIZE - SPARE) {
        mailbox->read = atomic_load_explicit(&mailbox->end.ring->read, memory_order_acquire);
    }
    return mailbox->end.position - mailbox->read < RING_SIZE - SPARE;
}

bool oriel_mailbox_is_full(oriel_endpoint_t *endpoint)
{
    return endpoint->mailbox != NULL && !has_room(endpoint->mailbox) && is_in_use(endpoint);
}

/* `head` is what belongs in the label's line. The receiver watches that, so it is written last. */
static ORIEL_INLINE void publish(oriel_mailbox_t *mailbox, label_t label, size_t size,
                                 const char *head, size_t head_size)
{
    oriel_ring_end_t *end = &mailbox->end;
    if (size != mailbox->clear_ahead) {
        oriel_poke(label_at(end, size), 0);
    }
    mailbox->clear_ahead = 0;
    memcpy(entry_at(end) + message_offset(label), head, head_size);
    atomic_store_explicit(label_at(end, 0), label.word, memory_order_release);
    move_on(end, size);
}

static void write_whole(oriel_mailbox_t *mailbox, unsigned handler, const oriel_reader_t *message)
{
    const label_t label = {.kind = MESSAGE,
                           .handler = (uint8_t)handler,
                           .size = (uint16_t)message->left,
                           .attachment_size = (uint32_t)message->attachment_size};
    size_t left = RING_SIZE - mailbox->end.offset;
    if (ORIEL_UNLIKELY(entry_size(label) > left)) {
        publish(mailbox, (label_t){.kind = BACK_TO_START}, left, "", 0);
    }
    char *bytes = entry_at(&mailbox->end) + message_offset(label);
    size_t head_size = oriel_min(label.size, ORIEL_CACHE_LINE - message_offset(label));
    if (label.size > head_size) {
        memcpy(bytes + head_size, message->next + head_size, label.size - head_size);
    }
    if (label.attachment_size > 0) {
        memcpy(bytes + label.size, message->attachment, label.attachment_size);
    }
    publish(mailbox, label, entry_size(label), message->next, head_size);
}

static void write_entry(oriel_mailbox_t *mailbox, unsigned handler, const oriel_reader_t *message)
{
    oriel_route_t *route = &mailbox->end.route;
    if (handler == ORIEL_AM_BATCH && message->left >= sizeof(*route)) {
        size_t rest = message->left - sizeof(*route);
        if (rest <= FIRST_LINE_ROOM && message->attachment_size == 0 &&
            memcmp(route, message->next, sizeof(*route)) == 0) {
            publish(mailbox, (label_t){.kind = SEQUEL, .size = (uint16_t)rest}, ORIEL_CACHE_LINE,
                    message->next + sizeof(*route), rest);
            return;
        }
        memcpy(route, message->next, sizeof(*route));
    }
    write_whole(mailbox, handler, message);
}

/* The next entry is likely to have that size, and then need not wait for the line after it. */
static void clear_ahead(oriel_mailbox_t *mailbox, size_t size)
{
    oriel_poke(label_at(&mailbox->end, size), 0);
    mailbox->clear_ahead = size;
}

/* Counts a send, and tells whether the message could go into a mailbox. */
static ORIEL_INLINE bool can_take(oriel_endpoint_t *endpoint, size_t size)
{
    if (endpoint->sends_without_mailbox < SENDS_BEFORE_OFFER &&
        ++endpoint->sends_without_mailbox == SENDS_BEFORE_OFFER) {
        offer(endpoint);
    }
    return is_accepted(endpoint) && has_room(endpoint->mailbox) && size <= MESSAGE_MAX;
}

bool oriel_mailbox_send(oriel_endpoint_t *endpoint, unsigned handler, const oriel_reader_t *message)
{
    if (!can_take(endpoint, message->left + message->attachment_size) ||
        !oriel_peer_has_polled(endpoint->peer)) {
        return false;
    }
    oriel_mailbox_t *mailbox = endpoint->mailbox;
    write_entry(mailbox, handler, message);

    /*
     * The peer's progress thread says that it takes over, looks in the ring once more, and then
     * sleeps on UCX alone. If it may have missed this entry, any message through UCX wakes it.
     */
    atomic_thread_fence(memory_order_seq_cst);
    if (ORIEL_UNLIKELY(!oriel_peer_has_polled(endpoint->peer))) {
        oriel_control_message_send_on(endpoint, ORIEL_AM_REPORT, ORIEL_REPORT_ALIVE,
                                      (oriel_body_t){0});
    }
    clear_ahead(mailbox, ORIEL_CACHE_LINE);
    return true;
}

bool oriel_mailbox_send_data(oriel_peer_t *peer, uint64_t topic, const oriel_body_t *body)
{
    oriel_endpoint_t *endpoint =
        peer->near ? oriel_endpoint_find(peer->net->lanes[0], peer, 0) : NULL;
    size_t size = sizeof(oriel_control_header_t) + oriel_body_size(body);
    if (endpoint == NULL || oriel_peer_has_failed(peer) || oriel_peer_is_gone(peer) ||
        !can_take(endpoint, size)) {
        return false;
    }
    char bytes[MESSAGE_MAX];
    const oriel_control_header_t header = {peer->net->id, peer->data_sent++, topic};
    memcpy(bytes, &header, sizeof(header));
    oriel_body_pack(body, bytes + sizeof(header));
    write_whole(endpoint->mailbox, ORIEL_AM_DATA, &(oriel_reader_t){bytes, size, "", 0});
    clear_ahead(endpoint->mailbox,
                oriel_min(entry_size((label_t){.size = (uint16_t)size}), SHORT_MAX));
    return true;
}

static void take_sequel(oriel_lane_t *lane, const oriel_ring_end_t *end, label_t label)
{
    struct {
        oriel_route_t route;
        char rest[FIRST_LINE_ROOM];
    } batch;
    batch.route = end->route;
    memcpy(batch.rest, entry_at(end) + sizeof(label), sizeof(batch.rest));
    oriel_reader_t reader = {(const char *)&batch,
                             sizeof(batch.route) + oriel_min(label.size, sizeof(batch.rest)), NULL,
                             0};
    lane->receivers[ORIEL_AM_BATCH].handler(lane, &reader);
}

static void take_whole(oriel_lane_t *lane, oriel_ring_end_t *end, label_t label)
{
    const char *bytes = entry_at(end) + message_offset(label);
    /* Records are read one by one, so each line would otherwise be awaited by itself. */
    for (size_t at = ORIEL_CACHE_LINE; at < message_offset(label) + label.size;
         at += ORIEL_CACHE_LINE) {
        __builtin_prefetch(entry_at(end) + at);
    }
    oriel_reader_t reader = {bytes, label.size, bytes + label.size, label.attachment_size};
    if (label.handler != ORIEL_AM_BATCH) {
        unsigned handler = label.handler == ORIEL_AM_DATA ? ORIEL_AM_DATA : ORIEL_AM_REPLY;
        lane->receivers[handler].handler(lane, &reader);
    } else if (label.size >= sizeof(end->route)) {
        memcpy(&end->route, bytes, sizeof(end->route));
        lane->receivers[ORIEL_AM_BATCH].handler(lane, &reader);
    }
}

/* Returns the entry's size. */
static size_t take(oriel_lane_t *lane, oriel_ring_end_t *end, label_t label)
{
    size_t left = RING_SIZE - end->offset;
    if (label.kind == SEQUEL) {
        take_sequel(lane, end, label);
        return ORIEL_CACHE_LINE;
    }
    if (label.kind != MESSAGE || entry_size(label) > left) {
        return left;
    }
    take_whole(lane, end, label);
    return entry_size(label);
}

static ORIEL_NOINLINE unsigned drain(oriel_lane_t *lane, oriel_ring_end_t *end)
{
    unsigned count = 0;
    label_t label;
    while (count < POLL_MAX &&
           (label.word = atomic_load_explicit(label_at(end, 0), memory_order_acquire)) != 0) {
        move_on(end, take(lane, end, label));
        atomic_store_explicit(&end->ring->read, end->position, memory_order_release);
        oriel_polling_stir(lane->polling);
        count++;
        if (label.handler == ORIEL_AM_DATA ||
            (label.handler == ORIEL_AM_REPLY && entry_size(label) == ORIEL_CACHE_LINE)) {
            __builtin_prefetch(label_at(end, 0));
            break; /* someone waits for it, and looking further means waiting for a cache line */
        }
    }
    return count;
}

unsigned oriel_mailboxes_poll(oriel_lane_t *lane)
{
    oriel_mailboxes_t *mailboxes = lane->mailboxes;
    unsigned count = 0;
    for (unsigned i = 0; i < mailboxes->count; i++) {
        if (oriel_peek(label_at(&mailboxes->ends[i], 0)) != 0) {
            count += drain(lane, &mailboxes->ends[i]);
        }
    }
    return count;
}
