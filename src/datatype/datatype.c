/* The predefined datatypes, the references to the others, and what users can ask of both. */
#include "datatype/datatype.h"

#include "base/bytes.h"
#include "base/error.h"
#include "datatype/element_table.h"
#include "datatype/layout.h"

#include <stdlib.h>

#define INDEX_OFFSET(name) offsetof(struct oriel_pair_##name, index)

/* An element is `head` bytes, and `tail` more at `offset`. They make one row if they adjoin. */
#define LAYOUT(head, offset, tail)                                                                 \
    &(const oriel_layout_t)                                                                        \
    {                                                                                              \
        .size = (head) + (tail), .count = (offset) == (head) ? 1 : 2,                              \
        .runs = (const oriel_run_t[]){{0, (head) + ((offset) == (head) ? (tail) : 0), 1, 0},       \
                                      {offset, tail, 1, 0}},                                       \
        .starts = (const size_t[]){0, head},                                                       \
    }

#define PREDEFINED(name, type, head, offset, tail)                                                 \
    [ORIEL_##name] = {                                                                             \
        .size = (head) + (tail),                                                                   \
        .extent = sizeof(type),                                                                    \
        .span = {0, (offset) + (tail)},                                                            \
        .element = ORIEL_##name,                                                                   \
        .contiguous = (offset) == (head),                                                          \
        .alignment = _Alignof(type),                                                               \
        .layout = LAYOUT(head, offset, tail),                                                      \
    },

#define SCALAR(name, type, kind, twin, unused) PREDEFINED(name, type, sizeof(type), sizeof(type), 0)
#define PAIR(name, value_type, index_type)                                                         \
    PREDEFINED(name, struct oriel_pair_##name, sizeof(value_type), INDEX_OFFSET(name),             \
               sizeof(index_type))

const oriel_datatype_t oriel_predefined_types[ORIEL_ELEMENT_COUNT] = {ORIEL_SCALARS(SCALAR, )
                                                                          ORIEL_PAIRS(PAIR)};

const oriel_datatype_t *oriel_datatype_of(oriel_element_t element)
{
    return (unsigned)element < ORIEL_ELEMENT_COUNT ? oriel_datatype_predefined(element) : NULL;
}

void oriel_datatype_retain(const oriel_datatype_t *type)
{
    oriel_datatype_t *owned = oriel_pointer((uintptr_t)type);
    if (type->depth > 0) {
        atomic_fetch_add_explicit(&owned->references, 1, memory_order_relaxed);
    }
}

void oriel_datatype_release(const oriel_datatype_t *type)
{
    oriel_datatype_t *owned = oriel_pointer((uintptr_t)type);
    if (type->depth > 0 &&
        atomic_fetch_sub_explicit(&owned->references, 1, memory_order_acq_rel) == 1) {
        oriel_layout_release(owned->layout);
        free(owned);
    }
}

oriel_status_t oriel_datatype_free(oriel_datatype_t *type)
{
    if (type == NULL) {
        return oriel_blame(__func__, oriel_fail_null("type"));
    }
    if (type->depth == 0) {
        return oriel_fail(ORIEL_ERR_TYPE, "%s: the datatype of %s is predefined and is never freed",
                          __func__, oriel_elements[type->element].name);
    }
    oriel_datatype_release(type);
    return ORIEL_OK;
}

oriel_status_t oriel_datatype_size(const oriel_datatype_t *type, size_t *size_p)
{
    if (type == NULL || size_p == NULL) {
        return oriel_blame(__func__, oriel_fail_null(type == NULL ? "type" : "size_p"));
    }
    *size_p = type->size;
    return ORIEL_OK;
}

oriel_status_t oriel_datatype_extent(const oriel_datatype_t *type, ptrdiff_t *lower_bound_p,
                                     ptrdiff_t *extent_p)
{
    if (type == NULL) {
        return oriel_blame(__func__, oriel_fail_null("type"));
    }
    if (lower_bound_p == NULL || extent_p == NULL) {
        const char *argument = lower_bound_p == NULL ? "lower_bound_p" : "extent_p";
        return oriel_blame(__func__, oriel_fail_null(argument));
    }
    *lower_bound_p = type->lower_bound;
    *extent_p = type->extent;
    return ORIEL_OK;
}
