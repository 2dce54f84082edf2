#include "tools/bench/micro/timing.h"

#include "tools/bench/micro/pass.h"
#include "tools/bench/micro/stream.h"
#include "tools/common/machine.h"

#include <string.h>

/* The library and the baseline take turns, so that a drift in the machine's speed hits both. */
enum { BASELINE_ROUNDS = 5 };

static void time_operations(const arena_t *arena, timing_t *timing)
{
    const options_t *options = arena->options;
    uint64_t total = arena->step.iterations;
    uint64_t rounds = options->baseline && total >= BASELINE_ROUNDS ? BASELINE_ROUNDS : 1;
    for (uint64_t round = 0; round < rounds; round++) {
        uint64_t iterations = total / rounds + (round < total % rounds);
        timing->ns += pass_run(arena, iterations, NULL, &timing->mismatch) / (double)total;
        if (options->baseline) {
            timing->bare_ns += pass_run_bare(arena, iterations) / (double)total;
        }
    }

    /* Reading the clock costs more than a small put, so the mean never comes from this pass. */
    if (options->percentiles.count > 0) {
        pass_run(arena, total, &timing->histogram, &timing->mismatch);
    }
    stream_t stream = stream_make(arena, 0);
    timing->operations = stream_operations(&stream);
}

static bool time_creation(arena_t *arena, timing_t *timing, problem_t *problem)
{
    const step_t *step = &arena->step;
    for (uint64_t i = 0; i < step->warmup + step->iterations; i++) {
        uint64_t start = now_ns();
        if (!arena_expose(arena, problem)) {
            return false;
        }
        uint64_t made = now_ns();
        if (arena->options->check) {
            arena_t brief = *arena;
            brief.step.warmup = 0;
            arena_locate_peer(&brief);
            pass_run(&brief, 1, NULL, &timing->mismatch);
        }
        uint64_t used = now_ns();
        arena_withdraw(arena);
        if (i >= step->warmup) {
            timing->free_ns += (double)(now_ns() - used) / (double)step->iterations;
            timing->ns += (double)(made - start) / (double)step->iterations;
            histogram_add(&timing->histogram, made - start);
        }
    }
    timing->operations = 1;
    return true;
}

static bool time_arena(arena_t *arena, timing_t *timing, problem_t *problem)
{
    if (arena->options->test->measure == MEASURE_CREATION) {
        return time_creation(arena, timing, problem);
    }
    if (!arena_expose(arena, problem)) {
        return false;
    }
    arena_locate_peer(arena);
    time_operations(arena, timing);
    return true;
}

bool timing_take(const job_t *job, const options_t *options, const step_t *step, timing_t *timing,
                 problem_t *problem)
{
    arena_t arena;
    memset(timing, 0, sizeof(*timing));
    if (!arena_open(&arena, job, options, step, problem)) {
        return false;
    }
    bool timed = time_arena(&arena, timing, problem);
    arena_close(&arena);
    job_agree(job, &timing->mismatch);
    return timed;
}
