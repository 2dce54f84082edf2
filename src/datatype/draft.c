#include "datatype/draft.h"

#include "base/error.h"

#include <stdlib.h>

/* Widens a span by `reach` on one side, and moves it by `offset`. False on overflow. */
static bool place(oriel_span_t *span, ptrdiff_t reach, ptrdiff_t offset)
{
    ptrdiff_t *end = reach < 0 ? &span->low : &span->high;
    return !__builtin_add_overflow(span->low, offset, &span->low) &&
           !__builtin_add_overflow(span->high, offset, &span->high) &&
           !__builtin_add_overflow(*end, reach, end);
}

static bool add_bounds(oriel_draft_t *draft, const oriel_datatype_t *item, ptrdiff_t reach,
                       ptrdiff_t offset)
{
    oriel_span_t bounds = {item->lower_bound, item->lower_bound + item->extent};
    if (!place(&bounds, reach, offset)) {
        return false;
    }
    draft->bounds = draft->type.resized ? oriel_span_union(draft->bounds, bounds) : bounds;
    draft->type.resized = true;
    return true;
}

static bool add_data(oriel_datatype_t *type, const oriel_datatype_t *item, size_t count,
                     ptrdiff_t reach, ptrdiff_t offset)
{
    oriel_span_t span = item->span;
    ptrdiff_t size;
    if (__builtin_mul_overflow(item->size, count, &size) ||
        __builtin_add_overflow(size, type->size, &size) || !place(&span, reach, offset)) {
        return false;
    }
    if (type->size == 0) {
        type->span = span;
        type->element = item->element;
    }
    type->size = (size_t)size;
    type->span = oriel_span_union(type->span, span);
    type->mixed = type->mixed || item->mixed || item->element != type->element;
    type->alignment = item->alignment > type->alignment ? item->alignment : type->alignment;
    return true;
}

void oriel_draft_add(oriel_draft_t *draft, const oriel_datatype_t *item, size_t count,
                     ptrdiff_t stride, ptrdiff_t offset)
{
    if (draft->status != ORIEL_OK || count == 0 || (item->size == 0 && !item->resized)) {
        return;
    }
    ptrdiff_t reach;
    if (__builtin_mul_overflow(stride, count - 1, &reach) ||
        (item->resized && !add_bounds(draft, item, reach, offset)) ||
        (item->size > 0 && !add_data(&draft->type, item, count, reach, offset))) {
        draft->status = oriel_fail(ORIEL_ERR_LIMIT,
                                   "the datatype's size or bounds overflow with %zu items of %zu "
                                   "bytes, %td bytes apart from offset %td",
                                   count, item->size, stride, offset);
    } else if (item->size > 0) {
        oriel_builder_add(&draft->builder, oriel_layout_repeat(item->layout, count, stride),
                          offset);
    }
}

void oriel_draft_resize(oriel_draft_t *draft, ptrdiff_t lower_bound, ptrdiff_t extent)
{
    draft->type.resized = true;
    draft->bounds.low = lower_bound;
    if (__builtin_add_overflow(lower_bound, extent, &draft->bounds.high) &&
        draft->status == ORIEL_OK) {
        draft->status =
            oriel_fail(ORIEL_ERR_LIMIT, "a lower bound of %td plus an extent of %td overflows",
                       lower_bound, extent);
    }
}

static oriel_status_t settle_bounds(oriel_draft_t *draft)
{
    oriel_datatype_t *type = &draft->type;
    oriel_span_t bounds = type->resized ? draft->bounds : type->span;
    size_t alignment = type->resized || type->size == 0 ? 1 : type->alignment;
    size_t padding = ((size_t)bounds.low - (size_t)bounds.high) & (alignment - 1);
    ptrdiff_t width;
    ptrdiff_t upper_bound;
    if (__builtin_sub_overflow(type->span.high, type->span.low, &width)) {
        return oriel_fail(ORIEL_ERR_LIMIT, "the width of the data, from %td to %td, overflows",
                          type->span.low, type->span.high);
    }
    if (__builtin_add_overflow(bounds.high, padding, &upper_bound) ||
        __builtin_sub_overflow(upper_bound, bounds.low, &type->extent)) {
        return oriel_fail(ORIEL_ERR_LIMIT, "the datatype's extent, from %td to %td, overflows",
                          bounds.low, bounds.high);
    }
    type->lower_bound = bounds.low;
    return ORIEL_OK;
}

oriel_status_t oriel_draft_finish(oriel_draft_t *draft, unsigned depth, oriel_datatype_t **type_p)
{
    oriel_status_t status = draft->status == ORIEL_OK ? settle_bounds(draft) : draft->status;
    if (status != ORIEL_OK) {
        oriel_builder_discard(&draft->builder);
        return status;
    }
    const oriel_layout_t *layout = NULL;
    status = oriel_builder_finish(&draft->builder, &layout);
    if (status != ORIEL_OK) {
        return status;
    }
    oriel_datatype_t *type = malloc(sizeof(*type));
    if (type == NULL) {
        oriel_layout_release(layout);
        return oriel_fail(ORIEL_ERR_NO_MEMORY, "there is no memory for a datatype");
    }
    *type = draft->type;
    type->contiguous = layout == NULL || (oriel_layout_is_run(layout) && layout->runs[0].rows == 1);
    type->depth = depth;
    type->layout = layout;
    atomic_init(&type->references, 1);
    *type_p = type;
    return ORIEL_OK;
}
