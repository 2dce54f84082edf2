#include "rma/device.h"

#include "rma/path.h"
#include "rma/update.h"
#include "sync/flush.h"
#include "window/survey.h"
#include "window/target.h"

#include <stdlib.h>

#define CHUNK_SIZE (256 * ORIEL_KIB)

/* A NIC hands shorter reads to the CPU along with their completion, so UCX would emulate them. */
enum { NIC_GET_MIN = 256 };

typedef enum direction { FROM_DEVICE, TO_DEVICE } direction_t;

typedef struct mover {
    const oriel_window_set_t *set;
    direction_t direction;
    oriel_kind_t kind; /* may be ORIEL_KIND_MIXED */
    char *packed;      /* in host memory; moves on with each row */
} mover_t;

static mover_t mover_for(const oriel_window_t *window, direction_t direction, oriel_kind_t kind,
                         const void *packed)
{
    return (mover_t){window->set, direction, kind, oriel_at(packed, 0)};
}

static oriel_status_t move_alike(mover_t *mover, char *bytes, size_t size, oriel_kind_t kind)
{
    char *packed = mover->packed;
    mover->packed += size;
    oriel_copier_t *copier = &mover->set->worker->heap->copier;
    return mover->direction == TO_DEVICE
               ? oriel_copier_copy(copier, bytes, kind, packed, UCS_MEMORY_TYPE_HOST, size)
               : oriel_copier_copy(copier, packed, UCS_MEMORY_TYPE_HOST, bytes, kind, size);
}

static oriel_status_t move_row(mover_t *mover, char *row, size_t size)
{
    if (mover->kind != ORIEL_KIND_MIXED) {
        return move_alike(mover, row, size, mover->kind);
    }
    oriel_status_t status = ORIEL_OK;
    for (size_t done = 0, step; status == ORIEL_OK && done < size; done += step) {
        oriel_kind_t kind;
        step = size - done;
        status = oriel_kind_ahead(mover->set, row + done, &step, &kind);
        if (status == ORIEL_OK) {
            status = move_alike(mover, row + done, step, kind);
        }
    }
    return status;
}

/* Row by row, since what lies between the rows is not ours to write, and may not be mapped. */
static oriel_status_t move_runs(mover_t *mover, const oriel_run_t *runs, size_t count, void *base)
{
    oriel_status_t status = ORIEL_OK;
    for (const oriel_run_t *run = runs; run < runs + count; run++) {
        for (size_t row = 0; status == ORIEL_OK && row < run->rows; row++) {
            status = move_row(mover, oriel_at(base, run->offset + (ptrdiff_t)row * run->stride),
                              run->length);
        }
    }
    return status;
}

static oriel_status_t move_stream(mover_t mover, const oriel_buffer_t *buffer, size_t begin,
                                  size_t end)
{
    if (buffer->type == NULL) {
        return move_row(&mover, oriel_at(buffer->base, (ptrdiff_t)begin), end - begin);
    }
    oriel_status_t status = ORIEL_OK;
    oriel_piece_t piece;
    for (size_t at = begin; status == ORIEL_OK && at < end; at += piece.size) {
        piece.count = oriel_datatype_runs(buffer->type, at, end - at, 1, piece.runs,
                                          ORIEL_RECORD_RUNS_MAX, &piece.size);
        status = move_runs(&mover, piece.runs, piece.count, buffer->base);
    }
    return status;
}

/* An origin's buffer, and the host memory that stands in for it if it is on a device. */
typedef struct stand_in {
    oriel_buffer_t buffer;
    oriel_kind_t kind;
    char *host;
} stand_in_t;

typedef struct origin {
    stand_in_t source;
    stand_in_t result;
    stand_in_t expected;
} origin_t;

static oriel_status_t look_at(const oriel_window_t *window, stand_in_t *side, size_t size)
{
    const oriel_buffer_t *buffer = &side->buffer;
    oriel_survey_t survey = oriel_survey_begin(window->set, oriel_peek(&window->detects));
    oriel_status_t status =
        buffer->type == NULL ? oriel_survey_row(&survey, buffer->base, size) : ORIEL_OK;
    oriel_piece_t piece;
    for (size_t at = 0; buffer->type != NULL && status == ORIEL_OK && at < size; at += piece.size) {
        piece.count = oriel_datatype_runs(buffer->type, at, size - at, 1, piece.runs,
                                          ORIEL_RECORD_RUNS_MAX, &piece.size);
        status = oriel_survey_runs(&survey, buffer->base, piece.runs, piece.count);
    }
    side->kind = survey.kind;
    return status;
}

/* A buffer that the access does not use counts as the host's. */
static oriel_status_t look_at_origin(const oriel_window_t *window, const oriel_access_t *access,
                                     origin_t *origin)
{
    *origin = (origin_t){{access->source, UCS_MEMORY_TYPE_HOST, NULL},
                         {access->result, UCS_MEMORY_TYPE_HOST, NULL},
                         {{oriel_at(access->expected, 0), NULL}, UCS_MEMORY_TYPE_HOST, NULL}};
    oriel_status_t status = ORIEL_OK;
    if (oriel_access_has_source(access) && access->source_end > 0) {
        status = look_at(window, &origin->source, access->source_end);
    }
    if (status == ORIEL_OK && oriel_access_fetches(access)) {
        status = look_at(window, &origin->result, access->end);
    }
    if (status == ORIEL_OK && access->expected != NULL) {
        status = look_at(window, &origin->expected, access->end);
    }
    return status;
}

/* The stream as the paths are to see it while `begin` is the first byte in the host's memory. */
static oriel_buffer_t seen_as(const stand_in_t *side, size_t begin)
{
    return oriel_kind_is_device(side->kind)
               ? (oriel_buffer_t){oriel_at(side->host, -(ptrdiff_t)begin), NULL}
               : side->buffer;
}

static oriel_status_t stage(const oriel_window_t *window, const stand_in_t *side,
                            direction_t direction, size_t begin, size_t end)
{
    if (!oriel_kind_is_device(side->kind) || begin >= end) {
        return ORIEL_OK;
    }
    return move_stream(mover_for(window, direction, side->kind, side->host), &side->buffer, begin,
                       end);
}

static oriel_status_t route_chunk(oriel_window_t *window, const origin_t *origin,
                                  oriel_access_t chunk)
{
    oriel_status_t status = stage(window, &origin->source, FROM_DEVICE, chunk.begin,
                                  oriel_min(chunk.end, chunk.source_end));
    if (status == ORIEL_OK) {
        status = stage(window, &origin->expected, FROM_DEVICE, chunk.begin, chunk.end);
    }
    chunk.source = seen_as(&origin->source, chunk.begin);
    chunk.result = seen_as(&origin->result, chunk.begin);
    chunk.expected = seen_as(&origin->expected, chunk.begin).base;
    if (status == ORIEL_OK) {
        status = oriel_access_route(window, &chunk, NULL);
    }
    /* Even after a failure, nothing may go on using the host memory. */
    oriel_keep_first(&status, oriel_complete_target(window, chunk.rank, ORIEL_COMPLETE_HERE));
    return status == ORIEL_OK ? stage(window, &origin->result, TO_DEVICE, chunk.begin, chunk.end)
                              : status;
}

static oriel_status_t route_in_chunks(oriel_window_t *window, const oriel_access_t *access,
                                      origin_t *origin)
{
    size_t step =
        oriel_min(access->end, CHUNK_SIZE - CHUNK_SIZE % oriel_elements[access->element].size);
    char *host = malloc(2 * step + ORIEL_ELEMENT_MAX_SIZE);
    if (host == NULL) {
        return oriel_fail_no_memory("staging device memory");
    }
    origin->source.host = host;
    origin->result.host = host + step;
    origin->expected.host = host + 2 * step;

    /* Each chunk is refused by itself, which must not leave the earlier ones written. */
    bool unchecked = access->end > step && oriel_target_checks_range(window, access->rank);
    oriel_status_t status = unchecked ? oriel_access_probe(window, access) : ORIEL_OK;
    oriel_access_t chunk = *access;
    for (; status == ORIEL_OK && chunk.begin < access->end; chunk.begin = chunk.end) {
        chunk.end = chunk.begin + oriel_min(step, access->end - chunk.begin);
        status = route_chunk(window, origin, chunk);
    }
    free(host);
    return status;
}

/* Whether a put or get may give UCX its buffer in device memory as it is. */
static bool nic_moves_it(const oriel_window_t *window, const oriel_access_t *access,
                         const origin_t *origin)
{
    if (oriel_access_is_atomic(access) || access->notified ||
        !window->targets[access->rank].has_nic ||
        oriel_path_choose(window, access) != ORIEL_PATH_RDMA) {
        return false;
    }
    bool puts = access->kind == ORIEL_RECORD_PUT;
    const stand_in_t *side = puts ? &origin->source : &origin->result;
    return side->kind != ORIEL_KIND_MIXED && (puts || access->end >= NIC_GET_MIN) &&
           oriel_registry_nic_takes(window->set->registry, puts ? ORIEL_NIC_PUT : ORIEL_NIC_GET,
                                    side->buffer.base, access->end, side->kind);
}

oriel_status_t oriel_device_route(oriel_window_t *window, oriel_access_t *access,
                                  oriel_request_t **request_p)
{
    origin_t origin;
    oriel_status_t status = look_at_origin(window, access, &origin);
    if (status != ORIEL_OK) {
        return status;
    }
    bool on_device = oriel_kind_is_device(origin.source.kind) ||
                     oriel_kind_is_device(origin.result.kind) ||
                     oriel_kind_is_device(origin.expected.kind);
    return on_device && !nic_moves_it(window, access, &origin)
               ? route_in_chunks(window, access, &origin)
               : oriel_access_route(window, access, request_p);
}

static oriel_status_t move_task(const oriel_window_t *window, const oriel_task_t *task, char *base,
                                oriel_kind_t kind, direction_t direction, const void *packed)
{
    mover_t mover = mover_for(window, direction, kind, packed);
    return move_runs(&mover, task->runs, task->count, base);
}

oriel_status_t oriel_device_apply(oriel_window_t *window, const oriel_task_t *task, char *base,
                                  oriel_kind_t kind, void **fetched_p)
{
    if (task->record.kind == ORIEL_RECORD_PUT) {
        return move_task(window, task, base, kind, TO_DEVICE, task->source);
    }
    size_t size = task->record.size;
    char *old = malloc(2 * size);
    if (old == NULL) {
        return oriel_fail_no_memory("staging device memory");
    }
    *fetched_p = old;
    if (task->kernel == NULL) {
        return move_task(window, task, base, kind, FROM_DEVICE, old);
    }
    char *new = old + size;
    const oriel_update_t update = {task->record.element, task->kernel, task->source, task->expected,
                                   old};
    oriel_status_t status = move_task(window, task, base, kind, FROM_DEVICE, new);
    if (status == ORIEL_OK && oriel_update_apply(&update, &(oriel_run_t){0, size, 1, 0}, 1, new)) {
        status = move_task(window, task, base, kind, TO_DEVICE, new);
    }
    return status;
}
