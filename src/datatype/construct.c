/*
 * The public constructors. Each checks its arguments and adds blocks of other types to a draft.
 *
 * Bounds are those of the MPI standard's typemap. If any part was resized, they are the least and
 * greatest of the bounds that were set. Otherwise they are those of the data, with the extent
 * rounded up to the strictest alignment among the elements.
 */
#include "base/error.h"
#include "datatype/datatype.h"
#include "datatype/layout.h"

#include <stdlib.h>

/* A datatype in the making. It starts as all zeros. */
typedef struct draft {
    oriel_datatype_t type; /* all but its layout and bounds */
    oriel_span_t bounds;   /* if `type.resized`; `high` is below `low` for a negative extent */
    oriel_builder_t builder;
    oriel_status_t status; /* the first failure, after which nothing more is added */
} draft_t;

/* Widens a span by `reach` on one side, and moves it by `offset`. False on overflow. */
static ORIEL_INLINE bool place(oriel_span_t *span, ptrdiff_t reach, ptrdiff_t offset)
{
    return !__builtin_add_overflow(span->low, offset, &span->low) &&
           !__builtin_add_overflow(span->high, offset, &span->high) &&
           oriel_span_widen(span, reach);
}

static bool add_bounds(draft_t *draft, const oriel_datatype_t *item, ptrdiff_t reach,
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

/* Adds `count` items, `stride` apart from `offset` on. `item` has to outlive the draft. */
static ORIEL_NOINLINE void draft_add(draft_t *draft, const oriel_datatype_t *item, size_t count,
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

/* Replaces the bounds, once all is added. */
static void draft_resize(draft_t *draft, ptrdiff_t lower_bound, ptrdiff_t extent)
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

/* Also reports any earlier failure. */
static oriel_status_t settle_bounds(draft_t *draft)
{
    if (draft->status != ORIEL_OK) {
        return draft->status;
    }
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

/* Takes over a reference to `layout`, even if it fails. `depth` is 1 or more. */
static oriel_status_t create_type(const draft_t *draft, const oriel_layout_t *layout,
                                  unsigned depth, oriel_datatype_t **type_p)
{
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

/* Ends the draft, and reports any failure along the way. */
static oriel_status_t draft_finish(draft_t *draft, unsigned depth, oriel_datatype_t **type_p)
{
    oriel_status_t status = settle_bounds(draft);
    if (status != ORIEL_OK) {
        oriel_builder_discard(&draft->builder);
        return status;
    }
    const oriel_layout_t *layout = NULL;
    status = oriel_builder_finish(&draft->builder, &layout);
    return status == ORIEL_OK ? create_type(draft, layout, depth, type_p) : status;
}

static oriel_status_t check_depth(unsigned item_depth)
{
    if (item_depth >= ORIEL_DATATYPE_MAX_DEPTH) {
        return oriel_fail(ORIEL_ERR_LIMIT, "datatypes may nest at most %d deep",
                          ORIEL_DATATYPE_MAX_DEPTH);
    }
    return ORIEL_OK;
}

static oriel_status_t check_item(const oriel_datatype_t *item, oriel_datatype_t *const *type_p)
{
    if (item == NULL || type_p == NULL) {
        return oriel_fail_null(item == NULL ? "item" : "type_p");
    }
    return check_depth(item->depth);
}

static oriel_status_t check_blocks(size_t count, const size_t *lengths, const ptrdiff_t *offsets)
{
    if (count > 0 && (lengths == NULL || offsets == NULL)) {
        return oriel_fail_null(lengths == NULL ? "lengths" : "offsets");
    }
    return ORIEL_OK;
}

static oriel_status_t make_repeated(const oriel_datatype_t *item, size_t count, ptrdiff_t stride,
                                    unsigned depth, oriel_datatype_t **type_p)
{
    draft_t draft = {0};
    draft_add(&draft, item, count, stride, 0);
    return draft_finish(&draft, depth, type_p);
}

oriel_status_t oriel_datatype_contiguous(size_t count, const oriel_datatype_t *item,
                                         oriel_datatype_t **type_p)
{
    oriel_status_t status = check_item(item, type_p);
    if (status == ORIEL_OK) {
        status = make_repeated(item, count, item->extent, item->depth + 1, type_p);
    }
    return oriel_blame(__func__, status);
}

/* A block that is one row is never a child in the vector's layout, so it can lie on the stack. */
static oriel_status_t make_rows(size_t count, size_t length, ptrdiff_t stride,
                                const oriel_datatype_t *item, oriel_datatype_t **type_p)
{
    draft_t block = {0};
    draft_add(&block, item, length, item->extent, 0);
    oriel_status_t status = settle_bounds(&block);
    if (status != ORIEL_OK) {
        return status;
    }
    oriel_run_t row = {block.type.span.low, block.type.size, 1, 0};
    block.type.layout = &(oriel_layout_t){.size = row.length, .count = 1, .runs = &row};
    return make_repeated(&block.type, count, stride, item->depth + 1, type_p);
}

static oriel_status_t make_vector(size_t count, size_t length, ptrdiff_t stride,
                                  const oriel_datatype_t *item, oriel_datatype_t **type_p)
{
    if (length == 1) {
        return make_repeated(item, count, stride, item->depth + 1, type_p);
    }
    if (oriel_datatype_is_row(item, length)) {
        return make_rows(count, length, stride, item, type_p);
    }
    oriel_datatype_t *block = NULL;
    oriel_status_t status = make_repeated(item, length, item->extent, 1, &block);
    if (status == ORIEL_OK) {
        status = make_repeated(block, count, stride, item->depth + 1, type_p);
        oriel_datatype_release(block);
    }
    return status;
}

oriel_status_t oriel_datatype_vector(size_t count, size_t length, ptrdiff_t stride,
                                     const oriel_datatype_t *item, oriel_datatype_t **type_p)
{
    oriel_status_t status = check_item(item, type_p);
    if (status == ORIEL_OK) {
        status = make_vector(count, count > 0 ? length : 0, stride, item, type_p);
    }
    return oriel_blame(__func__, status);
}

oriel_status_t oriel_datatype_indexed(size_t count, const size_t *lengths, const ptrdiff_t *offsets,
                                      const oriel_datatype_t *item, oriel_datatype_t **type_p)
{
    oriel_status_t status = check_item(item, type_p);
    if (status == ORIEL_OK) {
        status = check_blocks(count, lengths, offsets);
    }
    if (status == ORIEL_OK) {
        draft_t draft = {0};
        for (size_t i = 0; i < count; i++) {
            draft_add(&draft, item, lengths[i], item->extent, offsets[i]);
        }
        status = draft_finish(&draft, item->depth + 1, type_p);
    }
    return oriel_blame(__func__, status);
}

static oriel_status_t check_items(size_t count, const oriel_datatype_t *const *items,
                                  unsigned *depth_p)
{
    if (count > 0 && items == NULL) {
        return oriel_fail_null("items");
    }
    unsigned depth = 0;
    for (size_t i = 0; i < count; i++) {
        if (items[i] == NULL) {
            return oriel_fail(ORIEL_ERR_NULL, "items[%zu] is NULL", i);
        }
        depth = items[i]->depth > depth ? items[i]->depth : depth;
    }
    *depth_p = depth;
    return check_depth(depth);
}

oriel_status_t oriel_datatype_struct(size_t count, const size_t *lengths, const ptrdiff_t *offsets,
                                     const oriel_datatype_t *const *items,
                                     oriel_datatype_t **type_p)
{
    unsigned depth = 0;
    oriel_status_t status =
        type_p == NULL ? oriel_fail_null("type_p") : check_blocks(count, lengths, offsets);
    if (status == ORIEL_OK) {
        status = check_items(count, items, &depth);
    }
    if (status == ORIEL_OK) {
        draft_t draft = {0};
        for (size_t i = 0; i < count; i++) {
            draft_add(&draft, items[i], lengths[i], items[i]->extent, offsets[i]);
        }
        status = draft_finish(&draft, depth + 1, type_p);
    }
    return oriel_blame(__func__, status);
}

/* The data stays where it is, so the two types share one layout. */
static oriel_status_t make_resized(const oriel_datatype_t *item, ptrdiff_t lower_bound,
                                   ptrdiff_t extent, oriel_datatype_t **type_p)
{
    draft_t draft = {.type = {.size = item->size,
                              .span = item->span,
                              .element = item->element,
                              .mixed = item->mixed,
                              .alignment = item->alignment}};
    draft_resize(&draft, lower_bound, extent);
    oriel_status_t status = settle_bounds(&draft);
    if (status != ORIEL_OK) {
        return status;
    }
    oriel_layout_retain(item->layout);
    return create_type(&draft, item->layout, item->depth + 1, type_p);
}

oriel_status_t oriel_datatype_resized(const oriel_datatype_t *item, ptrdiff_t lower_bound,
                                      ptrdiff_t extent, oriel_datatype_t **type_p)
{
    oriel_status_t status = check_item(item, type_p);
    if (status == ORIEL_OK) {
        status = make_resized(item, lower_bound, extent, type_p);
    }
    return oriel_blame(__func__, status);
}

typedef struct subarray {
    size_t dimensions;
    const size_t *sizes;
    const size_t *subsizes;
    const size_t *starts;
    oriel_order_t order;
} subarray_t;

static oriel_status_t check_subarray(const subarray_t *array)
{
    if (array->dimensions == 0 || array->dimensions > ORIEL_SUBARRAY_MAX_DIMENSIONS) {
        return oriel_fail(array->dimensions == 0 ? ORIEL_ERR_ARGUMENT : ORIEL_ERR_LIMIT,
                          "a subarray has 1 to %d dimensions, not %zu",
                          ORIEL_SUBARRAY_MAX_DIMENSIONS, array->dimensions);
    }
    if (array->sizes == NULL) {
        return oriel_fail_null("sizes");
    }
    if (array->subsizes == NULL || array->starts == NULL) {
        return oriel_fail_null(array->subsizes == NULL ? "subsizes" : "starts");
    }
    if (array->order != ORIEL_ORDER_C && array->order != ORIEL_ORDER_FORTRAN) {
        return oriel_fail(ORIEL_ERR_ARGUMENT,
                          "order %d is neither ORIEL_ORDER_C nor ORIEL_ORDER_FORTRAN",
                          (int)array->order);
    }
    for (size_t d = 0; d < array->dimensions; d++) {
        size_t size = array->sizes[d];
        if (array->subsizes[d] > size || array->starts[d] > size - array->subsizes[d]) {
            return oriel_fail(ORIEL_ERR_ARGUMENT,
                              "in dimension %zu, %zu items from index %zu do not lie within the "
                              "array's %zu",
                              d, array->subsizes[d], array->starts[d], size);
        }
    }
    return ORIEL_OK;
}

/* Dimension `d` of the array, as a subarray of its own whose items are the dimensions within. */
static oriel_status_t make_dimension(const subarray_t *array, size_t d,
                                     const oriel_datatype_t *inner, unsigned depth,
                                     oriel_datatype_t **type_p)
{
    ptrdiff_t extent;
    if (__builtin_mul_overflow(inner->extent, array->sizes[d], &extent)) {
        return oriel_fail(ORIEL_ERR_LIMIT,
                          "the array's extent overflows in dimension %zu, with %zu items of %td "
                          "bytes",
                          d, array->sizes[d], inner->extent);
    }
    draft_t draft = {0};
    draft_add(&draft, inner, array->subsizes[d], inner->extent,
              oriel_step(0, array->starts[d], inner->extent));
    draft_resize(&draft, 0, extent);
    return draft_finish(&draft, depth, type_p);
}

static oriel_status_t make_subarray(const subarray_t *array, const oriel_datatype_t *item,
                                    oriel_datatype_t **type_p)
{
    oriel_datatype_t *made = NULL;
    for (size_t i = 0; i < array->dimensions; i++) {
        size_t d = array->order == ORIEL_ORDER_C ? array->dimensions - 1 - i : i;
        oriel_datatype_t *inner = made;
        oriel_status_t status =
            make_dimension(array, d, inner == NULL ? item : inner, item->depth + 1, &made);
        if (inner != NULL) {
            oriel_datatype_release(inner);
        }
        if (status != ORIEL_OK) {
            return status;
        }
    }
    *type_p = made;
    return ORIEL_OK;
}

oriel_status_t oriel_datatype_subarray(size_t dimensions, const size_t *sizes,
                                       const size_t *subsizes, const size_t *starts,
                                       oriel_order_t order, const oriel_datatype_t *item,
                                       oriel_datatype_t **type_p)
{
    subarray_t array = {dimensions, sizes, subsizes, starts, order};
    oriel_status_t status = check_item(item, type_p);
    if (status == ORIEL_OK) {
        status = check_subarray(&array);
    }
    if (status == ORIEL_OK) {
        status = make_subarray(&array, item, type_p);
    }
    return oriel_blame(__func__, status);
}
