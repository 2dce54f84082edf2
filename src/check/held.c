#include "check/held.h"

#include "check/clock.h"
#include "check/courier.h"
#include "check/finding.h"
#include "check/shadow.h"
#include "check/wording.h"
#include "path/flush.h"
#include "window/hints.h"

#include <stdlib.h>

enum { HELD_MAX = 1 << 14, WORD = 8, FLAGS_SIZE_MAX = 256 };

typedef struct completion {
    oriel_watch_t *watch;
    oriel_scope_t scope;
    oriel_list_t running;
    oriel_list_t closing;
} completion_t;

static void hold_types(const oriel_access_t *access, void (*change)(const oriel_datatype_t *type))
{
    const oriel_datatype_t *types[] = {access->source.type, access->result.type, access->layout};
    for (size_t i = 0; i < ORIEL_COUNT_OF(types); i++) {
        if (types[i] != NULL) {
            change(types[i]);
        }
    }
}

oriel_status_t oriel_hold(oriel_queue_t *queue, const oriel_access_t *access, oriel_site_t *site,
                          oriel_held_t **held_p)
{
    oriel_watch_t *watch = queue->watch;
    oriel_held_t *held = malloc(sizeof(*held));
    if (held == NULL) {
        return oriel_fail_no_memory("the race checker");
    }
    *held = (oriel_held_t){.queue = queue, .access = *access};
    oriel_status_t status = oriel_outset_begin(watch, site, &held->outset);
    if (status != ORIEL_OK) {
        free(held);
        return status;
    }
    held->outset.use.style = (uint8_t)watch->style;
    held->outset.use.has_request = access->request_p != NULL;
    held->access.request_p = NULL;
    held->access.notified = false;
    held->copies = oriel_copies_take(oriel_window_target(watch->window, queue->rank), access);
    hold_types(access, oriel_datatype_retain);
    oriel_list_append(&queue->held, &held->to_run);
    oriel_list_append(&queue->open, &held->to_close);
    watch->held_count++;
    watch->held_bytes += held->copies.size;
    *held_p = held;
    return ORIEL_OK;
}

bool oriel_holds_too_much(const oriel_watch_t *watch)
{
    return watch->held_count >= HELD_MAX || watch->held_bytes >= ORIEL_COPIES_MAX;
}

/* Takes it off a completion's list, and frees it if that was the last. */
static void let_go(oriel_held_t *held, oriel_list_t *node)
{
    oriel_list_remove(node);
    if (oriel_list_is_linked(&held->to_run) || oriel_list_is_linked(&held->to_close)) {
        return;
    }
    held->queue->watch->held_count--;
    held->queue->watch->held_bytes -= held->copies.size;
    hold_types(&held->access, oriel_datatype_release);
    oriel_frozen_clock_release(held->outset.clock);
    free(held->copies.bytes);
    free(held);
}

static oriel_held_t *to_run_at(oriel_list_t *node)
{
    return ORIEL_CONTAINER_OF(node, oriel_held_t, to_run);
}

static oriel_held_t *to_close_at(oriel_list_t *node)
{
    return ORIEL_CONTAINER_OF(node, oriel_held_t, to_close);
}

static void choose_to_run(completion_t *completion, oriel_held_t *held)
{
    held->is_run = true;
    oriel_list_remove(&held->to_run);
    oriel_list_append(&completion->running, &held->to_run);
}

static void choose_all_until(completion_t *completion, oriel_queue_t *queue, uint64_t tick)
{
    while (!oriel_list_is_empty(&queue->held) &&
           to_run_at(queue->held.next)->outset.use.began <= tick) {
        choose_to_run(completion, to_run_at(queue->held.next));
    }
}

/* Oriel keeps an origin's accesses to the same bytes in order, even those that race. */
static bool would_overtake(const oriel_held_t *held)
{
    const oriel_range_t range = oriel_access_range(&held->access);
    for (oriel_list_t *node = held->queue->held.next; node != &held->to_run; node = node->next) {
        const oriel_access_t *earlier = &to_run_at(node)->access;
        if ((earlier->source_end > 0 || held->access.source_end > 0) &&
            oriel_range_overlaps(oriel_access_range(earlier), range)) {
            return true;
        }
    }
    return false;
}

static void choose_to_close(completion_t *completion, oriel_held_t *held)
{
    oriel_list_remove(&held->to_close);
    oriel_list_append(&completion->closing, &held->to_close);
    if (held->referrer != NULL) {
        *held->referrer = NULL;
    }
    if (held->is_run || (!oriel_access_fetches(&held->access) && held->copies.bytes != NULL)) {
        return;
    }
    if (would_overtake(held)) {
        choose_all_until(completion, held->queue, held->outset.use.began);
    } else {
        choose_to_run(completion, held);
    }
}

static void choose_in(completion_t *completion, oriel_queue_t *queue)
{
    uint64_t until = completion->scope.until != 0 ? completion->scope.until : UINT64_MAX;
    if (completion->scope.runs) {
        choose_all_until(completion, queue, until);
    }
    while (completion->scope.closes && !oriel_list_is_empty(&queue->open) &&
           to_close_at(queue->open.next)->outset.use.began <= until) {
        choose_to_close(completion, to_close_at(queue->open.next));
    }
}

static void choose(completion_t *completion)
{
    oriel_list_init(&completion->running);
    oriel_list_init(&completion->closing);
    if (completion->scope.only != NULL) {
        choose_to_close(completion, completion->scope.only);
    } else if (completion->scope.queue != NULL) {
        choose_in(completion, completion->scope.queue);
    } else {
        ORIEL_LIST_FOR_EACH (node, &completion->watch->used_queues) {
            choose_in(completion, oriel_queue_at(node));
        }
    }
}

static oriel_use_t use_of(const completion_t *completion, const oriel_held_t *held,
                          const oriel_use_t *end, oriel_use_kind_t kind)
{
    oriel_use_t use = held->outset.use;
    use.kind = (uint8_t)kind;
    use.ended = end->ended;
    use.ended_at = end->ended_at;
    use.fence = completion->scope.fence;
    return use;
}

static oriel_points_t flags_written(const completion_t *completion, const oriel_access_t *access)
{
    return completion->scope.is_ordered || access->source_end == 0 ||
                   access->end > (oriel_access_is_atomic(access) ? FLAGS_SIZE_MAX : WORD)
               ? 0
               : oriel_points_of_flags(oriel_access_range(access));
}

/* An array of integers may hold a flag for each rank. Its owner may have stored to it too. */
static oriel_points_t flags_fetched(const completion_t *completion, const oriel_access_t *access)
{
    return completion->scope.is_ordered || !oriel_access_is_atomic(access) ||
                   !oriel_access_fetches(access) ||
                   (access->end > FLAGS_SIZE_MAX && !oriel_element_is_word(access->element))
               ? 0
               : oriel_points_of_flags(oriel_access_range(access)) | ORIEL_POINT(ORIEL_POINT_SYNC);
}

/*
 * A flag stands for what had been completed when it was begun, and not for what shares its flush.
 * But a rank that has since heard of a later tick could not tell the flag by that of its beginning.
 */
static bool raise_flags(const completion_t *completion, const oriel_held_t *held, oriel_use_t *use)
{
    oriel_points_t points = flags_written(completion, &held->access);
    if (completion->watch->checker->handed_on > use->began) {
        oriel_courier_meet(held->queue, points, 0);
    } else {
        use->flags = points;
    }
    return points != 0;
}

/* The tail of an accumulate that fetches more than it has operands for only reads. Returns whether
 * it is a flag. */
static bool record_target(const completion_t *completion, const oriel_held_t *held,
                          const oriel_use_t *end)
{
    const oriel_access_t *access = &held->access;
    bool is_atomic = oriel_access_is_atomic(access);
    oriel_use_t reads = use_of(completion, held, end, is_atomic ? ORIEL_USE_UPDATE : ORIEL_USE_GET);
    reads.element = (uint8_t)access->element;
    reads.op = ORIEL_OP_NO_OP;
    reads.promises_same_op = is_atomic && oriel_window_promises_same_op(completion->watch->window);
    reads.waives_order =
        !oriel_targets_order_atomics(oriel_window_targets(completion->watch->window));
    oriel_use_t writes = reads;
    writes.kind = is_atomic ? ORIEL_USE_UPDATE : ORIEL_USE_PUT;
    writes.op = (uint8_t)access->op;
    writes.ended = completion->scope.until_wait ? ORIEL_UNTIL_WAIT : end->ended;
    bool is_flag = raise_flags(completion, held, &writes);
    oriel_courier_add(held->queue, &held->outset, &writes,
                      (oriel_stretch_t){access->offset, access->layout, 0, access->source_end});
    oriel_courier_add(
        held->queue, &held->outset, &reads,
        (oriel_stretch_t){access->offset, access->layout, access->source_end, access->end});
    return is_flag;
}

static void record_buffers(const completion_t *completion, const oriel_held_t *held,
                           const oriel_use_t *end)
{
    const oriel_watch_t *watch = completion->watch;
    for (oriel_role_t role = 0; role < ORIEL_ROLES; role++) {
        const oriel_operand_t operand = oriel_operand_of(&held->access, role);
        const oriel_use_t use = use_of(completion, held, end,
                                       role == ORIEL_RESULT ? ORIEL_USE_RESULT : ORIEL_USE_SOURCE);
        oriel_courier_add(watch->queues[oriel_window_rank(watch->window)], &held->outset, &use,
                          (oriel_stretch_t){(ptrdiff_t)operand.buffer.base, operand.buffer.type, 0,
                                            operand.size});
    }
}

static void report_buffer(const oriel_held_t *held, oriel_role_t role, const char *fate)
{
    static const char *const names[ORIEL_ROLES] = {"source", "compare value", "result buffer"};
    oriel_watch_t *watch = held->queue->watch;
    oriel_use_t use = held->outset.use;
    use.kind = ORIEL_USE_SOURCE;
    oriel_report_race(watch, held->outset.site,
                      "has had its %s %s before %s completed it. Call %s before the %s.",
                      names[role], fate, oriel_checker_site(watch->checker)->text,
                      oriel_completing_call(watch->checker, &use),
                      held->has_lost_buffer ? "free" : "store");
}

/* A buffer that two calls share has been reported as that, and its change is the checker's own. */
static void compare_buffers(oriel_held_t *held)
{
    for (oriel_role_t role = 0; role < ORIEL_ROLES && held->copies.bytes != NULL; role++) {
        if (oriel_operand_is_unmapped(oriel_operand_of(&held->access, role))) {
            held->has_lost_buffer = true;
            report_buffer(held, role, "freed");
            return;
        }
    }
    for (oriel_role_t role = 0; role < ORIEL_ROLES && !held->outset.site->shares_buffer; role++) {
        const oriel_range_t changed = oriel_copies_compare(&held->copies, &held->access, role);
        if (changed.low != changed.high) {
            char fate[256];
            oriel_text_t text = oriel_text_in(fate, sizeof(fate));
            oriel_text_add(&text, "changed, in ");
            oriel_describe_bytes(held->queue->watch, &(oriel_use_t){.kind = ORIEL_USE_SOURCE},
                                 changed, &text);
            oriel_text_add(&text, ",");
            report_buffer(held, role, fate);
            oriel_copies_refresh(&held->copies, &held->access);
        }
    }
}

/* A flag's clock is at its target before the flag is. */
static void record(completion_t *completion)
{
    oriel_checker_t *checker = completion->watch->checker;
    const oriel_use_t end = oriel_clock_end(checker);
    bool has_flags = false;
    ORIEL_LIST_FOR_EACH (node, &completion->running) {
        has_flags |= record_target(completion, to_run_at(node), &end);
    }
    ORIEL_LIST_FOR_EACH (node, &completion->closing) {
        record_buffers(completion, to_close_at(node), &end);
    }
    oriel_courier_deliver(checker, has_flags);
    ORIEL_LIST_FOR_EACH (node, &completion->closing) {
        compare_buffers(to_close_at(node));
    }
}

static oriel_status_t run(completion_t *completion)
{
    oriel_window_t *window = completion->watch->window;
    oriel_status_t status = ORIEL_OK;
    ORIEL_LIST_FOR_EACH (node, &completion->running) {
        oriel_held_t *held = to_run_at(node);
        oriel_target_t *target = oriel_window_target(window, held->queue->rank);
        oriel_access_t access = oriel_copies_access(&held->copies, &held->access);
        oriel_status_t started =
            oriel_stack_access(target, oriel_stack_below_top(oriel_target_stack(target)), &access);
        held->has_failed = started != ORIEL_OK;
        oriel_keep_first(&status, started);
    }
    /* A flush of all targets would wait, with the turn, for a lock that another thread awaits. */
    ORIEL_LIST_FOR_EACH (node, &completion->running) {
        oriel_target_t *target = oriel_window_target(window, to_run_at(node)->queue->rank);
        oriel_keep_first(&status, oriel_target_flush(target, ORIEL_FLUSH_REMOTE));
    }
    atomic_thread_fence(memory_order_seq_cst);
    ORIEL_LIST_FOR_EACH (node, &completion->running) {
        oriel_held_t *held = to_run_at(node);
        held->has_failed |= status == ORIEL_ERR_PEER_FAILED;
        oriel_courier_meet(held->queue, 0, flags_fetched(completion, &held->access));
        let_go(held, node);
    }
    return status;
}

oriel_status_t oriel_held_complete(oriel_watch_t *watch, oriel_scope_t scope)
{
    completion_t completion = {.watch = watch, .scope = scope};
    choose(&completion);
    bool runs = !oriel_list_is_empty(&completion.running);
    if (runs || !oriel_list_is_empty(&completion.closing)) {
        record(&completion);
    }
    oriel_status_t status = runs ? run(&completion) : ORIEL_OK;
    ORIEL_LIST_FOR_EACH (node, &completion.closing) {
        oriel_held_t *held = to_close_at(node);
        if (!held->has_failed && !held->has_lost_buffer) {
            oriel_copies_deliver(&held->copies, &held->access);
        }
        let_go(held, node);
    }
    oriel_courier_deliver(watch->checker, false);
    oriel_shadow_catch_up(watch->checker);
    return status;
}

void oriel_held_discard(oriel_watch_t *watch)
{
    completion_t completion = {.watch = watch, .scope = {.runs = true, .closes = true}};
    choose(&completion);
    ORIEL_LIST_FOR_EACH (node, &completion.running) {
        let_go(to_run_at(node), node);
    }
    ORIEL_LIST_FOR_EACH (node, &completion.closing) {
        let_go(to_close_at(node), node);
    }
}
