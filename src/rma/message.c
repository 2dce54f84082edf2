/* The origin's side of the message path: an access becomes records in the link's batches. */
#include "rma/access.h"

enum {
    RUNS_MIN = 4,
    ROOM_PER_RUN = 256 /* what the runs may take of a batch is a small part, as data follows */
};

typedef struct sender {
    oriel_link_t *link;
    const oriel_access_t *access;
    size_t position;
    bool to_device;
} sender_t;

static oriel_record_t record_for(const sender_t *sender, oriel_record_kind_t kind, size_t size)
{
    const oriel_access_t *access = sender->access;
    size_t skipped = access->layout == NULL ? sender->position : 0;
    return (oriel_record_t){.kind = (uint8_t)kind,
                            .op = (uint8_t)access->op,
                            .element = (uint8_t)access->element,
                            .size = (uint32_t)size,
                            .guard = access->guard,
                            .offset = (int64_t)((uint64_t)access->offset + skipped)};
}

static void append_runs(oriel_link_t *link, const oriel_piece_t *piece)
{
    size_t size = piece->count * sizeof(oriel_run_t);
    memcpy(oriel_packet_append(link->batch, size), piece->runs, size);
}

static uint32_t expect_result(const sender_t *sender, size_t size, bool unordered)
{
    const oriel_access_t *access = sender->access;
    return oriel_operation_expect(
        oriel_operation_begin(sender->link, access->request, size, unordered),
        (oriel_destination_t){access->result.base, access->result.type, sender->position, size});
}

/* Cuts as much as fits in the open batch, and as its result would in one reply. */
static void cut_to_fit(const sender_t *sender, oriel_piece_t *piece)
{
    const oriel_access_t *access = sender->access;
    size_t room = oriel_packet_room(sender->link->batch) - sizeof(oriel_record_t);
    size_t size_max = sender->link->peer->endpoint->message_max - sizeof(oriel_reply_header_t) -
                      sizeof(oriel_result_t);
    bool carries = oriel_access_has_source(access);
    size_t runs_max = 0;
    if (access->layout != NULL) {
        runs_max = room / (carries ? ROOM_PER_RUN : sizeof(oriel_run_t));
        runs_max = oriel_min(oriel_max(runs_max, RUNS_MIN), ORIEL_RECORD_RUNS_MAX);
    }
    if (carries) {
        size_max = oriel_min(size_max, room - runs_max * sizeof(oriel_run_t));
    }
    oriel_access_cut(access, sender->position, size_max, runs_max, piece);
}

static ORIEL_INLINE void append_data(const sender_t *sender, size_t size)
{
    const oriel_access_t *access = sender->access;
    oriel_packet_t *batch = sender->link->batch;
    oriel_buffer_read(&access->source, sender->position, size, oriel_packet_append(batch, size));
    if (access->kind == ORIEL_RECORD_SWAP) {
        memcpy(oriel_packet_append(batch, size), access->expected, size);
    }
}

/* `piece` is NULL for a row. */
static ORIEL_INLINE void append_record(const sender_t *sender, size_t size,
                                       const oriel_piece_t *piece)
{
    const oriel_access_t *access = sender->access;
    oriel_link_t *link = sender->link;
    oriel_record_t *record = oriel_packet_append(link->batch, sizeof(*record));
    *record = record_for(sender, access->kind, size);
    if (oriel_access_fetches(access)) {
        record->slot = expect_result(sender, size, false); /* which proves it was applied */
    } else {
        oriel_link_owe(link);
    }
    if (piece != NULL) {
        record->runs = (uint8_t)piece->count;
        append_runs(link, piece);
    }
    if (oriel_access_has_source(access)) {
        append_data(sender, size);
    }
}

static oriel_status_t send_staged(sender_t *sender)
{
    const oriel_access_t *access = sender->access;
    oriel_link_t *link = sender->link;
    bool fetches = oriel_access_fetches(access);
    size_t room = sizeof(oriel_record_t) + RUNS_MIN * sizeof(oriel_run_t) + ORIEL_UNSPLIT_MAX;
    oriel_status_t status = oriel_link_reserve(link, room, fetches ? ORIEL_NEED_SLOT : 0);
    if (status != ORIEL_OK) {
        return status;
    }

    oriel_piece_t piece;
    cut_to_fit(sender, &piece);
    append_record(sender, piece.size, access->layout != NULL ? &piece : NULL);
    sender->position += piece.size;
    return ORIEL_OK;
}

/* Most accesses are one short row, which needs none of the cutting. */
static oriel_status_t send_whole(const sender_t *sender)
{
    const oriel_access_t *access = sender->access;
    oriel_link_t *link = sender->link;
    size_t size = access->end - access->begin;
    bool fetches = oriel_access_fetches(access);
    oriel_status_t status = oriel_link_reserve(
        link, sizeof(oriel_record_t) + 2 * oriel_wire_size(size), fetches ? ORIEL_NEED_SLOT : 0);
    if (status == ORIEL_OK) {
        append_record(sender, size, NULL);
    }
    return status;
}

/* The data goes from the user's buffer, or comes from the window, with no copy to staging. */
static oriel_status_t send_attached(sender_t *sender)
{
    const oriel_access_t *access = sender->access;
    oriel_link_t *link = sender->link;
    bool gets = access->kind == ORIEL_RECORD_GET;
    oriel_status_t status = oriel_link_reserve(
        link, sizeof(oriel_record_t), ORIEL_NEED_SLOT | (gets ? 0 : ORIEL_NEED_SHORT_BATCH));
    if (status != ORIEL_OK) {
        return status;
    }

    oriel_piece_t piece;
    oriel_access_cut(access, sender->position, link->peer->endpoint->attachment_max, RUNS_MIN,
                     &piece);
    oriel_record_t record =
        record_for(sender, gets ? ORIEL_RECORD_GET_ATTACHED : access->kind, piece.size);
    record.slot = gets ? expect_result(sender, piece.size, true) : 0;
    oriel_link_append_record(link, &record);
    if (!gets) {
        /* A flush is likely to follow, and then finds its acknowledgement on the way. */
        bool last = sender->position + piece.size == access->end;
        oriel_link_owe(link);
        oriel_link_send_attached(
            link, oriel_at(access->source.base, (ptrdiff_t)sender->position), piece.size,
            oriel_operation_begin(link, access->request, piece.size, false), last);
    }
    sender->position += piece.size;
    return ORIEL_OK;
}

static bool can_attach(const sender_t *sender)
{
    const oriel_access_t *access = sender->access;
    if (access->end - sender->position < sender->link->peer->endpoint->attachment_min ||
        access->layout != NULL ||
        (access->notified && access->end < sender->link->peer->endpoint->message_max)) {
        return false;
    }
    return (access->kind == ORIEL_RECORD_GET && !sender->to_device) ||
           (!oriel_access_fetches(access) && access->source.type == NULL);
}

static oriel_status_t send_probes(oriel_link_t *link, const oriel_access_t *access)
{
    oriel_piece_t piece;
    for (size_t position = access->begin; position < access->end; position += piece.size) {
        oriel_status_t status =
            oriel_link_reserve(link, sizeof(oriel_record_t) + RUNS_MIN * sizeof(oriel_run_t), 0);
        if (status != ORIEL_OK) {
            return status;
        }
        size_t runs_max =
            (oriel_packet_room(link->batch) - sizeof(oriel_record_t)) / sizeof(oriel_run_t);
        oriel_access_cut(access, position, SIZE_MAX, oriel_min(runs_max, ORIEL_RECORD_RUNS_MAX),
                         &piece);
        oriel_link_append_record(link, &(oriel_record_t){.kind = ORIEL_RECORD_PROBE,
                                                         .runs = (uint8_t)piece.count,
                                                         .guard = access->guard,
                                                         .offset = access->offset});
        append_runs(link, &piece);
    }
    return ORIEL_OK;
}

oriel_status_t oriel_message_guard(oriel_link_t *link, oriel_access_t *access)
{
    bool splits = oriel_access_has_source(access) && access->source_end < access->end;
    if (access->layout == NULL && access->end - access->begin <= ORIEL_UNSPLIT_MAX && !splits) {
        return ORIEL_OK;
    }
    /* The target remembers one refused guard, so threads take turns. */
    oriel_wait_t wait = oriel_link_wait(link, ORIEL_CAUSE_ROOM);
    while (link->guarding) {
        oriel_status_t status = oriel_wait_step_locked(&wait);
        if (status != ORIEL_OK) {
            return status;
        }
    }
    link->guarding = true;
    access->guard = ++link->guards != 0 ? link->guards : ++link->guards;
    return send_probes(link, access);
}

oriel_status_t oriel_message_access(oriel_window_t *window, oriel_link_t *link,
                                    const oriel_access_t *access)
{
    sender_t sender = {link, access, access->begin, window->targets[link->rank].on_device};
    if (access->layout == NULL && access->end - access->begin <= ORIEL_UNSPLIT_MAX) {
        return send_whole(&sender);
    }
    oriel_status_t status = ORIEL_OK;
    while (status == ORIEL_OK && sender.position < access->end) {
        status = can_attach(&sender) ? send_attached(&sender) : send_staged(&sender);
    }
    return status;
}
