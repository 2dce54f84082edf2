/* The sides of an operation: where a number of items of some datatype have their elements. */
#ifndef TEST_MODEL_SIDES_H
#define TEST_MODEL_SIDES_H

#include "../support/random_type.h"

/* A random datatype whose elements all lie at indexes of one array. */
typedef struct shape {
    random_type_t random;
    size_t length;      /* Elements in one item. */
    ptrdiff_t *indexes; /* Theirs, in packed order. */
    ptrdiff_t step;     /* From one item to the next. */
    ptrdiff_t lowest;
    ptrdiff_t highest;
} shape_t;

typedef struct side {
    const shape_t *shape; /* NULL for a row. */
    size_t items;
    size_t count; /* Elements. */
    size_t start; /* The index at which the datatype is placed. */
    size_t reach; /* No index is as high. */
} side_t;

shape_t shape_random(uint64_t *seed, oriel_element_t element);
void shape_free(shape_t *shape);

/* Each gives a row of `count` elements if `shape` is NULL or does not fit in `room` elements. */
side_t side_of_at_most(const shape_t *shape, size_t count, size_t room);
side_t side_of_at_least(const shape_t *shape, size_t count, size_t room);

size_t side_index(const side_t *side, size_t position);
const oriel_datatype_t *side_type(const side_t *side, oriel_element_t element);

#endif
