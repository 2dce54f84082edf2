/* An iteration's work done with no library: the loops that a programmer would write by hand. */
#ifndef BENCH_BARE_H
#define BENCH_BARE_H

#include "tools/bench/engine/operation.h"
#include "tools/bench/engine/values.h"

/* Where the rows of an operation lie, and where those of the next operation do. */
typedef struct bare_side {
    char *bytes;
    size_t stride;
    size_t span;
} bare_side_t;

typedef struct bare_work {
    operation_t operation;
    const value_type_t *type;
    size_t batch;
    size_t rows;
    size_t width; /* of a row, in bytes */
    bare_side_t source;
    bare_side_t result;
    bare_side_t target;
} bare_work_t;

void bare_iterate(const bare_work_t *work, uint64_t iterations);

/* The vector instructions that the loops use on this CPU. */
const char *bare_instructions(void);

#endif
