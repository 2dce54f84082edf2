#include "tools/bench/micro/stream.h"

/* The loops below contain no call but the library's, and no branch that is hard to predict. */
#define IN_LOOP static inline __attribute__((always_inline))

/* As in OSU. */
static oriel_lock_type_t lock_type_of(const options_t *options)
{
    operation_t operation = options->test->operation;
    bool is_exclusive = operation == OP_GET_ACC ||
                        (operation_takes_one_element(operation) && options->sync == SYNC_LOCK);
    return is_exclusive ? ORIEL_LOCK_EXCLUSIVE : ORIEL_LOCK_SHARED;
}

stream_t stream_make(const arena_t *arena, size_t thread)
{
    const options_t *options = arena->options;
    const test_t *test = options->test;

    /* The buffer that an operation does not use stands in as the other, so both can advance. */
    const buffer_t *source = operation_sends(test->operation) ? &arena->source : &arena->result;
    const buffer_t *result = operation_fetches(test->operation) ? &arena->result : &arena->source;
    return (stream_t){.window = arena->window,
                      .rank = arena->job->rank,
                      .peer = arena->peer,
                      .operation = test->operation,
                      .sync = options->sync,
                      .lock_type = lock_type_of(options),
                      .takes_turns = arena_is_origin(arena, 1) && !test->two_way,
                      .two_way = test->two_way,
                      .by_flag = arena->by_flag,
                      .source = source->bytes + thread * source->slice,
                      .expected = source->bytes + thread * source->slice + arena->step.size,
                      .result = result->bytes + thread * result->slice,
                      .disp = arena->peer_start + (ptrdiff_t)(thread * arena->exposed.slice),
                      .size = arena->step.size,
                      .count = arena->step.size / arena->step.type->size,
                      .element = arena->step.type->element,
                      .origin_type = arena->datatypes[SIDE_ORIGIN],
                      .target_type = arena->datatypes[SIDE_TARGET],
                      .batch = options->batch,
                      .origin_span = result->span,
                      .target_span = arena->exposed.span};
}

size_t stream_operations(const stream_t *stream)
{
    return stream->batch * (stream->takes_turns || stream->two_way ? 2 : 1);
}

IN_LOOP oriel_status_t operate_typed(const stream_t *s, operation_t operation, const char *source,
                                     char *result, ptrdiff_t disp)
{
    const oriel_datatype_t *here = s->origin_type;
    const oriel_datatype_t *there = s->target_type;
    switch (operation) {
    case OP_PUT:
        return oriel_put_typed(s->window, source, 1, here, s->peer, disp, 1, there);
    case OP_GET:
        return oriel_get_typed(s->window, result, 1, here, s->peer, disp, 1, there);
    case OP_ACC:
        return oriel_accumulate_typed(s->window, source, 1, here, s->peer, disp, 1, there,
                                      ORIEL_OP_SUM);
    default:
        return oriel_get_accumulate_typed(s->window, source, 1, here, result, 1, here, s->peer,
                                          disp, 1, there, ORIEL_OP_SUM);
    }
}

/* Two values take turns in the target, so that every swap succeeds. */
IN_LOOP oriel_status_t swap(stream_t *s)
{
    const char *source = s->source;
    const char *expected = s->expected;
    s->source = expected;
    s->expected = source;
    return oriel_compare_and_swap(s->window, source, expected, s->result, s->element, s->peer,
                                  s->disp);
}

IN_LOOP oriel_status_t operate(stream_t *s, operation_t operation, size_t index)
{
    const char *source = s->source + index * s->origin_span;
    char *result = s->result + index * s->origin_span;
    ptrdiff_t disp = s->disp + (ptrdiff_t)(index * s->target_span);
    if (s->origin_type != NULL) {
        return operate_typed(s, operation, source, result, disp);
    }
    switch (operation) {
    case OP_PUT:
        return oriel_put(s->window, source, s->size, s->peer, disp);
    case OP_GET:
        return oriel_get(s->window, result, s->size, s->peer, disp);
    case OP_ACC:
        return oriel_accumulate(s->window, source, s->count, s->element, ORIEL_OP_SUM, s->peer,
                                disp);
    case OP_GET_ACC:
        return oriel_get_accumulate(s->window, source, result, s->count, s->element, ORIEL_OP_SUM,
                                    s->peer, disp);
    case OP_FOP:
        return oriel_fetch_and_op(s->window, source, result, s->element, ORIEL_OP_SUM, s->peer,
                                  disp);
    default:
        return swap(s);
    }
}

IN_LOOP void issue(stream_t *s, operation_t operation)
{
    for (size_t index = 0; index < s->batch; index++) {
        require(operate(s, operation, index));
    }
}

IN_LOOP void iterate_passive(stream_t *s, operation_t operation, uint64_t iterations)
{
    switch (s->sync) {
    case SYNC_FLUSH:
        for (uint64_t i = 0; i < iterations; i++) {
            issue(s, operation);
            require(oriel_flush(s->window, s->peer));
        }
        break;
    case SYNC_FLUSH_LOCAL:
        for (uint64_t i = 0; i < iterations; i++) {
            issue(s, operation);
            require(oriel_flush_local(s->window, s->peer));
        }
        break;
    case SYNC_LOCK:
        for (uint64_t i = 0; i < iterations; i++) {
            require(oriel_lock(s->window, s->lock_type, s->peer, 0));
            issue(s, operation);
            require(oriel_unlock(s->window, s->peer));
        }
        break;
    default:
        for (uint64_t i = 0; i < iterations; i++) {
            require(oriel_lock_all(s->window, 0));
            issue(s, operation);
            require(oriel_unlock_all(s->window));
        }
        break;
    }
}

static void iterate_fence(stream_t *s, uint64_t iterations)
{
    for (uint64_t i = 0; i < iterations; i++) {
        require(oriel_fence(s->window, 0));
        if (s->rank == 0 || s->two_way) {
            issue(s, s->operation);
        }
        require(oriel_fence(s->window, 0));
        if (s->takes_turns) {
            if (s->rank == 1) {
                issue(s, s->operation);
            }
            require(oriel_fence(s->window, 0));
        }
    }
}

static void access_peer(stream_t *s)
{
    require(oriel_start(s->window, &s->peer, 1, 0));
    issue(s, s->operation);
    require(oriel_complete(s->window));
}

static void iterate_pscw(stream_t *s, uint64_t iterations)
{
    bool is_target = s->rank == 1 || s->takes_turns || s->two_way;
    for (uint64_t i = 0; i < iterations; i++) {
        if (s->rank == 0 && !s->two_way) {
            access_peer(s);
        }
        if (is_target) {
            require(oriel_post(s->window, &s->peer, 1, 0));
            if (s->two_way) {
                access_peer(s);
            }
            require(oriel_wait(s->window));
        }
        if (s->rank == 1 && s->takes_turns) {
            access_peer(s);
        }
    }
}

/* The flag is an empty notified put, so that the two ways of moving wait alike. */
static void move(const stream_t *s)
{
    if (!s->by_flag) {
        require(oriel_put_notify(s->window, s->source, s->size, s->peer, s->disp, 0));
        return;
    }
    require(oriel_put(s->window, s->source, s->size, s->peer, s->disp));
    require(oriel_flush(s->window, s->peer));
    require(oriel_put_notify(s->window, NULL, 0, s->peer, s->disp, 0));
    require(oriel_flush(s->window, s->peer));
}

static void iterate_pingpong(const stream_t *s, uint64_t iterations)
{
    oriel_notice_t notice;
    for (uint64_t i = 0; i < iterations; i++) {
        if (s->rank == 0) {
            move(s);
        }
        require(oriel_notice_wait(s->window, &notice));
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
    } else if (stream->origin_type != NULL) {
        copy.batch = 1;
        iterate_passive(&copy, operation, iterations);
    } else {
        copy.batch = 1;
        copy.origin_type = NULL;
        iterate_passive(&copy, operation, iterations);
    }
    stream->source = copy.source;
    stream->expected = copy.expected;
}

void stream_iterate(stream_t *stream, uint64_t iterations)
{
    if (stream->sync == SYNC_FENCE) {
        iterate_fence(stream, iterations);
    } else if (stream->sync == SYNC_PSCW) {
        iterate_pscw(stream, iterations);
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
