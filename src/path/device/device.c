#include "path/device/device.h"

#include "memory/survey.h"
#include "path/device/stage.h"

/* A buffer of which the access uses no bytes counts as the host's. */
static oriel_status_t look_at(const oriel_targets_t *targets, oriel_buffer_t buffer, size_t size,
                              oriel_side_t *side)
{
    oriel_survey_t survey =
        oriel_survey_begin(targets->registry, oriel_peek(&targets->detects_kinds));
    oriel_status_t status = ORIEL_OK;
    oriel_piece_t piece;
    side->buffer = buffer;
    for (size_t at = 0; status == ORIEL_OK && at < size; at += piece.size) {
        oriel_side_cut(side, at, size, &piece);
        status = oriel_survey_runs(&survey, buffer.base, piece.runs, piece.count);
    }
    side->kind = oriel_survey_kind(&survey);
    return status;
}

static oriel_status_t look_at_all(const oriel_targets_t *targets, const oriel_access_t *access,
                                  oriel_sides_t *sides)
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

static bool is_taken_below(const oriel_target_t *target, oriel_stack_t below,
                           const oriel_access_t *access, const oriel_sides_t *sides)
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

static bool has_device(const oriel_sides_t *sides)
{
    return oriel_kind_is_device(sides->source.kind) || oriel_kind_is_device(sides->result.kind) ||
           oriel_kind_is_device(sides->expected.kind);
}

static oriel_status_t look_and_pass(oriel_target_t *target, oriel_stack_t below,
                                    oriel_access_t *access)
{
    oriel_sides_t sides;
    oriel_status_t status = look_at_all(target->all, access, &sides);
    if (status != ORIEL_OK) {
        return status;
    }
    bool on_device = has_device(&sides);
    access->has_device_buffer = on_device && is_taken_below(target, below, access, &sides);
    return on_device && !access->has_device_buffer
               ? oriel_device_stage(target, below, &sides, access)
               : oriel_stack_access(target, below, access);
}

const oriel_path_ops_t oriel_device_wrapper = {.access = look_and_pass};

bool oriel_has_only_host_buffers(const oriel_target_t *target, const oriel_access_t *access)
{
    oriel_stack_t wrappers = oriel_peek(&target->all->wrappers);
    while (wrappers != 0) {
        if (oriel_stack_pop(target, &wrappers) == &oriel_device_wrapper) {
            oriel_sides_t sides;
            return look_at_all(target->all, access, &sides) == ORIEL_OK && !has_device(&sides);
        }
    }
    return true;
}
