/* The timed loops. A stream is all that one thread needs for them, worked out beforehand. */
#ifndef BENCH_STREAM_H
#define BENCH_STREAM_H

#include "tools/bench/engine/fabric.h"
#include "tools/bench/engine/transfer.h"
#include "tools/bench/micro/sweep.h"

/* A row, and the fabric that was made for it. */
typedef struct trial {
    fabric_t *fabric;
    const options_t *options;
    step_t step;
    bool by_flag; /* a ping-pong runs as its baseline does */
} trial_t;

/* Whether a rank makes operations, as rank 0 always does. */
bool trial_has_origin(const trial_t *trial, int rank);

typedef struct stream {
    int rank;
    operation_t operation;
    sync_mode_t sync;
    oriel_lock_type_t lock_type;
    bool takes_turns; /* rank 1 answers each operation with one of its own */
    bool two_way;
    bool by_flag;

    transfer_t first; /* of an iteration, whose others follow a span apart */
    size_t batch;
    size_t origin_span;
    size_t target_span;
} stream_t;

stream_t stream_make(const trial_t *trial, size_t thread);

/* Under flush and flush_local, rank 0 must hold the lock. Under fence and pscw both ranks call,
 * and so they do in a ping-pong, each with the lock. */
void stream_iterate(stream_t *stream, uint64_t iterations);

#endif
