#include "path/range.h"

#include "base/error.h"

static bool exposes_run(const oriel_target_t *target, ptrdiff_t offset, const oriel_run_t *run)
{
    oriel_span_t span;
    size_t size;
    if (!oriel_runs_measure(run, 1, &span, &size)) {
        return false;
    }
    if (run->rows > 1 && oriel_target_exposes(target, offset, span, ORIEL_SPAN_HULL)) {
        return true;
    }
    for (size_t row = 0; row < run->rows; row++) {
        ptrdiff_t low = run->offset + (ptrdiff_t)row * run->stride;
        if (!oriel_target_exposes(target, offset, (oriel_span_t){low, low + (ptrdiff_t)run->length},
                                  ORIEL_SPAN_ROW)) {
            return false;
        }
    }
    return true;
}

bool oriel_target_exposes_runs(const oriel_target_t *target, ptrdiff_t offset,
                               const oriel_run_t *runs, size_t count)
{
    /* Other windows are all of a piece, so their rows need not be tried one by one. */
    bool exposes = target->all->flavor == ORIEL_FLAVOR_DYNAMIC;
    for (size_t i = 0; exposes && i < count; i++) {
        exposes = exposes_run(target, offset, &runs[i]);
    }
    return exposes;
}

oriel_status_t oriel_target_refuse_disp(const oriel_target_t *target, ptrdiff_t disp)
{
    return oriel_fail(ORIEL_ERR_RANGE,
                      "displacement %td, in rank %d's unit of %zu bytes, overflows and lies "
                      "outside its %zu bytes",
                      disp, target->rank, target->disp_unit, target->size);
}

static bool exposes_each_row(const oriel_target_t *target, const oriel_access_t *access)
{
    oriel_piece_t piece;
    for (size_t position = 0; position < access->end; position += piece.size) {
        oriel_access_cut(access, position, SIZE_MAX, ORIEL_RUNS_MAX, &piece);
        if (!oriel_target_exposes_runs(target, access->offset, piece.runs, piece.count)) {
            return false;
        }
    }
    return true;
}

oriel_status_t oriel_target_check_in_detail(oriel_target_t *target, const oriel_access_t *access,
                                            ptrdiff_t disp)
{
    const oriel_range_t range = oriel_access_range(access);
    if (target->all->flavor != ORIEL_FLAVOR_DYNAMIC) {
        return oriel_fail(ORIEL_ERR_RANGE,
                          "%zu bytes at displacement %td (byte offset %td) do not fit in the %zu "
                          "bytes that rank %d exposes",
                          range.high - range.low, disp, (ptrdiff_t)range.low, target->size,
                          target->rank);
    }
    oriel_status_t status;
    unsigned chunks;
    do {
        chunks = oriel_regions_chunks(target);
        status = oriel_regions_refresh(target);
        if (status == ORIEL_OK && exposes_each_row(target, access)) {
            return ORIEL_OK;
        }
    } while (status == ORIEL_OK && oriel_regions_chunks(target) != chunks);
    if (status != ORIEL_OK) {
        return status;
    }
    return oriel_fail(ORIEL_ERR_RANGE, "rank %d has not attached the %zu bytes at 0x%zx",
                      target->rank, range.high - range.low, range.low);
}
