/* The buffers and the window of one row. */
#ifndef BENCH_ARENA_H
#define BENCH_ARENA_H

#include "tools/bench/micro/sweep.h"

/* One slice for each thread, and in a slice one span for each operation of an iteration. */
typedef struct buffer {
    char *bytes; /* NULL if the test has no use for it */
    size_t span;
    size_t slice;
    size_t size;
    oriel_memory_t *registered;
} buffer_t;

typedef struct arena {
    const job_t *job;
    const options_t *options;
    step_t step;
    int peer;
    bool by_flag; /* a ping-pong runs as its baseline does */

    buffer_t source;
    buffer_t result;
    buffer_t exposed;
    oriel_datatype_t *datatypes[2]; /* by side; NULL if contiguous on both */

    oriel_window_t *window;
    ptrdiff_t peer_start; /* the displacement of the peer's exposed buffer */
} arena_t;

/* The most memory that a rank needs for a row. */
double arena_footprint(const options_t *options, const step_t *step);

/* Collective. Make the buffers, but not yet the window. */
bool arena_open(arena_t *arena, const job_t *job, const options_t *options, const step_t *step,
                problem_t *problem);
void arena_close(arena_t *arena);

/* Collective. These two are what the win_create test times. */
bool arena_expose(arena_t *arena, problem_t *problem);
void arena_withdraw(arena_t *arena);

/* Collective. Learn where the peer's memory is, before any operation. */
void arena_locate_peer(arena_t *arena);

/* Whether a rank makes operations, as rank 0 always does. */
bool arena_is_origin(const arena_t *arena, int rank);

#endif
