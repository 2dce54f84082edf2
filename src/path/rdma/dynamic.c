/*
 * Only the program knows when the target has detached a region, so no key can be trusted that was
 * read before the call. An access is therefore deferred until a later read has confirmed its keys.
 * The call does not wait for that read, and all the accesses up to the next poll share it.
 */
#include "path/rdma/dynamic.h"

#include "base/error.h"
#include "link/transfer.h"
#include "path/message/send.h"
#include "path/network.h"
#include "path/rdma/rdma.h"
#include "path/rdma/region_cache.h"

#include <stdlib.h>

/* It bounds a link's memory. A longer stream waits for one read each time it has this many. */
enum { DEFERRED_MAX = 256 };

typedef struct deferred {
    oriel_list_t node;
    oriel_access_t access; /* its `begin` moves on as rows are started */
    oriel_request_t *request;
    uint64_t since;         /* the cache's round at the call */
    size_t checked;         /* the position up to which all rows have keys */
    oriel_lookup_t verdict; /* on all its rows, since a refused access must write nothing */
    oriel_message_cursor_t cursor;
} deferred_t;

/* A link's deferred accesses. They start in the order of their calls. */
typedef struct queue {
    oriel_deferrer_t deferrer;
    oriel_task_t task;
    oriel_target_t *target;
    oriel_link_t *link;
    oriel_list_t accesses;
    oriel_region_cache_t cache;

    /* The calls did not keep these puts apart, as they were all to go by RDMA. */
    oriel_flush_t flush; /* of those that did, before one that does not; no link if there is none */
    oriel_goal_t sent;   /* is reached when those that did not have been applied */
} queue_t;

static deferred_t *deferred_at(oriel_list_t *node)
{
    return ORIEL_CONTAINER_OF(node, deferred_t, node);
}

static void visit_types(const oriel_access_t *access, void (*visit)(const oriel_datatype_t *type))
{
    const oriel_datatype_t *types[] = {access->layout, access->source.type, access->result.type};
    for (size_t i = 0; i < ORIEL_COUNT_OF(types); i++) {
        if (types[i] != NULL) {
            visit(types[i]);
        }
    }
}

static void end_first(queue_t *queue, deferred_t *deferred, oriel_status_t status)
{
    oriel_list_remove(&deferred->node);
    oriel_link_end_deferral(queue->link);
    visit_types(&deferred->access, oriel_datatype_release);
    if (deferred->request != NULL) {
        oriel_request_count_down(deferred->request, oriel_link_port(queue->link), status);
    }
    free(deferred);
}

/* Cuts the row at `position`, and if its region is found, cuts it to that and gives it the key. */
static oriel_lookup_t aim_row(queue_t *queue, const deferred_t *deferred, size_t position,
                              oriel_transfer_t *row)
{
    oriel_rdma_cut_row(queue->target, &deferred->access, position, row);
    return oriel_region_cache_aim(&queue->cache, deferred->since, row);
}

/* It goes on past a row that is pending, so that the reads for all rows travel together. */
static void check(queue_t *queue, deferred_t *deferred)
{
    bool pending = false;
    oriel_lookup_t result = ORIEL_LOOKUP_FOUND;
    oriel_transfer_t row = {0};
    for (size_t at = deferred->checked; at < deferred->access.end && result != ORIEL_LOOKUP_NO_KEY;
         at += row.size) {
        result = aim_row(queue, deferred, at, &row);
        pending |= result == ORIEL_LOOKUP_PENDING;
        deferred->checked = pending ? deferred->checked : at + row.size;
    }
    deferred->verdict = pending ? ORIEL_LOOKUP_PENDING : result;
}

/* This and the next two return whether they are done. */
static bool start_transfers(queue_t *queue, deferred_t *deferred)
{
    oriel_access_t *access = &deferred->access;
    if (access->kind == ORIEL_ACCESS_PUT && !oriel_link_has_reached(queue->link, &queue->sent)) {
        oriel_link_advance(queue->link, &queue->sent);
        return false;
    }
    oriel_transfer_t row = {0};
    for (; access->begin < access->end && oriel_link_has_slot(queue->link);
         access->begin += row.size) {
        oriel_lookup_t result = aim_row(queue, deferred, access->begin, &row);
        if (result == ORIEL_LOOKUP_NO_KEY) {
            deferred->verdict = result;
        }
        if (result != ORIEL_LOOKUP_FOUND ||
            oriel_transfer_start(queue->link, &row, deferred->request) != ORIEL_OK) {
            return false;
        }
    }
    return access->begin == access->end;
}

static bool test_flush(queue_t *queue)
{
    if (queue->flush.link != NULL && oriel_rdma_path.flush_test(&queue->flush)) {
        queue->flush.link = NULL;
    }
    return queue->flush.link == NULL;
}

/* The target applies what RDMA cannot reach, and refuses what it has not attached. */
static bool send_messages(queue_t *queue, deferred_t *deferred)
{
    bool puts = deferred->access.kind == ORIEL_ACCESS_PUT;
    if (!test_flush(queue)) {
        return false;
    }
    oriel_flush_t flush = {
        .target = queue->target, .link = queue->link, .level = ORIEL_FLUSH_REMOTE};
    if (puts && !oriel_rdma_path.flush_start(&flush)) {
        queue->flush = flush;
        return false;
    }
    bool done = oriel_message_try_send(queue->target, queue->link, &deferred->access,
                                       deferred->request, &deferred->cursor);
    if (puts) {
        queue->sent.applied = oriel_goal_complete(queue->link, true).applied;
    }
    return done;
}

static void give_up(queue_t *queue)
{
    ORIEL_LIST_FOR_EACH (node, &queue->accesses) {
        end_first(queue, deferred_at(node), ORIEL_ERR_PEER_FAILED);
    }
}

/* No read outlasts the access that started it, unless the target has been cut off. */
static oriel_task_result_t advance(oriel_task_t *task)
{
    queue_t *queue = ORIEL_CONTAINER_OF(task, queue_t, task);
    oriel_link_t *link = queue->link;
    if (oriel_port_is_revoked(oriel_link_port(link)) || oriel_link_is_closing(link)) {
        if (!oriel_link_is_closing(link) && !oriel_endpoint_is_cut_off(oriel_link_endpoint(link)) &&
            !(oriel_region_cache_next_round(&queue->cache) && test_flush(queue))) {
            return ORIEL_TASK_BLOCKED;
        }
        give_up(queue);
        return ORIEL_TASK_DONE;
    }
    /* Whoever has the lock may still change the regions. */
    if (oriel_link_awaits_grant(link) || !oriel_region_cache_next_round(&queue->cache)) {
        return ORIEL_TASK_BLOCKED;
    }
    ORIEL_LIST_FOR_EACH (node, &queue->accesses) {
        deferred_t *deferred = deferred_at(node);
        if (deferred->verdict == ORIEL_LOOKUP_PENDING) {
            check(queue, deferred);
        }
    }
    oriel_task_result_t result = ORIEL_TASK_BLOCKED;
    ORIEL_LIST_FOR_EACH (node, &queue->accesses) {
        deferred_t *first = deferred_at(node);
        if (!(first->verdict == ORIEL_LOOKUP_FOUND && start_transfers(queue, first)) &&
            !(first->verdict == ORIEL_LOOKUP_NO_KEY && send_messages(queue, first))) {
            return result;
        }
        end_first(queue, first, ORIEL_OK);
        result = ORIEL_TASK_ADVANCED;
    }
    return ORIEL_TASK_DONE;
}

static void destroy_queue(oriel_deferrer_t *deferrer)
{
    queue_t *queue = ORIEL_CONTAINER_OF(deferrer, queue_t, deferrer);
    give_up(queue);
    test_flush(queue);
    oriel_task_cancel(&queue->task);
    oriel_region_cache_clear(&queue->cache);
    free(queue);
}

/* Returns NULL for want of memory. */
static queue_t *queue_of(oriel_target_t *target, oriel_link_t *link)
{
    if (oriel_link_deferrer(link) != NULL) {
        return ORIEL_CONTAINER_OF(oriel_link_deferrer(link), queue_t, deferrer);
    }
    queue_t *queue = malloc(sizeof(*queue));
    if (queue != NULL) {
        const oriel_descriptor_t *descriptor = oriel_target_descriptor(target);
        *queue = (queue_t){.deferrer.destroy = destroy_queue, .target = target, .link = link};
        oriel_task_init(&queue->task, advance);
        oriel_list_init(&queue->accesses);
        oriel_region_cache_init(&queue->cache, link, oriel_rdma_key(target),
                                descriptor->shared_start, descriptor->shared_size);
        oriel_link_set_deferrer(link, &queue->deferrer);
    }
    return queue;
}

static bool is_full(const oriel_link_t *link)
{
    return oriel_link_deferred(link) == DEFERRED_MAX;
}

static oriel_status_t defer(oriel_target_t *target, oriel_link_t *link,
                            const oriel_access_t *access, oriel_request_t *request)
{
    queue_t *queue = queue_of(target, link);
    oriel_status_t status = queue != NULL ? oriel_link_wait_while(link, is_full) : ORIEL_OK;
    if (status != ORIEL_OK) {
        return status;
    }
    deferred_t *deferred = queue != NULL ? malloc(sizeof(*deferred)) : NULL;
    if (deferred == NULL) {
        return oriel_fail_no_memory("an access to a dynamic window");
    }
    *deferred = (deferred_t){.access = *access,
                             .request = request,
                             .since = oriel_region_cache_round(&queue->cache),
                             .checked = access->begin,
                             .verdict = ORIEL_LOOKUP_PENDING};
    visit_types(access, oriel_datatype_retain);
    if (request != NULL) {
        oriel_request_count_up(request);
    }
    oriel_list_append(&queue->accesses, &deferred->node);
    oriel_link_begin_deferral(link);
    oriel_link_add_access(link, oriel_rdma_way(access), oriel_access_range(access));
    oriel_lane_schedule(oriel_link_lane(link), &queue->task);
    return ORIEL_OK;
}

static oriel_status_t open_dynamic(oriel_target_t *target, bool *reaches_p)
{
    return target->all->flavor == ORIEL_FLAVOR_DYNAMIC ? oriel_rdma_path.open(target, reaches_p)
                                                       : ORIEL_OK;
}

static oriel_status_t access_when_checked(oriel_target_t *target, oriel_stack_t below,
                                          oriel_access_t *access)
{
    if (!oriel_rdma_takes(access, false)) {
        return oriel_stack_access(target, below, access);
    }
    access->path = ORIEL_PATH_RDMA;
    return oriel_target_send(target, access, oriel_rdma_way(access), defer);
}

/* The access may yet have to go in a message, which the CPU fills. */
static bool takes_device_buffer(const oriel_target_t *target, const oriel_access_t *access,
                                oriel_kind_t kind)
{
    (void)target;
    (void)access;
    (void)kind;
    return false;
}

const oriel_path_ops_t oriel_dynamic_rdma_path = {
    .open = open_dynamic,
    .access = access_when_checked,
    .try_short_row = oriel_stack_try_short_row,
    .takes_device_buffer = takes_device_buffer,
};
