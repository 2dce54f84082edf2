#include "tools/bench/micro/stream.h"

#include "tools/bench/engine/epoch.h"

bool trial_has_origin(const trial_t *trial, int rank)
{
    const options_t *options = trial->options;
    bool answers = options->test->measure == MEASURE_LATENCY && sync_is_active(options->sync);
    return rank == 0 || answers || options->test->two_way || test_is_pingpong(options->test);
}

/* As in OSU. */
static oriel_lock_type_t lock_type_of(const options_t *options)
{
    operation_t operation = options->test->operation;
    bool is_exclusive = operation == OP_GET_ACC ||
                        (operation_takes_one_element(operation) && options->sync == SYNC_LOCK);
    return is_exclusive ? ORIEL_LOCK_EXCLUSIVE : ORIEL_LOCK_SHARED;
}

stream_t stream_make(const trial_t *trial, size_t thread)
{
    const options_t *options = trial->options;
    channel_t *channel = trial->fabric->outgoing[thread];
    const lane_t *lane = channel->lane;
    return (stream_t){.first = transfer_make(channel, lane->pattern->mix.at),
                      .rank = lane->origin,
                      .operation = options->test->operation,
                      .sync = options->sync,
                      .lock_type = lock_type_of(options),
                      .takes_turns = trial_has_origin(trial, 1) && !options->test->two_way,
                      .two_way = options->test->two_way,
                      .by_flag = trial->by_flag,
                      .batch = options->batch,
                      .origin_span = lane->slices[BLOCK_ORIGIN].slot_size,
                      .target_span = lane->slices[BLOCK_EXPOSED].slot_size};
}

IN_LOOP void issue(stream_t *s, operation_t operation)
{
    for (size_t index = 0; index < s->batch; index++) {
        require(
            transfer_call(&s->first, operation, index * s->origin_span, index * s->target_span));
    }

    /* Two values take turns in the target, so that every swap succeeds. */
    if (operation == OP_CAS) {
        char *source = s->first.source;
        s->first.source = s->first.expected;
        s->first.expected = source;
    }
}

IN_LOOP void repeat(stream_t *s, operation_t operation, sync_mode_t sync, uint64_t iterations)
{
    const epoch_t epoch = {s->first.window, s->lock_type, {0, 1}, {NULL, &s->first.target}};
    for (uint64_t i = 0; i < iterations; i++) {
        epoch_open(&epoch, sync);
        issue(s, operation);
        epoch_close(&epoch, sync);
    }
}

IN_LOOP void iterate_passive(stream_t *s, operation_t operation, uint64_t iterations)
{
    if (s->sync == SYNC_FLUSH) {
        repeat(s, operation, SYNC_FLUSH, iterations);
    } else if (s->sync == SYNC_FLUSH_LOCAL) {
        repeat(s, operation, SYNC_FLUSH_LOCAL, iterations);
    } else if (s->sync == SYNC_LOCK) {
        repeat(s, operation, SYNC_LOCK, iterations);
    } else {
        repeat(s, operation, SYNC_LOCK_ALL, iterations);
    }
}

/* One fence both closes rank 0's turn and opens that of rank 1. */
static void iterate_active(stream_t *s, uint64_t iterations)
{
    for (uint64_t i = 0; i < iterations; i++) {
        for (int turn = 0; turn <= s->takes_turns; turn++) {
            bool sends = s->two_way || s->rank == turn;
            const epoch_t epoch = {s->first.window,
                                   .counts = {s->two_way || !sends, sends},
                                   {&s->first.target, &s->first.target}};
            if (turn == 0 || s->sync == SYNC_PSCW) {
                epoch_open(&epoch, s->sync);
            }
            if (sends) {
                issue(s, s->operation);
            }
            epoch_close(&epoch, s->sync);
        }
    }
}

/* The flag is an empty notified put, so that the two ways of moving wait alike. */
static void move(const stream_t *s)
{
    require(transfer_call(&s->first, s->by_flag ? OP_PUT : OP_NOTIFY, 0, 0));
    if (s->by_flag) {
        require(oriel_flush(s->first.window, s->first.target));
        require(oriel_put_notify(s->first.window, NULL, 0, s->first.target, s->first.disp, 0));
        require(oriel_flush(s->first.window, s->first.target));
    }
}

static void iterate_pingpong(const stream_t *s, uint64_t iterations)
{
    oriel_notice_t notice;
    for (uint64_t i = 0; i < iterations; i++) {
        if (s->rank == 0) {
            move(s);
        }
        require(oriel_notice_wait(s->first.window, &notice));
        if (s->rank == 1) {
            move(s);
        }
    }
}

/*
 * An operation can take a few nanoseconds, so each gets loops with nothing left to decide. They
 * work on a copy of the stream, whose fields the compiler then knows or keeps in registers.
 */
IN_LOOP void iterate_specialised(stream_t *stream, operation_t operation, uint64_t iterations)
{
    stream_t copy = *stream;
    if (stream->batch > 1) {
        iterate_passive(&copy, operation, iterations);
    } else if (stream->first.has_gaps) {
        copy.batch = 1;
        iterate_passive(&copy, operation, iterations);
    } else {
        copy.batch = 1;
        copy.first.has_gaps = false;
        iterate_passive(&copy, operation, iterations);
    }
    stream->first.source = copy.first.source;
    stream->first.expected = copy.first.expected;
}

void stream_iterate(stream_t *stream, uint64_t iterations)
{
    if (sync_is_active(stream->sync)) {
        iterate_active(stream, iterations);
    } else if (stream->operation == OP_NOTIFY) {
        iterate_pingpong(stream, iterations);
    } else if (stream->operation == OP_PUT) {
        iterate_specialised(stream, OP_PUT, iterations);
    } else if (stream->operation == OP_GET) {
        iterate_specialised(stream, OP_GET, iterations);
    } else if (stream->operation == OP_ACC) {
        iterate_specialised(stream, OP_ACC, iterations);
    } else if (stream->operation == OP_GET_ACC) {
        iterate_specialised(stream, OP_GET_ACC, iterations);
    } else if (stream->operation == OP_FOP) {
        iterate_specialised(stream, OP_FOP, iterations);
    } else {
        iterate_specialised(stream, OP_CAS, iterations);
    }
}
