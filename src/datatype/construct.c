/* The public constructors: each checks its arguments and says which blocks make the type. */
#include "base/error.h"
#include "datatype/draft.h"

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
    oriel_draft_t draft = {0};
    oriel_draft_add(&draft, item, count, stride, 0);
    return oriel_draft_finish(&draft, depth, type_p);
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

oriel_status_t oriel_datatype_vector(size_t count, size_t length, ptrdiff_t stride,
                                     const oriel_datatype_t *item, oriel_datatype_t **type_p)
{
    oriel_datatype_t *block = NULL;
    oriel_status_t status = check_item(item, type_p);
    if (status == ORIEL_OK) {
        status = make_repeated(item, count > 0 ? length : 0, item->extent, 1, &block);
    }
    if (status == ORIEL_OK) {
        status = make_repeated(block, count, stride, item->depth + 1, type_p);
        oriel_datatype_release(block);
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
        oriel_draft_t draft = {0};
        for (size_t i = 0; i < count; i++) {
            oriel_draft_add(&draft, item, lengths[i], item->extent, offsets[i]);
        }
        status = oriel_draft_finish(&draft, item->depth + 1, type_p);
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
        oriel_draft_t draft = {0};
        for (size_t i = 0; i < count; i++) {
            oriel_draft_add(&draft, items[i], lengths[i], items[i]->extent, offsets[i]);
        }
        status = oriel_draft_finish(&draft, depth + 1, type_p);
    }
    return oriel_blame(__func__, status);
}

oriel_status_t oriel_datatype_resized(const oriel_datatype_t *item, ptrdiff_t lower_bound,
                                      ptrdiff_t extent, oriel_datatype_t **type_p)
{
    oriel_status_t status = check_item(item, type_p);
    if (status == ORIEL_OK) {
        oriel_draft_t draft = {0};
        oriel_draft_add(&draft, item, 1, 0, 0);
        oriel_draft_resize(&draft, lower_bound, extent);
        status = oriel_draft_finish(&draft, item->depth + 1, type_p);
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
    oriel_draft_t draft = {0};
    oriel_draft_add(&draft, inner, array->subsizes[d], inner->extent,
                    oriel_step(0, array->starts[d], inner->extent));
    oriel_draft_resize(&draft, 0, extent);
    return oriel_draft_finish(&draft, depth, type_p);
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
