/* The timed loops. A stream is all that one thread needs for them, worked out beforehand. */
#ifndef BENCH_STREAM_H
#define BENCH_STREAM_H

#include "tools/bench/micro/arena.h"

typedef struct stream {
    oriel_window_t *window;
    int rank;
    int peer;
    operation_t operation;
    sync_mode_t sync;
    oriel_lock_type_t lock_type;
    bool takes_turns; /* rank 1 answers each operation with one of its own */
    bool two_way;
    bool by_flag;

    const char *source;
    const char *expected; /* by compare-and-swap, which trades it with source each time */
    char *result;
    ptrdiff_t disp;
    size_t size;
    size_t count;
    oriel_element_t element;
    const oriel_datatype_t *origin_type; /* NULL if contiguous on both sides */
    const oriel_datatype_t *target_type;

    size_t batch;
    size_t origin_span;
    size_t target_span;
} stream_t;

stream_t stream_make(const arena_t *arena, size_t thread);

/* Under flush and flush_local, rank 0 must hold the lock. Under fence and pscw both ranks call,
 * and so they do in a ping-pong, each with the lock. */
void stream_iterate(stream_t *stream, uint64_t iterations);

/* How many operations, on both ranks together, one iteration's time is shared among. */
size_t stream_operations(const stream_t *stream);

#endif
