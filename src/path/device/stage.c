#include "path/device/stage.h"

#include "base/error.h"
#include "link/entry.h"
#include "memory/cuda.h"
#include "memory/device_copy.h"
#include "path/flush.h"
#include "path/range.h"

#include <stdlib.h>

#define CHUNK_SIZE ((size_t)ORIEL_CUDA_BOUNCE_SIZE)

/* A part of the streams, and the host memory that stands in for the device's. */
typedef struct oriel_chunk {
    oriel_targets_t *targets;
    struct oriel_chunk *next; /* among those that were given up */
    size_t size;              /* of this allocation */
    size_t begin;
    size_t end;
    oriel_side_t result;
    oriel_request_t *request; /* of the path below, or NULL if that has finished */

    /* For a chunk that outlives its call. */
    oriel_link_t *link;
    oriel_operation_t operation;
    oriel_task_t task;

    alignas(max_align_t) char host[]; /* the result comes first */
} chunk_t;

typedef struct stager {
    oriel_target_t *target;
    oriel_stack_t below;
    const oriel_sides_t *sides;
    const oriel_access_t *access;
    oriel_request_t *request; /* the user's, once it is needed; it pins the link */
    uint8_t path;
} stager_t;

static size_t staging_limit(const oriel_targets_t *targets)
{
    return oriel_net_settings(targets->net)->staging_size;
}

/* Copies the chunk's part of a stream, up to `end`, to `host` or, if it is a result, from there. */
static oriel_status_t copy(const chunk_t *chunk, const oriel_side_t *side, size_t end, char *host,
                           bool is_result)
{
    oriel_status_t status = ORIEL_OK;
    oriel_piece_t piece;
    for (size_t at = chunk->begin;
         oriel_kind_is_device(side->kind) && status == ORIEL_OK && at < end;
         at += piece.size, host += piece.size) {
        oriel_side_cut(side, at, oriel_min(end, at + CHUNK_SIZE), &piece);
        const oriel_device_runs_t runs = {chunk->targets->registry, side->kind, side->buffer.base,
                                          piece.runs, piece.count};
        status = is_result ? oriel_device_scatter(&runs, host) : oriel_device_gather(&runs, host);
    }
    return status;
}

static oriel_status_t deliver(chunk_t *chunk)
{
    return copy(chunk, &chunk->result, chunk->end, chunk->host, true);
}

/* UCX may still use a chunk that was given up, for as long as it may use the window's memory. */
static void destroy(chunk_t *chunk, oriel_status_t status)
{
    oriel_targets_t *targets = chunk->targets;
    if (chunk->result.buffer.type != NULL) {
        oriel_datatype_release(chunk->result.buffer.type);
    }
    targets->staged -= chunk->size;
    if (status == ORIEL_ERR_PEER_FAILED) {
        chunk->next = atomic_exchange(&targets->chunks_given_up, chunk);
    } else {
        free(chunk);
    }
}

void oriel_device_free_chunks(oriel_targets_t *targets)
{
    for (chunk_t *chunk = targets->chunks_given_up, *next; chunk != NULL; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
}

static oriel_task_result_t end_chunk(oriel_task_t *task)
{
    chunk_t *chunk = ORIEL_CONTAINER_OF(task, chunk_t, task);
    oriel_status_t status = oriel_request_collect(chunk->request);
    if (status == ORIEL_OK && !oriel_operation_is_abandoned(&chunk->operation) &&
        deliver(chunk) != ORIEL_OK) {
        /* The call has returned, and a flush must not pass the result off as complete. */
        oriel_net_fail_self(chunk->targets->net, "it could not reach its device memory");
        status = ORIEL_ERR_PEER_FAILED;
    }
    oriel_operation_detach(&chunk->operation, status);
    oriel_link_unpin(chunk->link);
    destroy(chunk, status);
    return ORIEL_TASK_DONE;
}

/* Has entered the link. */
static bool have_request(stager_t *stager, oriel_link_t *link)
{
    if (stager->access->request_p == NULL || stager->request != NULL) {
        return true;
    }
    if (oriel_request_create(oriel_link_lane(link), oriel_link_port(link), stager->target->rank,
                             oriel_access_range(stager->access).low,
                             &stager->request) != ORIEL_OK) {
        return false;
    }
    oriel_link_pin(link);
    return true;
}

/* Leaves the chunk to the link, unless it has finished or there is no memory to spare. */
static bool try_to_leave(stager_t *stager, chunk_t *chunk)
{
    oriel_link_t *link = oriel_target_link(stager->target);
    oriel_link_enter(link);
    bool leaves = !oriel_request_is_finished(chunk->request) &&
                  chunk->targets->staged <= staging_limit(chunk->targets) &&
                  have_request(stager, link);
    if (leaves) {
        chunk->link = link;
        oriel_link_pin(link);
        oriel_operation_attach(&chunk->operation, link, stager->request);
        oriel_task_init(&chunk->task, end_chunk);
        oriel_request_then(chunk->request, &chunk->task);
    }
    oriel_link_leave(link);
    return leaves;
}

/*
 * Waits until nothing that has been started uses a chunk or the caller's buffers. If `status` is
 * the target's refusal, the call reports that, and the next flush does not.
 */
static oriel_status_t await_link(oriel_target_t *target, oriel_status_t status)
{
    oriel_link_t *link = oriel_target_link(target);
    if (link == NULL) {
        return status;
    }
    oriel_link_enter(link);
    oriel_status_t outcome = oriel_target_await(target, ORIEL_FLUSH_LOCAL);
    if (outcome == ORIEL_OK && status == ORIEL_ERR_RANGE) {
        outcome = oriel_link_report_refusal(link);
    }
    oriel_link_leave(link);
    return outcome != ORIEL_OK ? outcome : status;
}

/* Completes the chunk within the call. */
static oriel_status_t finish(oriel_target_t *target, chunk_t *chunk, oriel_status_t status)
{
    if (chunk->request != NULL) {
        oriel_request_await(chunk->request);
        oriel_keep_first(&status, oriel_request_conclude(chunk->request));
    }
    if (status == ORIEL_OK) {
        status = deliver(chunk);
    }
    if (status != ORIEL_OK) {
        status = await_link(target, status);
    }
    destroy(chunk, status);
    return status;
}

static size_t room_for(const oriel_side_t *side, size_t size)
{
    return oriel_kind_is_device(side->kind) ? oriel_align_up(size, alignof(max_align_t)) : 0;
}

/* The stream as the paths are to see it while the chunk's part of it is at `host`. */
static oriel_buffer_t seen_as(const chunk_t *chunk, const oriel_side_t *side, char *host)
{
    return oriel_kind_is_device(side->kind)
               ? (oriel_buffer_t){oriel_at(host, -(ptrdiff_t)chunk->begin), NULL}
               : side->buffer;
}

static oriel_status_t start(stager_t *stager, chunk_t *chunk)
{
    const oriel_sides_t *sides = stager->sides;
    oriel_access_t part = *stager->access;
    char *source = chunk->host + room_for(&sides->result, chunk->end - chunk->begin);
    char *expected = source + room_for(&sides->source, chunk->end - chunk->begin);
    part.begin = chunk->begin;
    part.end = chunk->end;
    part.result = seen_as(chunk, &sides->result, chunk->host);
    part.source = seen_as(chunk, &sides->source, source);
    part.expected = seen_as(chunk, &sides->expected, expected).base;
    part.request_p = &chunk->request;
    oriel_status_t status =
        copy(chunk, &sides->source, oriel_min(part.end, part.source_end), source, false);
    if (status == ORIEL_OK) {
        status = copy(chunk, &sides->expected, part.end, expected, false);
    }
    if (status == ORIEL_OK) {
        status = oriel_stack_access(stager->target, stager->below, &part);
    }
    stager->path = part.path;
    return status;
}

static oriel_status_t pass_chunk(stager_t *stager, size_t begin, size_t end)
{
    const oriel_sides_t *sides = stager->sides;
    size_t size = sizeof(chunk_t) + room_for(&sides->result, end - begin) +
                  room_for(&sides->source, end - begin) + room_for(&sides->expected, end - begin);
    chunk_t *chunk = malloc(size);
    if (chunk == NULL) {
        return await_link(stager->target, oriel_fail_no_memory("staging device memory"));
    }
    *chunk = (chunk_t){.targets = stager->target->all,
                       .size = size,
                       .begin = begin,
                       .end = end,
                       .result = sides->result};
    chunk->targets->staged += size;
    if (chunk->result.buffer.type != NULL) {
        oriel_datatype_retain(chunk->result.buffer.type);
    }
    oriel_status_t status = start(stager, chunk);
    return status == ORIEL_OK && chunk->request != NULL && try_to_leave(stager, chunk)
               ? ORIEL_OK
               : finish(stager->target, chunk, status);
}

/* Each chunk would be refused by itself, which must not leave the earlier ones written. */
static oriel_status_t have_target_check(const stager_t *stager)
{
    oriel_access_t probe = *stager->access;
    probe.only_checks = true;
    probe.request_p = NULL;
    oriel_status_t status = oriel_stack_access(stager->target, stager->below, &probe);
    return status == ORIEL_OK ? oriel_target_flush(stager->target, ORIEL_FLUSH_REMOTE) : status;
}

/* Where only the target can check the range, one large chunk saves asking it first. */
static oriel_status_t pass_chunks(stager_t *stager)
{
    const oriel_access_t *access = stager->access;
    size_t step = CHUNK_SIZE - CHUNK_SIZE % oriel_elements[access->element].size;
    oriel_status_t status = ORIEL_OK;
    if (access->end > step && oriel_target_checks_range(stager->target)) {
        if (access->end <= staging_limit(stager->target->all) / 2) {
            step = access->end;
        } else {
            status = have_target_check(stager);
        }
    }
    for (size_t at = access->begin; status == ORIEL_OK && at < access->end; at += step) {
        status = pass_chunk(stager, at, oriel_min(at + step, access->end));
    }
    return status;
}

oriel_status_t oriel_device_stage(oriel_target_t *target, oriel_stack_t below,
                                  const oriel_sides_t *sides, oriel_access_t *access)
{
    stager_t stager = {target, below, sides, access, NULL, access->path};
    oriel_status_t status = pass_chunks(&stager);
    access->path = stager.path;
    if (stager.request != NULL) {
        oriel_link_t *link = oriel_target_link(target);
        oriel_link_enter(link);
        *access->request_p = oriel_request_hand_over(stager.request, oriel_link_port(link), status);
        oriel_link_unpin(link);
        oriel_link_leave(link);
    }
    return status;
}
