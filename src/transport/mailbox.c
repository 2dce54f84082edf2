#include "transport/mailbox.h"

#include "transport/inbox.h"
#include "transport/link.h"
#include "transport/note.h"
#include "transport/worker.h"

enum {
    RING_SIZE = 127 * 1024, /* with its counters, the largest pooled block */
    ENTRY_MAX = 8192 + 2 * ORIEL_CACHE_LINE,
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
 * A latency is mostly the cache lines that change hands. A sequel is a batch without its route,
 * which is that of the one before; so one operation on a word fits in its label's line.
 */
enum { MESSAGE = 1, BACK_TO_START, SEQUEL };

enum { FIRST_LINE_ROOM = ORIEL_CACHE_LINE - sizeof(label_t) };

_Static_assert(offsetof(oriel_batch_header_t, sequence) == sizeof(oriel_route_t), "route first");
_Static_assert(sizeof(oriel_reply_header_t) + sizeof(oriel_result_t) + sizeof(uint64_t) <=
                   FIRST_LINE_ROOM,
               "a fetched word comes back in one line");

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

/* A long message ends with its entry, so that its data, which comes last, fills whole lines. */
static size_t message_offset(label_t label)
{
    size_t size = oriel_wire_size((size_t)label.size + label.attachment_size);
    return size <= FIRST_LINE_ROOM ? sizeof(label) : entry_size(label) - size;
}

/* With no mailbox to offer, or a peer that does not take it, UCX goes on carrying everything. */
static void offer(oriel_peer_t *peer, oriel_mailbox_t *mailbox)
{
    const oriel_block_spec_t spec = {.size = sizeof(ring_t),
                                     .alignment = ORIEL_CACHE_LINE,
                                     .numa = peer->worker->settings->numa,
                                     .shared = true};
    if (oriel_heap_allocate(peer->worker->heap, &spec, &mailbox->block) != ORIEL_OK) {
        return;
    }
    mailbox->end.ring = (void *)mailbox->block->address;
    memset(mailbox->end.ring, 0, offsetof(ring_t, bytes) + sizeof(label_t));
    const oriel_share_t share = oriel_block_share(mailbox->block, mailbox->end.ring);
    oriel_note_t *note = oriel_note_create(0, sizeof(share));
    if (note != NULL) {
        memcpy(note->body, &share, sizeof(share));
        oriel_note_send_as(peer, note, ORIEL_AM_MAILBOX);
    }
}

/* An offer with no share only wakes the progress thread. */
static void nudge(oriel_peer_t *peer)
{
    oriel_note_t *note = oriel_note_create(0, 0);
    if (note != NULL) {
        oriel_note_send_as(peer, note, ORIEL_AM_MAILBOX);
    }
}

void oriel_mailbox_accept(oriel_worker_t *worker, oriel_reader_t *reader)
{
    oriel_mailboxes_t *mailboxes = &worker->mailboxes;
    oriel_note_header_t header;
    oriel_share_t share;
    if (!oriel_reader_copy(reader, &header, sizeof(header)) ||
        !oriel_reader_copy(reader, &share, sizeof(share)) ||
        mailboxes->count == ORIEL_MAILBOXES_MAX) {
        return;
    }
    oriel_peer_t *peer = oriel_peer_find(worker, header.sender);
    char *address;
    if (peer != NULL && peer->near && share.segment_size >= sizeof(ring_t) &&
        share.offset <= share.segment_size - sizeof(ring_t) &&
        share.offset % alignof(ring_t) == 0 &&
        oriel_peer_map(peer, &share, &peer->views, &address) == ORIEL_OK) {
        ring_t *ring = (void *)address;
        mailboxes->ends[mailboxes->count++].ring = ring;
        ring->accepted = 1;
    }
}

static bool is_in_use(const oriel_peer_t *peer, const oriel_mailbox_t *mailbox)
{
    return mailbox->end.ring != NULL && oriel_peek(&mailbox->end.ring->accepted) != 0 &&
           !oriel_peek(&peer->presence->away);
}

/* Room for the longest entry, even if it has to go back to the start, and for two labels. */
static bool has_room(oriel_mailbox_t *mailbox)
{
    if (mailbox->end.position - mailbox->read >= RING_SIZE - SPARE) {
        mailbox->read = atomic_load_explicit(&mailbox->end.ring->read, memory_order_acquire);
    }
    return mailbox->end.position - mailbox->read < RING_SIZE - SPARE;
}

bool oriel_mailbox_is_full(oriel_peer_t *peer)
{
    oriel_mailbox_t *mailbox = &peer->endpoint->mailbox;
    return mailbox->end.ring != NULL && !has_room(mailbox) && is_in_use(peer, mailbox);
}

/* `head` is what belongs in the label's line. The receiver watches that, so it is written last. */
static ORIEL_INLINE void publish(oriel_mailbox_t *mailbox, label_t label, size_t size,
                                 const char *head, size_t head_size)
{
    oriel_ring_end_t *end = &mailbox->end;
    if (size != ORIEL_CACHE_LINE || !mailbox->is_clear_ahead) {
        oriel_poke(label_at(end, size), 0);
    }
    mailbox->is_clear_ahead = false;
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

/* The next entry is likely to be one line too, and then need not wait for the line after it. */
static void clear_ahead(oriel_mailbox_t *mailbox)
{
    oriel_poke(label_at(&mailbox->end, ORIEL_CACHE_LINE), 0);
    mailbox->is_clear_ahead = true;
}

bool oriel_mailbox_send(oriel_peer_t *peer, unsigned handler, const oriel_reader_t *message)
{
    oriel_mailbox_t *mailbox = &peer->endpoint->mailbox;
    if (peer->near && mailbox->sends_without < SENDS_BEFORE_OFFER &&
        ++mailbox->sends_without == SENDS_BEFORE_OFFER) {
        oriel_peer_visit(peer);
        if (peer->presence != NULL) {
            offer(peer, mailbox);
        }
    }
    if (!is_in_use(peer, mailbox) || !has_room(mailbox) ||
        message->left + message->attachment_size > ENTRY_MAX - ORIEL_CACHE_LINE) {
        return false;
    }
    write_entry(mailbox, handler, message);

    /* Its thread says that it stands in, then looks here once more, then sleeps on UCX alone. */
    atomic_thread_fence(memory_order_seq_cst);
    if (ORIEL_UNLIKELY(oriel_peek(&peer->presence->away))) {
        nudge(peer);
    }
    clear_ahead(mailbox);
    return true;
}

static void take_sequel(oriel_worker_t *worker, const oriel_ring_end_t *end, label_t label)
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
    oriel_inbox_receive(worker, &reader);
}

static void take_whole(oriel_worker_t *worker, oriel_ring_end_t *end, label_t label)
{
    const char *bytes = entry_at(end) + message_offset(label);
    oriel_reader_t reader = {bytes, label.size, bytes + label.size, label.attachment_size};
    if (label.handler != ORIEL_AM_BATCH) {
        oriel_link_receive(worker, &reader);
    } else if (label.size >= sizeof(end->route)) {
        memcpy(&end->route, bytes, sizeof(end->route));
        oriel_inbox_receive(worker, &reader);
    }
}

/* Returns the entry's size. */
static size_t take(oriel_worker_t *worker, oriel_ring_end_t *end, label_t label)
{
    size_t left = RING_SIZE - end->offset;
    if (label.kind == SEQUEL) {
        take_sequel(worker, end, label);
        return ORIEL_CACHE_LINE;
    }
    if (label.kind != MESSAGE || entry_size(label) > left) {
        return left;
    }
    take_whole(worker, end, label);
    return entry_size(label);
}

static ORIEL_NOINLINE unsigned drain(oriel_worker_t *worker, oriel_ring_end_t *end)
{
    unsigned count = 0;
    label_t label;
    while (count < POLL_MAX &&
           (label.word = atomic_load_explicit(label_at(end, 0), memory_order_acquire)) != 0) {
        move_on(end, take(worker, end, label));
        atomic_store_explicit(&end->ring->read, end->position, memory_order_release);
        count++;
        if (label.handler == ORIEL_AM_REPLY && entry_size(label) == ORIEL_CACHE_LINE) {
            __builtin_prefetch(label_at(end, 0));
            break; /* someone waits for it, and looking further means waiting for a cache line */
        }
    }
    return count;
}

unsigned oriel_mailboxes_poll(oriel_worker_t *worker)
{
    oriel_mailboxes_t *mailboxes = &worker->mailboxes;
    unsigned count = 0;
    for (unsigned i = 0; i < mailboxes->count; i++) {
        if (oriel_peek(label_at(&mailboxes->ends[i], 0)) != 0) {
            count += drain(worker, &mailboxes->ends[i]);
        }
    }
    return count;
}
