/* The life of a datatype after it is made, and what users can ask of it. */
#include "datatype/datatype.h"

#include "base/bytes.h"
#include "base/error.h"
#include "datatype/layout.h"

#include <stdlib.h>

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
