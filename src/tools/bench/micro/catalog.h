/* The micro-benchmarks, with OSU's names and defaults. */
#ifndef BENCH_CATALOG_H
#define BENCH_CATALOG_H

#include "tools/bench/operation.h"

typedef enum flavor { FLAVOR_ALLOCATE, FLAVOR_CREATE, FLAVOR_DYNAMIC } flavor_t;

typedef enum sync_mode {
    SYNC_FLUSH,
    SYNC_FLUSH_LOCAL,
    SYNC_LOCK,
    SYNC_LOCK_ALL,
    SYNC_FENCE,
    SYNC_PSCW
} sync_mode_t;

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

/* The name may start with "osu_". NULL if there is no such test. */
const test_t *catalog_find(const char *name);

static inline bool sync_is_active(sync_mode_t sync)
{
    return sync == SYNC_FENCE || sync == SYNC_PSCW;
}

static inline bool sync_is_flush(sync_mode_t sync)
{
    return sync == SYNC_FLUSH || sync == SYNC_FLUSH_LOCAL;
}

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
