/* Seeded random datatypes, each with a naive typemap that says what it should mean. */
#ifndef TEST_SUPPORT_RANDOM_TYPE_H
#define TEST_SUPPORT_RANDOM_TYPE_H

#include <oriel/datatype.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { RANDOM_TYPE_MAX_SIZE = 4096 };

/* All but `type` is worked out from MPI's definitions, without the library. */
typedef struct random_type {
    oriel_datatype_t *type;
    size_t size;
    ptrdiff_t *offsets; /* of each of the `size` data bytes, in packed order */
    ptrdiff_t lower_bound;
    ptrdiff_t extent;
    ptrdiff_t alignment;
    uint32_t elements; /* a bit for each element type in the data */
    bool resized;      /* its bounds were set, and do not follow from its data */
} random_type_t;

/* The next number below `limit`, which is not 0. Equal seeds give equal numbers and types. */
size_t random_below(uint64_t *seed, size_t limit);

/* Any type: it may be empty, mix element types or overlap itself. Both makers abort on failure. */
random_type_t random_type_any(uint64_t *seed);

/* A type to receive with: not empty, only `element`, and no byte twice in any number of items. */
random_type_t random_type_disjoint(uint64_t *seed, oriel_element_t element);

void random_type_free(random_type_t *random);

/* Where the packed byte at `position` lies, in a sequence of items. */
ptrdiff_t random_type_locate(const random_type_t *random, size_t position);

/* The data of `count` items lies from `*low_p` up to `*high_p`; both are 0 if there is none. */
void random_type_span(const random_type_t *random, size_t count, ptrdiff_t *low_p,
                      ptrdiff_t *high_p);

/* Moves the first `length` packed bytes of a sequence of items, one byte at a time. */
void random_type_pack(const random_type_t *random, const void *base, size_t length, void *packed);
void random_type_unpack(const random_type_t *random, void *base, size_t length, const void *packed);

#endif
