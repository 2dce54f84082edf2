/* The one-sided operations that benchmarks time. */
#ifndef BENCH_OPERATION_H
#define BENCH_OPERATION_H

#include <stdbool.h>
#include <stddef.h>

typedef enum operation {
    OP_PUT,
    OP_GET,
    OP_ACC,
    OP_GET_ACC,
    OP_FOP,
    OP_CAS,
    OP_NOTIFY
} operation_t;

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

/* Buffers that different threads or flows write never share a cache line. */
static inline size_t round_to_line(size_t size)
{
    return (size + 63) / 64 * 64;
}

#endif
