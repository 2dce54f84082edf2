/* The micro-benchmarks, with OSU's names and defaults. */
#ifndef BENCH_CATALOG_H
#define BENCH_CATALOG_H

#include "tools/bench/engine/operation.h"

typedef enum measure {
    MEASURE_LATENCY,
    MEASURE_BANDWIDTH,
    MEASURE_RATE,
    MEASURE_CREATION
} measure_t;

typedef struct test {
    const char *name;
    const char *title;
    operation_t operation;
    measure_t measure;
    flavor_t flavor;
    sync_mode_t sync;
    bool two_way;
} test_t;

/* Ends with a test that has no name. */
extern const test_t catalog[];

/* The name may start with "osu_". If there is no such test, the one that has no name. */
const test_t *catalog_find(const char *name);

static inline bool test_is_pingpong(const test_t *test)
{
    return test->operation == OP_NOTIFY;
}

/* Whether an iteration has many operations in flight. */
static inline bool test_is_batched(const test_t *test)
{
    return test->measure == MEASURE_BANDWIDTH || test->measure == MEASURE_RATE;
}

#endif
