/*
 * Which bytes are mapped changes with each attach, so unlike the direct path of other windows, this
 * one looks at the link before each access.
 */
#include "path/direct/dynamic.h"

#include "base/error.h"
#include "path/direct/direct.h"
#include "path/network.h"

static oriel_status_t open_dynamic(oriel_target_t *target, bool *reaches_p)
{
    /* A rank reaches all its own regions by the plain direct path, unless one may be a device's. */
    bool plain = oriel_target_is_self(target) && !target->on_device;
    *reaches_p = !plain && target->regions != NULL &&
                 oriel_target_forced_path(target) == ORIEL_FORCE_NOTHING;
    target->maps_regions = target->regions != NULL && (plain || *reaches_p);
    return ORIEL_OK;
}

static int identify(const oriel_target_t *target, oriel_work_t work)
{
    return !oriel_work_synchronises(work) && oriel_regions_are_all_mapped(target)
               ? ORIEL_PATH_DIRECT
               : -1;
}

/* What has been learnt of an access's rows so far. */
typedef struct survey {
    oriel_mapped_region_t region; /* of the last row */
    bool scattered;               /* the rows are not all at one distance from their mappings */
} survey_t;

static bool survey_span(oriel_target_t *target, survey_t *survey, ptrdiff_t offset,
                        oriel_span_t span, oriel_span_kind_t kind)
{
    const oriel_mapped_region_t last = survey->region;
    const oriel_range_t range = {(size_t)offset + (size_t)span.low,
                                 (size_t)offset + (size_t)span.high};
    if (range.low >= last.range.low && range.high <= last.range.high) {
        return true;
    }
    if (!oriel_regions_map(target, range, kind, &survey->region)) {
        return false;
    }
    survey->scattered |= last.range.high != 0 && survey->region.shift != last.shift;
    return true;
}

static bool survey_run(oriel_target_t *target, survey_t *survey, ptrdiff_t offset,
                       const oriel_run_t *run)
{
    oriel_span_t span;
    size_t size;
    if (run->rows > 1 && oriel_runs_measure(run, 1, &span, &size) &&
        survey_span(target, survey, offset, span, ORIEL_SPAN_HULL)) {
        return true;
    }
    bool mapped = true;
    for (size_t row = 0; mapped && row < run->rows; row++) {
        ptrdiff_t low = run->offset + (ptrdiff_t)row * run->stride;
        mapped = survey_span(target, survey, offset,
                             (oriel_span_t){low, low + (ptrdiff_t)run->length}, ORIEL_SPAN_ROW);
    }
    return mapped;
}

/* Whether every row is mapped. */
static bool survey_access(oriel_target_t *target, const oriel_access_t *access, survey_t *survey)
{
    bool mapped =
        survey_span(target, survey, access->offset, access->span, oriel_access_span_kind(access));
    if (mapped || access->layout == NULL) {
        return mapped;
    }
    oriel_piece_t piece;
    for (size_t at = access->begin; at < access->end; at += piece.size) {
        oriel_access_cut(access, at, SIZE_MAX, ORIEL_RUNS_MAX, &piece);
        for (size_t i = 0; i < piece.count; i++) {
            if (!survey_run(target, survey, access->offset, &piece.runs[i])) {
                return false;
            }
        }
    }
    return true;
}

static oriel_status_t perform_by_rows(oriel_target_t *target, const oriel_access_t *access,
                                      survey_t *survey)
{
    oriel_access_t row = *access;
    row.layout = NULL;
    oriel_status_t status = ORIEL_OK;
    for (; status == ORIEL_OK && row.begin < access->end; row.begin = row.end) {
        size_t size = access->end - row.begin;
        ptrdiff_t start = access->offset + oriel_stream_row(access->layout, row.begin, &size);
        if (!survey_span(target, survey, start, (oriel_span_t){0, (ptrdiff_t)size},
                         ORIEL_SPAN_ROW)) {
            return oriel_fail(ORIEL_ERR_RANGE,
                              "rank %d detached the %zu bytes at 0x%tx during an access to them",
                              target->rank, size, start);
        }
        row.offset = start - (ptrdiff_t)row.begin;
        row.end = row.begin + size;
        status = oriel_direct_perform(target, &row, survey->region.shift);
    }
    return status;
}

static oriel_status_t access_if_mapped(oriel_target_t *target, oriel_stack_t below,
                                       oriel_access_t *access)
{
    survey_t survey = {0};
    /* An element with padding may lie in two rows, and must be updated whole. */
    if (access->has_device_buffer || !oriel_regions_have_shared(target) ||
        !survey_access(target, access, &survey) ||
        (survey.scattered && oriel_elements[access->element].padded)) {
        return oriel_stack_access(target, below, access);
    }
    access->path = ORIEL_PATH_DIRECT;
    oriel_status_t status = oriel_target_await_earlier(target, access);
    if (status != ORIEL_OK) {
        return status;
    }
    return survey.scattered ? perform_by_rows(target, access, &survey)
                            : oriel_direct_perform(target, access, survey.region.shift);
}

static bool try_short_row(oriel_target_t *target, oriel_stack_t below, const oriel_short_row_t *row)
{
    return !oriel_regions_are_shared_at(target, (uintptr_t)row->offset) &&
           oriel_stack_try_short_row(target, below, row);
}

const oriel_path_ops_t oriel_dynamic_direct_path = {
    .open = open_dynamic,
    .identify = identify,
    .access = access_if_mapped,
    .try_short_row = try_short_row,
};
