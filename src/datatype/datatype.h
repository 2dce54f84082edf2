/* What the layers above know about a datatype. */
#ifndef ORIEL_DATATYPE_DATATYPE_H
#define ORIEL_DATATYPE_DATATYPE_H

#include "datatype/run.h"

#include <oriel/datatype.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

struct oriel_datatype {
    size_t size;             /* bytes of data in one item */
    ptrdiff_t extent;        /* from one item to the next */
    oriel_span_t span;       /* where the data of one item lies */
    oriel_element_t element; /* meaningless if `mixed` or if `size` is 0 */
    bool mixed;              /* it holds more than one element type */
    bool contiguous;         /* one item is a single row, in ascending order */
    bool resized;       /* its bounds were set, so data that is added later does not move them */
    unsigned depth;     /* how deep its constructors nest; 0 if it is predefined */
    unsigned alignment; /* the strictest among its elements */
    ptrdiff_t lower_bound;
    const struct oriel_layout *layout; /* NULL if `size` is 0 */
    atomic_size_t references;
};

extern const oriel_datatype_t oriel_predefined_types[ORIEL_ELEMENT_COUNT];

/* oriel_datatype_of() for an element that is known to be valid. */
static inline const oriel_datatype_t *oriel_datatype_predefined(oriel_element_t element)
{
    return &oriel_predefined_types[element];
}

/* The bytes of data in one item. */
static inline size_t oriel_datatype_bytes(const oriel_datatype_t *type)
{
    return type->size;
}

/* Whether it holds more than one element type. */
static inline bool oriel_datatype_is_mixed(const oriel_datatype_t *type)
{
    return type->mixed;
}

/* For a type that holds data and is not mixed. */
static inline oriel_element_t oriel_datatype_sole_element(const oriel_datatype_t *type)
{
    return type->element;
}

/* Keeps a datatype alive past oriel_datatype_free(). Both are thread safe. */
void oriel_datatype_retain(const oriel_datatype_t *type);
void oriel_datatype_release(const oriel_datatype_t *type);

/* The data bytes and the span of `count` items; both are empty for no data. False on overflow. */
static inline bool oriel_datatype_measure(const oriel_datatype_t *type, size_t count,
                                          oriel_span_t *span_p, size_t *size_p)
{
    ptrdiff_t size;
    ptrdiff_t reach;
    if (__builtin_mul_overflow(type->size, count, &size)) {
        return false;
    }
    *size_p = (size_t)size;
    *span_p = size == 0 ? (oriel_span_t){0, 0} : type->span;
    if (size == 0 || count == 1) {
        return true;
    }
    return !__builtin_mul_overflow(type->extent, count - 1, &reach) &&
           oriel_span_widen(span_p, reach);
}

/* Whether `count` items are a single row, which then starts at `span.low`. */
static inline bool oriel_datatype_is_row(const oriel_datatype_t *type, size_t count)
{
    return type->contiguous && (count == 1 || type->extent == (ptrdiff_t)type->size);
}

/*
 * The calls below see consecutive items of a type as one stream of packed bytes, and work on the
 * `length` bytes from `position` on. They keep no state, and find `position` in logarithmic time.
 * The caller has measured the items that those bytes belong to.
 */

/*
 * Describes a prefix of those bytes in at most `capacity` runs, which is 4 or more, and returns how
 * many runs. `*length_p` is the prefix's size: not 0, and a multiple of `granule`, as `position`
 * and `length` are. `granule` is 1 or the size of the type's element.
 */
size_t oriel_datatype_runs(const oriel_datatype_t *type, size_t position, size_t length,
                           size_t granule, oriel_run_t *runs, size_t capacity, size_t *length_p);

void oriel_datatype_pack(const oriel_datatype_t *type, const void *base, size_t position,
                         size_t length, void *packed);
void oriel_datatype_unpack(const oriel_datatype_t *type, void *base, size_t position, size_t length,
                           const void *packed);

/* Copies the first `length` bytes of one stream to the other, with no buffer in between. */
void oriel_datatype_copy(const oriel_datatype_t *to_type, void *to,
                         const oriel_datatype_t *from_type, const void *from, size_t length);

#endif
