#include "path/message/send.h"

#include "net/poll.h"
#include "path/message/record.h"
#include "path/network.h"
#include "path/range.h"

enum {
    RUNS_MIN = 4,
    ROOM_PER_RUN = 256, /* runs take only a small part of a batch, as their data follows */
    NEAR_BATCH_SIZE = 1024
};

typedef struct sender {
    oriel_target_t *target;
    oriel_link_t *link;
    const oriel_access_t *access;
    oriel_request_t *request;
    size_t position;
    uint32_t guard;
    oriel_way_t way;
    size_t probed;
    bool never_waits; /* it fails with WOULD_WAIT instead */
    ucp_mem_h handle; /* of the source, for its attachments */
    oriel_pin_t *pin;
} sender_t;

#define WOULD_WAIT ORIEL_ERR_NO_MEMORY

static oriel_status_t reserve(const sender_t *sender, size_t size, unsigned needs)
{
    if (ORIEL_UNLIKELY(sender->never_waits)) {
        return oriel_link_try_reserve(sender->link, size, needs) ? ORIEL_OK : WOULD_WAIT;
    }
    return oriel_link_reserve(sender->link, size, needs);
}

static const oriel_limits_t *limits_of(const sender_t *sender)
{
    return oriel_endpoint_limits(oriel_link_endpoint(sender->link));
}

/* The fields are written in place, since copying a struct that was just filled stalls the CPU. */
static ORIEL_INLINE oriel_record_t *append_record(const sender_t *sender, unsigned kind,
                                                  size_t size)
{
    const oriel_access_t *access = sender->access;
    size_t skipped = access->layout == NULL ? sender->position : 0;
    oriel_record_t *record = oriel_packet_append(oriel_link_batch(sender->link), sizeof(*record));
    *record = (oriel_record_t){.kind = (uint8_t)kind,
                               .op = (uint8_t)oriel_access_op_at(access, sender->position),
                               .element = (uint8_t)access->element,
                               .size = (uint32_t)size,
                               .guard = sender->guard,
                               .offset = (int64_t)((uint64_t)access->offset + skipped)};
    return record;
}

static ORIEL_INLINE uint32_t await_result(const sender_t *sender, size_t size, bool unordered)
{
    const oriel_buffer_t *result = &sender->access->result;
    const oriel_destination_t destination = {result->base, result->type, sender->position, size};
    return oriel_operation_await_result(sender->link, sender->request, destination, unordered);
}

/* Adds the next `size` bytes of the access to the open batch. `piece` is NULL for a row. */
static ORIEL_INLINE void append(const sender_t *sender, size_t size, const oriel_piece_t *piece)
{
    const oriel_access_t *access = sender->access;
    oriel_packet_t *batch = oriel_link_batch(sender->link);
    oriel_record_t *record = append_record(sender, access->kind, size);
    if (piece != NULL) {
        size_t runs_size = piece->count * sizeof(oriel_run_t);
        record->runs = (uint8_t)piece->count;
        memcpy(oriel_packet_append(batch, runs_size), piece->runs, runs_size);
    }
    if (oriel_access_writes_at(access, sender->position)) {
        oriel_buffer_read(&access->source, sender->position, size,
                          oriel_packet_append(batch, size));
    }
    if (access->kind == ORIEL_ACCESS_SWAP) {
        oriel_copy(oriel_packet_append(batch, size), access->expected, size);
    }
    if (oriel_access_fetches(access)) {
        record->slot = await_result(sender, size, false); /* which proves that it was applied */
    } else {
        oriel_link_owe(sender->link);
    }
}

/* Cuts as much as fits in the open batch, and as its result would in one reply. */
static void cut_to_fit(const sender_t *sender, oriel_piece_t *piece)
{
    const oriel_access_t *access = sender->access;
    size_t room = oriel_packet_room(oriel_link_batch(sender->link)) - sizeof(oriel_record_t);
    size_t size_max =
        limits_of(sender)->message_max - sizeof(oriel_reply_header_t) - sizeof(oriel_result_t);
    bool carries = oriel_access_writes_at(access, sender->position);
    size_t runs_max = 0;
    if (access->layout != NULL) {
        runs_max = room / (carries ? ROOM_PER_RUN : sizeof(oriel_run_t));
        runs_max = oriel_min(oriel_max(runs_max, RUNS_MIN), ORIEL_RUNS_MAX);
    }
    if (carries) {
        size_max = oriel_min(size_max, room - runs_max * sizeof(oriel_run_t));
    }
    oriel_access_cut(access, sender->position, size_max, runs_max, piece);
}

static oriel_status_t send_staged(sender_t *sender)
{
    const oriel_access_t *access = sender->access;
    size_t room = sizeof(oriel_record_t) + RUNS_MIN * sizeof(oriel_run_t) + ORIEL_SHORT_ROW_MAX;
    oriel_status_t status =
        reserve(sender, room, oriel_access_fetches(access) ? ORIEL_NEED_SLOT : 0);
    if (status == ORIEL_OK) {
        oriel_piece_t piece;
        cut_to_fit(sender, &piece);
        append(sender, piece.size, access->layout != NULL ? &piece : NULL);
        sender->position += piece.size;
    }
    return status;
}

/* UCX would register each piece by itself. */
static void register_source(sender_t *sender)
{
    const oriel_targets_t *targets = sender->target->all;
    const char *rest = oriel_at(sender->access->source.base, (ptrdiff_t)sender->position);
    size_t size = sender->access->end - sender->position;
    const oriel_coverage_t coverage = oriel_registry_find(targets->registry, rest, size);
    if (coverage.handle != NULL && coverage.kind == UCS_MEMORY_TYPE_HOST) {
        sender->handle = coverage.handle;
    } else if (size > limits_of(sender)->attachment_max) {
        sender->pin = oriel_pin_create(oriel_heap_ucp(oriel_net_heap(targets->net)), rest, size);
        sender->handle = oriel_pin_handle(sender->pin);
    }
}

/* The data goes from the user's buffer, or comes from the window, with no copy to staging. */
static oriel_status_t send_attached(sender_t *sender)
{
    const oriel_access_t *access = sender->access;
    oriel_link_t *link = sender->link;
    bool gets = access->kind == ORIEL_ACCESS_GET;
    oriel_status_t status = reserve(sender, sizeof(oriel_record_t),
                                    ORIEL_NEED_SLOT | (gets ? 0 : ORIEL_NEED_SHORT_BATCH));
    if (status != ORIEL_OK) {
        return status;
    }
    oriel_piece_t piece;
    oriel_access_cut(access, sender->position, limits_of(sender)->attachment_max, RUNS_MIN, &piece);
    oriel_record_t *record = append_record(
        sender, gets ? ORIEL_RECORD_GET_ATTACHED : (unsigned)access->kind, piece.size);
    if (gets) {
        record->slot = await_result(sender, piece.size, true);
        sender->way = ORIEL_WAY_UCX_READ; /* UCX may read the target's window only later */
    } else {
        if (limits_of(sender)->registers && sender->handle == NULL && sender->pin == NULL) {
            register_source(sender);
        }
        oriel_packet_use_registration(oriel_link_batch(link), sender->handle, sender->pin);
        /* A flush is likely to follow the last, and then finds its acknowledgement on the way. */
        oriel_link_owe(link);
        oriel_operation_send_attached(link, sender->request,
                                      oriel_at(access->source.base, (ptrdiff_t)sender->position),
                                      piece.size, sender->position + piece.size == access->end);
    }
    sender->position += piece.size;
    return ORIEL_OK;
}

static bool can_attach(const sender_t *sender)
{
    const oriel_access_t *access = sender->access;
    const oriel_limits_t *limits = limits_of(sender);
    if (access->end - sender->position < limits->attachment_min || access->layout != NULL ||
        oriel_access_goes_with_signal(access)) {
        return false;
    }
    return (access->kind == ORIEL_ACCESS_GET && !sender->target->on_device) ||
           (!oriel_access_fetches(access) && access->source.type == NULL);
}

static oriel_status_t send_probes(sender_t *sender, oriel_probe_t purpose)
{
    const oriel_access_t *access = sender->access;
    oriel_piece_t piece;
    for (; sender->probed < access->end; sender->probed += piece.size) {
        oriel_status_t status =
            reserve(sender, sizeof(oriel_record_t) + RUNS_MIN * sizeof(oriel_run_t), 0);
        if (status != ORIEL_OK) {
            return status;
        }
        oriel_packet_t *batch = oriel_link_batch(sender->link);
        size_t runs_max = (oriel_packet_room(batch) - sizeof(oriel_record_t)) / sizeof(oriel_run_t);
        oriel_access_cut(access, sender->probed, SIZE_MAX, oriel_min(runs_max, ORIEL_RUNS_MAX),
                         &piece);
        const oriel_record_t record = {.kind = ORIEL_RECORD_PROBE,
                                       .op = (uint8_t)purpose,
                                       .runs = (uint8_t)piece.count,
                                       .guard = sender->guard,
                                       .offset = access->offset};
        oriel_record_append(batch, &record, piece.runs, piece.count * sizeof(oriel_run_t));
        oriel_link_owe(sender->link);
    }
    return ORIEL_OK;
}

/*
 * A target that checks the range itself must apply all the records of an access or none. So probes
 * go ahead, with a guard that the records repeat. It remembers one guard, so threads take turns.
 */
static oriel_status_t take_guard(sender_t *sender)
{
    oriel_target_t *target = sender->target;
    oriel_wait_t wait = oriel_link_wait(sender->link, ORIEL_CAUSE_ROOM);
    while (target->guarding) {
        oriel_status_t status = sender->never_waits ? WOULD_WAIT : oriel_wait_step_locked(&wait);
        if (status != ORIEL_OK) {
            return status;
        }
    }
    target->guarding = true;
    sender->guard = target->guards = target->guards % UINT32_MAX + 1;
    return ORIEL_OK;
}

static ORIEL_INLINE oriel_way_t way_of(const oriel_access_t *access)
{
    return oriel_access_writes_at(access, access->begin) ? ORIEL_WAY_BATCH_WRITE
                                                         : ORIEL_WAY_BATCH_READ;
}

static ORIEL_INLINE oriel_status_t send_rest(sender_t *sender)
{
    const oriel_access_t *access = sender->access;
    bool one_record = access->layout == NULL &&
                      access->end - access->begin <= ORIEL_SHORT_ROW_MAX &&
                      oriel_access_stretch_end(access, access->begin) == access->end;
    oriel_status_t status = ORIEL_OK;
    if (oriel_target_checks_range(sender->target) && !one_record) {
        status = sender->guard == 0 ? take_guard(sender) : ORIEL_OK;
        status = status == ORIEL_OK ? send_probes(sender, ORIEL_PROBE_FOR_ACCESS) : status;
    }
    while (status == ORIEL_OK && !access->only_checks && sender->position < access->end) {
        status = !one_record && can_attach(sender) ? send_attached(sender) : send_staged(sender);
    }
    oriel_pin_release(sender->pin);
    if (sender->guard != 0 && (status == ORIEL_OK || !sender->never_waits)) {
        sender->target->guarding = false;
    }
    return status;
}

static oriel_status_t send_records(oriel_target_t *target, oriel_link_t *link,
                                   const oriel_access_t *access, oriel_request_t *request)
{
    sender_t sender = {.target = target,
                       .link = link,
                       .access = access,
                       .request = request,
                       .position = access->begin,
                       .way = way_of(access),
                       .probed = access->begin};
    oriel_status_t status = send_rest(&sender);
    oriel_link_add_access(link, sender.way, oriel_access_range(access));
    return status;
}

bool oriel_message_try_send(oriel_target_t *target, oriel_link_t *link,
                            const oriel_access_t *access, oriel_request_t *request,
                            oriel_message_cursor_t *cursor)
{
    sender_t sender = {.target = target,
                       .link = link,
                       .access = access,
                       .request = request,
                       .position = oriel_max(cursor->position, access->begin),
                       .guard = cursor->guard,
                       .way = way_of(access),
                       .probed = oriel_max(cursor->probed, access->begin),
                       .never_waits = true};
    bool done = send_rest(&sender) == ORIEL_OK;
    *cursor = (oriel_message_cursor_t){sender.probed, sender.position, sender.guard};
    if (done) {
        oriel_link_add_access(link, sender.way, oriel_access_range(access));
    }
    return done;
}

oriel_status_t oriel_message_access(oriel_target_t *target, oriel_stack_t below,
                                    oriel_access_t *access)
{
    (void)below;
    access->path = ORIEL_PATH_MESSAGE;
    return oriel_target_send(target, access, way_of(access), send_records);
}

/*
 * A target drops the notification of an access that it has refused, which it tells by the notice's
 * range. But the gaps of a datatype need not be attached, so there the signal has a guard.
 */
static bool needs_guard(const oriel_target_t *target, const oriel_access_t *access)
{
    return access != NULL && access->layout != NULL && access->end > 0 &&
           target->all->flavor == ORIEL_FLAVOR_DYNAMIC;
}

static oriel_status_t append_signal(const sender_t *sender, const oriel_signal_t *signal)
{
    const oriel_record_t record = {.kind = ORIEL_RECORD_SIGNAL,
                                   .op = (uint8_t)signal->kind,
                                   .guard = sender->guard,
                                   .offset = (int64_t)signal->index};
    size_t rest = oriel_signal_is_notification(signal) ? sizeof(signal->notice) : 0;
    oriel_status_t status = reserve(sender, sizeof(record) + rest,
                                    ORIEL_NEED_TO_SEND | (rest > 0 ? 0 : ORIEL_NEED_NO_GRANT));
    if (status == ORIEL_OK) {
        oriel_record_append(oriel_link_batch(sender->link), &record, &signal->notice, rest);
        if (signal->after_data) {
            oriel_link_owe(sender->link); /* so that a later signal in memory cannot overtake it */
        }
    }
    return status;
}

static oriel_status_t append_guarded_signal(sender_t *sender, const oriel_signal_t *signal)
{
    oriel_status_t status = take_guard(sender);
    if (status != ORIEL_OK) {
        return status;
    }
    status = send_probes(sender, ORIEL_PROBE_FOR_SIGNAL);
    if (status == ORIEL_OK) {
        status = append_signal(sender, signal);
    }
    sender->target->guarding = false;
    return status;
}

oriel_status_t oriel_message_signal(oriel_target_t *target, oriel_stack_t below,
                                    const oriel_signal_t *signal)
{
    (void)below;
    const oriel_access_t *access = signal->access;
    sender_t sender = {.target = target, .access = access};
    oriel_status_t status = oriel_target_enter(target, &sender.link);
    if (status != ORIEL_OK) {
        return status;
    }
    status = needs_guard(target, access) ? append_guarded_signal(&sender, signal)
                                         : append_signal(&sender, signal);
    if (status == ORIEL_OK) {
        /* No flush need ever follow, so the credits of several batches are asked back at once. */
        bool is_long = access != NULL && access->end > limits_of(&sender)->message_max;
        status = oriel_link_send_for_good(sender.link, is_long);
    }
    oriel_link_leave(sender.link);
    return status;
}

/*
 * A message to a near rank that polls is cheap, and lets it work while more are made. So the batch
 * leaves when it is still short, or if it is a lone fetch, which the caller is likely to wait for.
 */
static ORIEL_INLINE void hurry_if_near(oriel_link_t *link, bool is_lone_fetch)
{
    bool is_full = oriel_packet_size(oriel_link_batch(link)) >= NEAR_BATCH_SIZE;
    if ((is_full || is_lone_fetch) && oriel_peer_has_polled(oriel_link_peer(link))) {
        oriel_link_send(link, false, NULL, 0);
        if (is_full) {
            oriel_lane_attend(oriel_link_lane(link));
        }
    }
}

/* The compiler keeps the access in registers, and drops all that a short row does not need. */
bool oriel_message_try_short_row(oriel_target_t *target, oriel_stack_t below,
                                 const oriel_short_row_t *row)
{
    (void)below;
    oriel_link_t *link = oriel_target_link(target);
    if (link == NULL) {
        return false;
    }
    oriel_link_enter(link);
    const oriel_access_t access = {.kind = row->kind,
                                   .element = row->element,
                                   .op = row->op,
                                   .source.base = oriel_at(row->source, 0),
                                   .result.base = row->result,
                                   .expected = row->expected,
                                   .offset = row->offset,
                                   .span.high = row->size,
                                   .source_end = row->source != NULL};
    const sender_t sender = {
        .target = target, .link = link, .access = &access, .way = way_of(&access)};
    const oriel_range_t range = oriel_access_range(&access);
    bool goes = !oriel_link_conflicts(link, sender.way, range) &&
                oriel_link_has_room(link, sizeof(oriel_record_t) + 2 * ORIEL_SHORT_ROW_MAX,
                                    row->result != NULL ? ORIEL_NEED_SLOT : 0);
    if (ORIEL_LIKELY(goes)) {
        bool first = !oriel_link_is_busy(link);
        append(&sender, row->size, NULL);
        oriel_link_add_access(link, sender.way, range);
        hurry_if_near(link, first && row->result != NULL);
    }
    oriel_link_leave(link);
    return goes;
}
