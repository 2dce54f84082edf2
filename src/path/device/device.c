#include "path/device/device.h"

#include "base/error.h"
#include "memory/device_copy.h"
#include "memory/survey.h"
#include "path/flush.h"
#include "path/range.h"

#include <stdlib.h>

#define CHUNK_SIZE (256 * ORIEL_KIB)

/* A buffer of the access, and the host memory that stands in for it if it is on a device. */
typedef struct side {
    oriel_buffer_t buffer;
    oriel_kind_t kind;
    char *host;
} side_t;

typedef struct sides {
    side_t source;
    side_t result;
    side_t expected;
} sides_t;

static void cut(const oriel_buffer_t *buffer, size_t position, size_t end, oriel_piece_t *piece)
{
    if (buffer->type == NULL) {
        piece->size = end - position;
        piece->count = 1;
        piece->runs[0] = (oriel_run_t){(ptrdiff_t)position, piece->size, 1, 0};
    } else {
        piece->count = oriel_datatype_runs(buffer->type, position, end - position, 1, piece->runs,
                                           ORIEL_RUNS_MAX, &piece->size);
    }
}

/* A buffer of which the access uses no bytes counts as the host's. */
static oriel_status_t look_at(const oriel_targets_t *targets, oriel_buffer_t buffer, size_t size,
                              side_t *side)
{
    oriel_survey_t survey =
        oriel_survey_begin(targets->registry, oriel_peek(&targets->detects_kinds));
    oriel_status_t status = ORIEL_OK;
    oriel_piece_t piece;
    for (size_t at = 0; status == ORIEL_OK && at < size; at += piece.size) {
        cut(&buffer, at, size, &piece);
        status = oriel_survey_runs(&survey, buffer.base, piece.runs, piece.count);
    }
    *side = (side_t){buffer, oriel_survey_kind(&survey), NULL};
    return status;
}

static oriel_status_t look_at_all(const oriel_targets_t *targets, const oriel_access_t *access,
                                  sides_t *sides)
{
    oriel_status_t status = look_at(targets, access->source, access->source_end, &sides->source);
    if (status == ORIEL_OK) {
        status = look_at(targets, access->result, oriel_access_fetches(access) ? access->end : 0,
                         &sides->result);
    }
    if (status == ORIEL_OK) {
        status = look_at(targets, (oriel_buffer_t){oriel_at(access->expected, 0), NULL},
                         access->expected != NULL ? access->end : 0, &sides->expected);
    }
    return status;
}

/* Copies a part of the side's stream to its host memory or, if it is a result, from there. */
static oriel_status_t stage(const oriel_targets_t *targets, const side_t *side, bool is_result,
                            size_t begin, size_t end)
{
    oriel_status_t status = ORIEL_OK;
    oriel_piece_t piece;
    for (size_t at = begin; oriel_kind_is_device(side->kind) && status == ORIEL_OK && at < end;
         at += piece.size) {
        cut(&side->buffer, at, end, &piece);
        const oriel_device_runs_t runs = {targets->registry, side->kind, side->buffer.base,
                                          piece.runs, piece.count};
        char *host = side->host + (at - begin);
        status = is_result ? oriel_device_scatter(&runs, host) : oriel_device_gather(&runs, host);
    }
    return status;
}

/* The stream as the paths are to see it while `begin` is the first byte in the host's memory. */
static oriel_buffer_t seen_as(const side_t *side, size_t begin)
{
    return oriel_kind_is_device(side->kind)
               ? (oriel_buffer_t){oriel_at(side->host, -(ptrdiff_t)begin), NULL}
               : side->buffer;
}

static oriel_status_t pass_chunk(oriel_target_t *target, oriel_stack_t below, const sides_t *sides,
                                 oriel_access_t *chunk)
{
    const oriel_targets_t *targets = target->all;
    oriel_status_t status = stage(targets, &sides->source, false, chunk->begin,
                                  oriel_min(chunk->end, chunk->source_end));
    if (status == ORIEL_OK) {
        status = stage(targets, &sides->expected, false, chunk->begin, chunk->end);
    }
    chunk->source = seen_as(&sides->source, chunk->begin);
    chunk->result = seen_as(&sides->result, chunk->begin);
    chunk->expected = seen_as(&sides->expected, chunk->begin).base;
    if (status == ORIEL_OK) {
        status = oriel_stack_access(target, below, chunk);
    }
    /* Even after a failure, nothing may go on using the host memory. */
    oriel_keep_first(&status, oriel_target_flush(target, ORIEL_FLUSH_LOCAL));
    return status == ORIEL_OK ? stage(targets, &sides->result, true, chunk->begin, chunk->end)
                              : status;
}

/* Each chunk would be refused by itself, which must not leave the earlier ones written. */
static oriel_status_t have_target_check(oriel_target_t *target, oriel_stack_t below,
                                        oriel_access_t probe)
{
    probe.only_checks = true;
    oriel_status_t status = oriel_stack_access(target, below, &probe);
    return status == ORIEL_OK ? oriel_target_flush(target, ORIEL_FLUSH_REMOTE) : status;
}

static oriel_status_t pass_in_chunks(oriel_target_t *target, oriel_stack_t below, sides_t *sides,
                                     oriel_access_t *access)
{
    size_t step =
        oriel_min(access->end, CHUNK_SIZE - CHUNK_SIZE % oriel_elements[access->element].size);
    char *host = malloc(2 * step + ORIEL_ELEMENT_MAX_SIZE);
    if (host == NULL) {
        return oriel_fail_no_memory("staging device memory");
    }
    sides->source.host = host;
    sides->result.host = host + step;
    sides->expected.host = host + 2 * step;

    oriel_access_t chunk = *access;
    chunk.request_p = NULL;
    oriel_status_t status = access->end > step && oriel_target_checks_range(target)
                                ? have_target_check(target, below, chunk)
                                : ORIEL_OK;
    for (; status == ORIEL_OK && chunk.begin < access->end; chunk.begin = chunk.end) {
        chunk.end = chunk.begin + oriel_min(step, access->end - chunk.begin);
        status = pass_chunk(target, below, sides, &chunk);
    }
    access->path = chunk.path;
    free(host);
    return status;
}

static bool is_taken_below(const oriel_target_t *target, oriel_stack_t below,
                           const oriel_access_t *access, const sides_t *sides)
{
    oriel_kind_t kind = access->kind == ORIEL_ACCESS_PUT ? sides->source.kind : sides->result.kind;
    while (below != 0) {
        const oriel_path_ops_t *path = oriel_stack_pop(target, &below);
        if (path->takes_device_buffer != NULL) {
            return path->takes_device_buffer(target, access, kind);
        }
    }
    return false;
}

static oriel_status_t look_and_pass(oriel_target_t *target, oriel_stack_t below,
                                    oriel_access_t *access)
{
    sides_t sides;
    oriel_status_t status = look_at_all(target->all, access, &sides);
    if (status != ORIEL_OK) {
        return status;
    }
    bool on_device = oriel_kind_is_device(sides.source.kind) ||
                     oriel_kind_is_device(sides.result.kind) ||
                     oriel_kind_is_device(sides.expected.kind);
    return on_device && !is_taken_below(target, below, access, &sides)
               ? pass_in_chunks(target, below, &sides, access)
               : oriel_stack_access(target, below, access);
}

const oriel_path_ops_t oriel_device_wrapper = {.access = look_and_pass};
