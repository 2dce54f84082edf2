/* The one-sided operations that benchmarks make, and the windows and epochs that they are in. */
#ifndef BENCH_OPERATION_H
#define BENCH_OPERATION_H

#include <stdbool.h>

typedef enum operation {
    OP_PUT,
    OP_GET,
    OP_ACC,
    OP_GET_ACC,
    OP_FOP,
    OP_CAS,
    OP_NOTIFY
} operation_t;

typedef enum flavor { FLAVOR_ALLOCATE, FLAVOR_CREATE, FLAVOR_DYNAMIC, FLAVOR_SHARED } flavor_t;

typedef enum sync_mode {
    SYNC_FLUSH,
    SYNC_FLUSH_LOCAL,
    SYNC_LOCK,
    SYNC_LOCK_ALL,
    SYNC_FENCE,
    SYNC_PSCW,
    SYNC_MODES
} sync_mode_t;

static inline bool operation_sends(operation_t operation)
{
    return operation != OP_GET;
}

static inline bool operation_is_put(operation_t operation)
{
    return operation == OP_PUT || operation == OP_NOTIFY;
}

static inline bool operation_fetches(operation_t operation)
{
    return !operation_is_put(operation) && operation != OP_ACC;
}

static inline bool operation_sums(operation_t operation)
{
    return operation == OP_ACC || operation == OP_GET_ACC || operation == OP_FOP;
}

static inline bool operation_takes_one_element(operation_t operation)
{
    return operation == OP_FOP || operation == OP_CAS;
}

static inline bool sync_is_active(sync_mode_t sync)
{
    return sync == SYNC_FENCE || sync == SYNC_PSCW;
}

static inline bool sync_is_flush(sync_mode_t sync)
{
    return sync == SYNC_FLUSH || sync == SYNC_FLUSH_LOCAL;
}

#endif
