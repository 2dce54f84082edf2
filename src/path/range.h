/* The one check that an access lies within what its target exposes. Both sides make it. */
#ifndef ORIEL_PATH_RANGE_H
#define ORIEL_PATH_RANGE_H

#include "path/region_search.h"
#include "path/target.h"

/* Whether `size` bytes, at least one, from `start` on lie within the first `limit`. */
static ORIEL_INLINE bool oriel_fits(size_t start, size_t size, size_t limit)
{
    return size - 1 < limit && start <= limit - size;
}

/* Whether only the target can refuse an access, since its regions cannot be seen from here. */
static inline bool oriel_target_checks_range(const oriel_target_t *target)
{
    return target->all->flavor == ORIEL_FLAVOR_DYNAMIC && oriel_peek(&target->regions) == NULL;
}

/* Whether the target exposes every byte of a span that is not empty, counted from `offset`. */
static ORIEL_INLINE bool oriel_target_exposes(const oriel_target_t *target, ptrdiff_t offset,
                                              oriel_span_t span, oriel_span_kind_t kind)
{
    if (target->all->flavor == ORIEL_FLAVOR_DYNAMIC) {
        return oriel_regions_cover(target, offset, span, kind);
    }
    ptrdiff_t low;
    return !__builtin_add_overflow(offset, span.low, &low) && low >= 0 &&
           oriel_fits((size_t)low, (size_t)span.high - (size_t)span.low, target->size);
}

/* The same for each row of some runs, which may lie in different regions of a dynamic window. */
bool oriel_target_exposes_runs(const oriel_target_t *target, ptrdiff_t offset,
                               const oriel_run_t *runs, size_t count);

/* Starts a short row at `disp` if it is in range, and its target's paths can take it at once. */
static ORIEL_INLINE bool oriel_target_try_short_row(oriel_target_t *target, ptrdiff_t disp,
                                                    oriel_short_row_t *row)
{
    return atomic_load_explicit(&target->stack, memory_order_acquire) != 0 &&
           !__builtin_mul_overflow(disp, (ptrdiff_t)target->disp_unit, &row->offset) &&
           (oriel_target_checks_range(target) ||
            oriel_target_exposes(target, row->offset, (oriel_span_t){0, row->size},
                                 ORIEL_SPAN_ROW)) &&
           oriel_stack_try_short_row(target, oriel_target_stack(target), row);
}

/* The slow halves of oriel_target_locate(). */
ORIEL_COLD oriel_status_t oriel_target_refuse_disp(const oriel_target_t *target, ptrdiff_t disp);
oriel_status_t oriel_target_check_in_detail(oriel_target_t *target, const oriel_access_t *access,
                                            ptrdiff_t disp);

/*
 * Opens the target, adds the displacement to the offset of an access that is not empty, and refuses
 * the access if the target is known not to expose its bytes.
 */
static ORIEL_INLINE oriel_status_t oriel_target_locate(oriel_target_t *target,
                                                       oriel_access_t *access, ptrdiff_t disp)
{
    ptrdiff_t offset;
    if (__builtin_mul_overflow(disp, target->disp_unit, &offset) ||
        __builtin_add_overflow(access->offset, offset, &access->offset)) {
        return oriel_target_refuse_disp(target, disp);
    }
    oriel_status_t status = oriel_target_open(target);
    if (status != ORIEL_OK || oriel_target_checks_range(target) ||
        ORIEL_LIKELY(oriel_target_exposes(target, access->offset, access->span,
                                          oriel_access_span_kind(access)))) {
        return status;
    }
    return oriel_target_check_in_detail(target, access, disp);
}

#endif
