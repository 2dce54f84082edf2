/*
 * Every offset and length is checked against this rank's own window. Epochs are not checked, as the
 * next epoch's data may arrive while this rank is still in a fence.
 */
#include "path/message/serve.h"

#include "path/cross/cooperative_copy.h"
#include "path/device/serve.h"
#include "path/lock.h"
#include "path/range.h"
#include "path/stripes.h"
#include "path/update.h"

typedef enum verdict { SERVED, STALLED, MALFORMED } verdict_t;

/* The target while it serves one batch. */
typedef struct server {
    const oriel_target_t *self;
    oriel_inbox_t *inbox;
    /* Kept from one accumulate to the next, so that their cache misses can overlap. */
    oriel_stripe_set_t stripes;
} server_t;

static ORIEL_INLINE void release_stripes(server_t *server)
{
    if (server->stripes != 0) {
        oriel_stripes_release(server->self->control, server->stripes);
        server->stripes = 0;
    }
}

/* It only tries, so it may take them out of order. */
static ORIEL_INLINE bool hold_stripes(server_t *server, oriel_stripe_set_t set)
{
    oriel_stripe_set_t lacking = set & ~server->stripes;
    if (lacking != 0 && !oriel_stripes_try(server->self->control, lacking, server->self->rank)) {
        return false;
    }
    server->stripes |= lacking;
    return true;
}

static verdict_t served_if(bool done)
{
    return done ? SERVED : STALLED;
}

static verdict_t serve_lock(const oriel_target_t *self, oriel_inbox_t *inbox,
                            const oriel_record_t *record)
{
    oriel_origin_t *origin = oriel_message_origin(inbox);
    if (origin->holds_lock != (record->kind == ORIEL_RECORD_UNLOCK) ||
        record->op >= ORIEL_LOCK_MODE_COUNT) {
        return MALFORMED;
    }
    if (origin->holds_lock) {
        oriel_control_unlock(self->control, oriel_inbox_rank(inbox), origin->lock_mode);
        origin->holds_lock = false;
        return SERVED;
    }
    origin->lock_mode = record->op;
    origin->holds_lock = oriel_control_try_lock(self->control, oriel_inbox_rank(inbox), record->op,
                                                &origin->lock_ticket);
    return served_if(origin->holds_lock);
}

static bool read_signal(oriel_reader_t *reader, oriel_signal_t *signal)
{
    if (!oriel_signal_is_notification(signal)) {
        return signal->index < ORIEL_BARRIER_COUNTERS;
    }
    const oriel_notice_t *notice = &signal->notice;
    return signal->kind <= ORIEL_SIGNAL_NOTICE &&
           oriel_reader_copy(reader, &signal->notice, sizeof(*notice)) &&
           (signal->kind == ORIEL_SIGNAL_NOTICE || notice->tag < ORIEL_COUNTER_COUNT) &&
           (unsigned)notice->is_get <= 1 && (notice->length > 0 || notice->offset == 0);
}

/* Whether the access that a notice tells of has been refused. */
static bool follows_refusal(const oriel_target_t *self, const oriel_origin_t *origin,
                            const oriel_record_t *record, const oriel_notice_t *notice)
{
    if (record->guard != 0 && self->all->flavor == ORIEL_FLAVOR_DYNAMIC) {
        return record->guard == origin->refused_guard;
    }
    const oriel_span_t span = {0, (ptrdiff_t)notice->length};
    return span.high != 0 && !oriel_target_exposes(self, notice->offset, span, ORIEL_SPAN_ROW);
}

static verdict_t serve_signal(const oriel_target_t *self, oriel_inbox_t *inbox,
                              const oriel_record_t *record, oriel_reader_t *reader)
{
    oriel_origin_t *origin = oriel_message_origin(inbox);
    oriel_signal_t signal = {.kind = record->op, .index = (size_t)record->offset};
    if (!read_signal(reader, &signal)) {
        return MALFORMED;
    }
    /* A notice that has a ticket was checked when it took its place in line. */
    if (origin->notice_ticket == 0 && follows_refusal(self, origin, record, &signal.notice)) {
        /* Only the origin of a dynamic window could not know. */
        return self->all->flavor == ORIEL_FLAVOR_DYNAMIC ? SERVED : MALFORMED;
    }
    signal.notice.source = oriel_inbox_rank(inbox);
    return served_if(oriel_signal_deliver(self->control, &signal, &origin->notice_ticket));
}

static verdict_t refuse(oriel_inbox_t *inbox, const oriel_parsed_record_t *parsed,
                        bool already_told)
{
    const oriel_record_t *record = &parsed->record;
    if (parsed->fetches) {
        if (!oriel_inbox_reserve(inbox, 0)) {
            return STALLED;
        }
        oriel_inbox_add_result(inbox, record->slot, 0);
    }
    if (record->guard != 0) {
        oriel_message_origin(inbox)->refused_guard = record->guard;
    }
    if (!already_told) {
        oriel_inbox_refuse(inbox, (int64_t)((uint64_t)record->offset + (uint64_t)parsed->span.low),
                           (uint64_t)parsed->span.high - (uint64_t)parsed->span.low);
    }
    return SERVED;
}

/* The reply has been reserved, and the stripes are held. */
static void apply(oriel_inbox_t *inbox, const oriel_parsed_record_t *parsed, char *base)
{
    const oriel_record_t *record = &parsed->record;
    void *result =
        parsed->fetches ? oriel_inbox_add_result(inbox, record->slot, record->size) : NULL;
    if (parsed->kernel != NULL) {
        const oriel_update_t update = {record->element, parsed->kernel, parsed->source,
                                       parsed->expected, result};
        oriel_update_apply(&update, parsed->runs, parsed->count, base);
    } else if (record->runs == 0) {
        oriel_copy(result != NULL ? result : base, result != NULL ? base : parsed->source,
                   record->size);
    } else if (result != NULL) {
        oriel_runs_gather(parsed->runs, parsed->count, base, result);
    } else {
        oriel_runs_scatter(parsed->runs, parsed->count, base, parsed->source);
    }
}

static verdict_t move_data(server_t *server, const oriel_parsed_record_t *parsed, char *base)
{
    const oriel_record_t *record = &parsed->record;
    oriel_inbox_t *inbox = server->inbox;
    if (parsed->fetches && record->size > oriel_inbox_result_max(inbox)) {
        return MALFORMED;
    }
    if ((parsed->fetches && !oriel_inbox_reserve(inbox, record->size)) ||
        (parsed->kernel != NULL &&
         !hold_stripes(server, oriel_stripes_over(record->offset, parsed->span)))) {
        return STALLED;
    }
    oriel_device_outcome_t outcome =
        ORIEL_UNLIKELY(server->self->on_device)
            ? oriel_device_serve(server->self->all, inbox, parsed, base)
            : ORIEL_DEVICE_NOT_INVOLVED;
    if (outcome == ORIEL_DEVICE_NOT_INVOLVED) {
        apply(inbox, parsed, base);
    }
    return served_if(outcome != ORIEL_DEVICE_NOT_DONE);
}

static verdict_t serve_access(server_t *server, const oriel_parsed_record_t *parsed)
{
    const oriel_target_t *self = server->self;
    oriel_inbox_t *inbox = server->inbox;
    const oriel_record_t *record = &parsed->record;
    oriel_origin_t *origin = oriel_message_origin(inbox);
    if (record->guard != 0 && record->guard == origin->refused_guard) {
        return refuse(inbox, parsed, true);
    }
    if (record->kind == ORIEL_RECORD_PROBE) {
        origin->refused_guard = 0; /* guards wrap around */
    }
    if (!oriel_target_exposes(self, record->offset, parsed->span, ORIEL_SPAN_HULL) &&
        !oriel_target_exposes_runs(self, record->offset, parsed->runs, parsed->count)) {
        return refuse(inbox, parsed,
                      record->kind == ORIEL_RECORD_PROBE && record->op == ORIEL_PROBE_FOR_SIGNAL);
    }
    char *base = oriel_at(self->all->base, record->offset);
    if (ORIEL_LIKELY(record->kind <= ORIEL_RECORD_SWAP)) {
        return move_data(server, parsed, base);
    }
    if (record->kind == ORIEL_RECORD_PROBE) {
        return SERVED;
    }
    if (self->on_device) {
        return MALFORMED; /* the other kinds would have the CPU touch it */
    }
    return served_if(record->kind == ORIEL_RECORD_GET_ATTACHED
                         ? oriel_inbox_send_attached(inbox, record->slot, base, record->size,
                                                     self->all->base,
                                                     self->all->resident ? self->size : 0)
                         : oriel_cooperation_serve(self->control, inbox, parsed, base));
}

static verdict_t serve_record(server_t *server, oriel_reader_t *reader)
{
    oriel_parsed_record_t parsed;
    const oriel_record_t *record = &parsed.record;
    if (!oriel_reader_copy(reader, &parsed.record, sizeof(*record))) {
        return MALFORMED;
    }
    if (record->kind < ORIEL_RECORD_ACCUMULATE || record->kind > ORIEL_RECORD_SWAP) {
        release_stripes(server);
    }
    if (record->kind == ORIEL_RECORD_LOCK || record->kind == ORIEL_RECORD_UNLOCK) {
        return serve_lock(server->self, server->inbox, record);
    }
    if (record->kind == ORIEL_RECORD_SIGNAL) {
        return serve_signal(server->self, server->inbox, record, reader);
    }
    return oriel_record_parse(&parsed, reader, server->self->all->kernels)
               ? serve_access(server, &parsed)
               : MALFORMED;
}

/* The fences order this thread against the application, which synchronises through other ranks. */
bool oriel_message_serve(oriel_channels_t *channels, oriel_inbox_t *inbox, oriel_reader_t *reader)
{
    const oriel_targets_t *targets = ORIEL_CONTAINER_OF(channels, oriel_targets_t, channels);
    server_t server = {&targets->of[targets->rank], inbox, 0};
    verdict_t verdict = SERVED;
    atomic_thread_fence(memory_order_acquire);
    oriel_reader_t rest = *reader;
    size_t unserved = reader->left;
    while (unserved > 0 && (verdict = serve_record(&server, &rest)) == SERVED) {
        unserved = rest.left;
    }
    release_stripes(&server);
    oriel_reader_take(reader, reader->left - unserved);
    atomic_thread_fence(memory_order_release);
    if (verdict == MALFORMED) {
        oriel_inbox_refuse_malformed(inbox, reader);
    }
    return verdict != STALLED;
}
