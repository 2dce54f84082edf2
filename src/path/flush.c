#include "path/flush.h"

#include "base/error.h"
#include "link/entry.h"

#include <stdlib.h>

/* Returns whether it has begun. This and the next four need the link's lock. */
static ORIEL_INLINE bool begin(oriel_flush_t *flush)
{
    if (flush->begun ||
        ORIEL_UNLIKELY(oriel_link_is_holding(flush->link) ||
                       !oriel_link_deferrals_have_ended(flush->link, flush->deferrals))) {
        return flush->begun;
    }
    flush->begun = true;
    const oriel_target_t *target = flush->target;
    for (oriel_stack_t stack = oriel_target_stack(target) & target->all->flushing; stack != 0;) {
        oriel_stack_t bit = stack & -stack;
        flush->pending |= oriel_stack_pop(target, &stack)->flush_start(flush) ? 0 : bit;
    }
    return true;
}

/* The link stays pinned from the start to the end. */
static ORIEL_INLINE void start(oriel_flush_t *flush, oriel_target_t *target, oriel_link_t *link,
                               oriel_flush_level_t level)
{
    *flush = (oriel_flush_t){.target = target,
                             .link = link,
                             .level = level,
                             .deferrals = oriel_link_deferrals_begun(link)};
    oriel_link_pin(link);
    begin(flush);
}

static bool begin_late(oriel_flush_t *flush)
{
    return begin(flush);
}

static ORIEL_INLINE bool test(oriel_flush_t *flush)
{
    if (ORIEL_UNLIKELY(!flush->begun) && !begin_late(flush)) {
        return false;
    }
    for (oriel_stack_t stack = flush->pending; stack != 0;) {
        oriel_stack_t bit = stack & -stack;
        flush->pending ^= oriel_stack_pop(flush->target, &stack)->flush_test(flush) ? bit : 0;
    }
    return flush->pending == 0;
}

static ORIEL_INLINE void await(oriel_flush_t *flush, bool (*condition)(oriel_flush_t *flush))
{
    if (!condition(flush)) {
        oriel_wait_t wait = oriel_link_wait(flush->link, ORIEL_CAUSE_FLUSH);
        do {
            if (oriel_wait_step_locked(&wait) != ORIEL_OK) {
                oriel_wait_for_survivor(&wait, oriel_link_rank(flush->link));
            }
        } while (!condition(flush));
    }
}

/* A failure ends operations too, by abandoning them, so the window is looked at afterwards. */
static ORIEL_INLINE oriel_status_t await_and_end(oriel_flush_t *flush, bool reports)
{
    oriel_link_t *link = flush->link;
    await(flush, test);
    oriel_status_t status = oriel_port_check(oriel_link_port(link));
    if (status == ORIEL_OK && reports) {
        status = oriel_link_report_refusal(link);
    }
    oriel_link_check_idle(link);
    oriel_link_unpin(link);
    return status;
}

oriel_status_t oriel_target_await(oriel_target_t *target, oriel_flush_level_t level)
{
    oriel_flush_t flush;
    start(&flush, target, oriel_target_link(target), level);
    return await_and_end(&flush, false);
}

oriel_status_t oriel_target_flush_busy(oriel_target_t *target, oriel_flush_level_t level)
{
    oriel_link_t *link = oriel_target_link(target);
    oriel_flush_t flush;
    oriel_link_enter(link);
    start(&flush, target, link, level);
    oriel_status_t status = await_and_end(&flush, level >= ORIEL_FLUSH_LOCAL);
    oriel_link_leave(link);
    return status;
}

enum { FLUSHES_ON_STACK = 32 };

typedef struct flushes {
    oriel_targets_t *targets;
    oriel_flush_level_t level;
    oriel_flush_t *items;
    size_t count;
    size_t capacity;
    bool incomplete; /* for want of memory */
} flushes_t;

static bool grow(flushes_t *flushes)
{
    oriel_flush_t *items = malloc(4 * flushes->capacity * sizeof(*items));
    if (items == NULL) {
        return false;
    }
    memcpy(items, flushes->items, flushes->count * sizeof(*items));
    if (flushes->capacity > FLUSHES_ON_STACK) {
        free(flushes->items);
    }
    flushes->items = items;
    flushes->capacity *= 4;
    return true;
}

static void start_next(oriel_link_t *link, void *arg)
{
    flushes_t *flushes = arg;
    if (flushes->count == flushes->capacity && !grow(flushes)) {
        flushes->incomplete = true;
        return;
    }
    start(&flushes->items[flushes->count++], &flushes->targets->of[oriel_link_rank(link)], link,
          flushes->level);
}

/* Those that wait for locks all begin before any is awaited, or they would take turns. */
static void await_beginnings(const flushes_t *flushes)
{
    for (oriel_flush_t *flush = flushes->items; flush < flushes->items + flushes->count; flush++) {
        if (!flush->begun) {
            oriel_lane_t *lane = oriel_link_lane(flush->link);
            oriel_lane_enter(lane);
            await(flush, begin_late);
            oriel_lane_leave(lane);
        }
    }
}

/* Each failure writes the thread's error message, so it is the last one that is returned. */
static void keep_last(oriel_status_t *last, oriel_status_t status)
{
    *last = status != ORIEL_OK ? status : *last;
}

oriel_status_t oriel_targets_flush_busy(oriel_targets_t *targets, oriel_flush_level_t level)
{
    oriel_flush_t few[FLUSHES_ON_STACK];
    flushes_t flushes = {targets, level, few, 0, FLUSHES_ON_STACK, false};
    oriel_channels_visit_busy(&targets->channels, start_next, &flushes);
    await_beginnings(&flushes);

    oriel_status_t status = ORIEL_OK;
    for (oriel_flush_t *flush = flushes.items; flush < flushes.items + flushes.count; flush++) {
        oriel_lane_t *lane = oriel_link_lane(flush->link);
        oriel_lane_enter(lane);
        keep_last(&status, await_and_end(flush, level >= ORIEL_FLUSH_LOCAL));
        oriel_lane_leave(lane);
    }
    if (flushes.items != few) {
        free(flushes.items);
    }
    for (int rank = 0; flushes.incomplete && rank < targets->size; rank++) {
        if (oriel_channels_link(&targets->channels, rank) != NULL) {
            keep_last(&status, oriel_target_flush(&targets->of[rank], level));
        }
    }
    keep_last(&status, oriel_port_check(oriel_targets_port(targets)));
    return status;
}

void oriel_targets_quiesce(oriel_targets_t *targets)
{
    oriel_wait_t wait = oriel_wait_on(oriel_targets_port(targets), ORIEL_CAUSE_FLUSH, -1);
    while (oriel_channels_work_in_background(&targets->channels)) {
        oriel_wait_step(&wait);
    }
}

bool oriel_flush_wholly_before_unlock(oriel_flush_t *flush)
{
    if (flush->level == ORIEL_FLUSH_BEFORE_UNLOCK) {
        flush->level = ORIEL_FLUSH_REMOTE;
    }
    return true;
}

typedef struct flush_request {
    oriel_task_t task;
    oriel_flush_t flush;
    oriel_request_t *request;
    uint64_t operations; /* it waits for no more than these, however late it begins */
} flush_request_t;

static oriel_task_result_t finish_request(oriel_task_t *task)
{
    flush_request_t *pending = ORIEL_CONTAINER_OF(task, flush_request_t, task);
    oriel_link_t *link = pending->flush.link;
    /* A staged chunk that has joined the link meanwhile may be waiting for this very request. */
    if (begin_late(&pending->flush)) {
        oriel_goal_t *goal = &pending->flush.goal;
        goal->operations = oriel_min(goal->operations, pending->operations);
    }
    if (!test(&pending->flush)) {
        return ORIEL_TASK_BLOCKED;
    }
    const oriel_port_t *port = oriel_link_port(link);
    bool failed = oriel_port_is_revoked(port) || oriel_link_is_closing(link);
    oriel_request_count_down(pending->request, port, failed ? ORIEL_ERR_PEER_FAILED : ORIEL_OK);
    oriel_link_check_idle(link);
    oriel_link_unpin(link);
    free(pending);
    return ORIEL_TASK_DONE;
}

oriel_status_t oriel_target_request_flush(oriel_target_t *target, oriel_request_t **request_p)
{
    if (!oriel_target_is_busy(target)) {
        *request_p = NULL;
        return ORIEL_OK;
    }
    flush_request_t *pending = malloc(sizeof(*pending));
    if (pending == NULL) {
        return oriel_fail_no_memory("a request");
    }
    oriel_link_t *link = oriel_target_link(target);
    oriel_link_enter(link);
    oriel_status_t status = oriel_request_create(oriel_link_lane(link), oriel_link_port(link),
                                                 target->rank, 0, &pending->request);
    if (status == ORIEL_OK) {
        *request_p = pending->request;
        pending->operations =
            oriel_link_deferred(link) > 0 ? UINT64_MAX : oriel_operations_begun(link);
        start(&pending->flush, target, link, ORIEL_FLUSH_REMOTE);
        oriel_task_init(&pending->task, finish_request);
        oriel_lane_schedule(oriel_link_lane(link), &pending->task);
    } else {
        free(pending);
    }
    oriel_link_leave(link);
    return status;
}
