/* Transfers between datatypes, held against typemaps that are worked out without the library. */
#ifndef TEST_INTEGRATION_SHAPES_H
#define TEST_INTEGRATION_SHAPES_H

#include "../support/random_type.h"
#include "harness/harness.h"

/* `count` items of a type. The type and its typemap are the shape's own. */
typedef struct shape {
    random_type_t map;
    size_t count;
} shape_t;

/* In the order of the typed calls, and of those with requests, in data_call_t. */
typedef enum transfer { PUT, GET, ACCUMULATE, GET_ACCUMULATE, TRANSFER_COUNT } transfer_t;

/* For a get, `origin` receives the data. Only a get-accumulate uses `result`. */
typedef struct exchange {
    transfer_t transfer;
    bool by_request;
    oriel_element_t element;
    oriel_op_t op;
    const shape_t *origin;
    const shape_t *target;
    const shape_t *result;
} exchange_t;

/* One item of `type`, whose data is `count` runs of `length` bytes at `offsets`. */
shape_t shape_of_runs(oriel_datatype_t *type, const ptrdiff_t *offsets, size_t count,
                      size_t length);

/* `rows` runs of `length` doubles that start `stride` doubles apart. */
shape_t shape_of_rows(size_t rows, size_t length, ptrdiff_t stride);

size_t shape_size(const shape_t *shape);

/* The bytes from the first of its data to the last. */
size_t shape_span(const shape_t *shape);

void shape_free(shape_t *shape);

/*
 * Collective. Every rank does the exchange with the next, in an epoch of its own, and checks all
 * buffers, gaps included. The window has at least the target's span.
 */
void check_exchange(window_t *window, const exchange_t *exchange);

/* check_exchange() of each transfer, with sums of doubles, in a window made for it. */
void check_all_transfers(const shape_t *origin, const shape_t *target, bool by_request);

#endif
