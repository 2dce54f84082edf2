#include "tools/bench/micro/pass.h"

#include "tools/bench/micro/bare.h"
#include "tools/bench/micro/busy.h"
#include "tools/bench/micro/check.h"
#include "tools/bench/micro/stream.h"
#include "tools/common/machine.h"
#include "tools/common/thread.h"

#include <stdlib.h>

typedef struct worker {
    pthread_t thread;
    pthread_barrier_t *warmed_up;
    const arena_t *arena;
    size_t index;
    uint64_t iterations;
    bool times_each;

    uint64_t start;
    uint64_t end;
    histogram_t histogram;
} worker_t;

static void *work(void *argument)
{
    worker_t *worker = argument;
    stream_t stream = stream_make(worker->arena, worker->index);
    stream_iterate(&stream, worker->arena->step.warmup);
    if (worker->warmed_up != NULL) {
        pthread_barrier_wait(worker->warmed_up);
    }

    worker->start = now_ns();
    if (worker->times_each) {
        for (uint64_t i = 0; i < worker->iterations; i++) {
            uint64_t start = now_ns();
            stream_iterate(&stream, 1);
            histogram_add(&worker->histogram, now_ns() - start);
        }
    } else {
        stream_iterate(&stream, worker->iterations);
    }
    worker->end = now_ns();
    return NULL;
}

static void work_together(worker_t *workers, size_t count)
{
    pthread_barrier_t warmed_up;
    pthread_barrier_init(&warmed_up, NULL, (unsigned)count);
    for (size_t i = 0; i < count; i++) {
        workers[i].warmed_up = &warmed_up;
        workers[i].thread = thread_start(work, &workers[i]);
    }
    for (size_t i = 0; i < count; i++) {
        pthread_join(workers[i].thread, NULL);
        workers[i].warmed_up = NULL;
    }
    pthread_barrier_destroy(&warmed_up);
}

static double time_workers(const arena_t *arena, uint64_t iterations, histogram_t *histogram)
{
    size_t count = arena->options->threads;
    worker_t *workers = allocate_or_die(count, sizeof(*workers));
    for (size_t i = 0; i < count; i++) {
        workers[i] = (worker_t){
            .arena = arena, .index = i, .iterations = iterations, .times_each = histogram != NULL};
    }
    if (count == 1) {
        work(workers);
    } else {
        work_together(workers, count);
    }

    uint64_t start = UINT64_MAX;
    uint64_t end = 0;
    double mean = 0;
    for (size_t i = 0; i < count; i++) {
        start = workers[i].start < start ? workers[i].start : start;
        end = workers[i].end > end ? workers[i].end : end;
        mean += (double)(workers[i].end - workers[i].start) / (double)count;
        if (histogram != NULL) {
            histogram_merge(histogram, &workers[i].histogram);
        }
    }
    free(workers);

    /* A rate is that of all threads together, but a latency is each thread's own. */
    return test_is_batched(arena->options->test) ? (double)(end - start) : mean;
}

static double time_rank(const arena_t *arena, uint64_t iterations, histogram_t *histogram)
{
    sync_mode_t sync = arena->options->sync;
    if (!arena_is_origin(arena, arena->job->rank) && !sync_is_active(sync)) {
        return 0;
    }
    if (!sync_is_flush(sync)) {
        return time_workers(arena, iterations, histogram);
    }
    require(oriel_lock(arena->window, stream_make(arena, 0).lock_type, arena->peer, 0));
    double ns = time_workers(arena, iterations, histogram);
    require(oriel_unlock(arena->window, arena->peer));
    return ns;
}

/* Orders each rank's own loads and stores against the other's operations. */
static void meet(const arena_t *arena)
{
    require(oriel_sync(arena->window));
    require(oriel_group_barrier(arena->job->world));
    require(oriel_sync(arena->window));
}

double pass_run(const arena_t *arena, uint64_t iterations, histogram_t *histogram,
                problem_t *mismatch)
{
    const options_t *options = arena->options;
    meet(arena);
    check_prepare(arena);
    meet(arena);

    busy_t busy = {0};
    if (options->busy_ns > 0) {
        busy_begin(&busy, arena->job, options->busy_ns);
    }
    double ns = time_rank(arena, iterations, histogram);
    if (options->busy_ns > 0) {
        busy_end(&busy);
    }

    meet(arena);
    if (options->check && mismatch->exit_status == EXIT_SUCCESS) {
        check_verify(arena, arena->step.warmup + iterations, mismatch);
    }
    return ns;
}

/* The very memory that the library reaches, if it is mapped here; else this rank's twin of it. */
static char *bare_target(const arena_t *arena)
{
    char *mapped = NULL;
    size_t size = 0;
    size_t unit = 0;
    if (arena->options->flavor != FLAVOR_DYNAMIC) {
        require(
            oriel_window_shared_query(arena->window, arena->peer, &size, &unit, (void *)&mapped));
    }
    return size > 0 ? mapped : arena->exposed.bytes;
}

static bare_work_t bare_work_of(const arena_t *arena)
{
    const layout_t *layout = &arena->options->layout;
    size_t width = layout->block_count > 0 ? layout->blocks[0] : arena->step.size;
    size_t here = layout_has_gaps(layout, SIDE_ORIGIN) ? layout->stride : width;
    size_t there = layout_has_gaps(layout, SIDE_TARGET) ? layout->stride : width;
    return (bare_work_t){.operation = arena->options->test->operation,
                         .type = arena->step.type,
                         .batch = arena->options->batch,
                         .rows = width > 0 ? arena->step.size / width : 0,
                         .width = width,
                         .source = {arena->source.bytes, here, arena->source.span},
                         .result = {arena->result.bytes, here, arena->result.span},
                         .target = {bare_target(arena), there, arena->exposed.span}};
}

double pass_run_bare(const arena_t *arena, uint64_t iterations)
{
    /* The same steps as around the library's loop, so that the caches are in the same state. */
    meet(arena);
    check_prepare(arena);
    meet(arena);
    if (test_is_pingpong(arena->options->test)) {
        arena_t flagged = *arena;
        flagged.by_flag = true;
        return time_rank(&flagged, iterations, NULL);
    }
    if (arena->job->rank != 0) {
        return 0;
    }
    bare_work_t bare = bare_work_of(arena);
    bare_iterate(&bare, arena->step.warmup);
    uint64_t start = now_ns();
    bare_iterate(&bare, iterations);
    return (double)(now_ns() - start);
}
