/* Element types, and what buffers of them hold before and after a run. */
#ifndef BENCH_VALUES_H
#define BENCH_VALUES_H

#include <oriel/datatype.h>

#include <stdbool.h>
#include <stdint.h>

typedef struct value_type {
    const char *name; /* MPI's */
    oriel_element_t element;
    size_t size;
} value_type_t;

/* The first OSU_TYPE_COUNT are those of OSU's "-T all". */
enum { OSU_TYPE_COUNT = 3, DOUBLE_TYPE = 4, VALUE_TYPE_COUNT = 5 };
extern const value_type_t value_types[VALUE_TYPE_COUNT];

/* That of a pattern which names none. */
extern const value_type_t word_type;

static inline bool value_type_is_floating(const value_type_t *type)
{
    return type->element == ORIEL_FLOAT || type->element == ORIEL_DOUBLE;
}

/* Write the size bytes at offset of the origin's or the target's buffer that seed stands for. */
void values_fill(const value_type_t *type, bool is_origin, uint64_t seed, size_t offset,
                 void *buffer, size_t size);

/* Add source values to exposed values, with the outcome of so many separate additions. */
void values_add(const value_type_t *type, void *exposed, const void *source, size_t size,
                uint64_t times);

#endif
