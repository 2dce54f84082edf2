#include "tools/bench/micro/pass.h"

#include "tools/bench/engine/audit.h"
#include "tools/bench/engine/model.h"
#include "tools/bench/engine/noise.h"
#include "tools/bench/micro/bare.h"
#include "tools/common/machine.h"
#include "tools/common/thread.h"

typedef struct worker {
    pthread_barrier_t *warmed_up;
    const trial_t *trial;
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
    stream_t stream = stream_make(worker->trial, worker->index);
    stream_iterate(&stream, worker->trial->step.warmup);
    pthread_barrier_wait(worker->warmed_up);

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

static double time_workers(const trial_t *trial, uint64_t iterations, histogram_t *histogram)
{
    size_t count = trial->options->threads;
    SCOPED worker_t *workers = allocate_or_die(count, sizeof(*workers));
    pthread_barrier_t warmed_up;
    pthread_barrier_init(&warmed_up, NULL, (unsigned)count);
    for (size_t i = 0; i < count; i++) {
        workers[i] = (worker_t){&warmed_up, trial, i, iterations, .times_each = histogram != NULL};
    }
    thread_run_each(work, workers, count, sizeof(*workers));
    pthread_barrier_destroy(&warmed_up);

    uint64_t start = UINT64_MAX;
    uint64_t end = 0;
    double mean = 0;
    for (size_t i = 0; i < count; i++) {
        start = MIN(start, workers[i].start);
        end = MAX(end, workers[i].end);
        mean += (double)(workers[i].end - workers[i].start) / (double)count;
        if (histogram != NULL) {
            histogram_merge(histogram, &workers[i].histogram);
        }
    }

    /* A rate is that of all threads together, but a latency is each thread's own. */
    return test_is_batched(trial->options->test) ? (double)(end - start) : mean;
}

static double time_rank(const trial_t *trial, uint64_t iterations, histogram_t *histogram)
{
    sync_mode_t sync = trial->options->sync;
    if (!trial_has_origin(trial, trial->fabric->job.rank) && !sync_is_active(sync)) {
        return 0;
    }
    if (!sync_is_flush(sync)) {
        return time_workers(trial, iterations, histogram);
    }
    stream_t stream = stream_make(trial, 0);
    require(oriel_lock(stream.first.window, stream.lock_type, stream.first.target, 0));
    double ns = time_workers(trial, iterations, histogram);
    require(oriel_unlock(stream.first.window, stream.first.target));
    return ns;
}

/* Before a pass, give each of this rank's operations its data; after it, check so many of each. */
static void model_each(const trial_t *trial, uint64_t times)
{
    const fabric_t *fabric = trial->fabric;
    uint64_t batch = trial_has_origin(trial, fabric->job.rank) ? trial->options->batch : 0;
    for (size_t i = 0; i < fabric->outgoing_count * batch; i++) {
        channel_t *channel = fabric->outgoing[i / batch];
        transfer_t transfer = transfer_make(channel, channel->lane->pattern->mix.at);
        transfer_move(&transfer, i % batch);
        transfer.seed = 2 * noise_word(channel->lane->seed, i);
        if (times == 0) {
            model_prepare(&transfer);
        } else {
            model_check(&transfer, times);
        }
    }
}

static void prepare(const trial_t *trial)
{
    fabric_reset(trial->fabric);
    model_each(trial, 0);
    fabric_meet(trial->fabric);
}

/* Rank 1 computes, and calls into Oriel only now and then, until rank 0 is done. */
static double time_beside_busy_target(const trial_t *trial, uint64_t iterations,
                                      histogram_t *histogram)
{
    const channel_t *channel = trial->fabric->channels;
    if (trial->fabric->job.rank == 0) {
        double ns = time_rank(trial, iterations, histogram);
        channel_ring_alone(channel);
        return ns;
    }
    do {
        for (uint64_t start = now_ns(); now_ns() - start < trial->options->busy_ns;) {
        }
        fabric_progress(trial->fabric);
    } while (channel_peek(channel, channel_doorbell(channel)) == 0);
    return 0;
}

double pass_run(const trial_t *trial, uint64_t iterations, histogram_t *histogram,
                problem_t *mismatch)
{
    prepare(trial);
    double ns = trial->options->busy_ns > 0 ? time_beside_busy_target(trial, iterations, histogram)
                                            : time_rank(trial, iterations, histogram);
    fabric_meet(trial->fabric);
    if (trial->options->check) {
        model_each(trial, trial->step.warmup + iterations);
        audit_run(trial->fabric, mismatch);
    }
    return ns;
}

/* The very memory that the library reaches, if it is mapped here; else this rank's twin of it. */
static char *bare_target(const trial_t *trial, const stream_t *stream)
{
    char *mapped = NULL;
    size_t size = 0;
    size_t unit = 0;
    if (trial->options->memory.flavor != FLAVOR_DYNAMIC) {
        require(oriel_window_shared_query(stream->first.window, stream->first.target, &size, &unit,
                                          (void *)&mapped));
    }
    return size > 0 ? mapped : trial->fabric->sites->memory[BLOCK_EXPOSED];
}

static bare_work_t bare_work_of(const trial_t *trial)
{
    const stream_t stream = stream_make(trial, 0);
    const layout_t *layout = &trial->options->layout;
    size_t width = layout->block_count > 0 ? layout->blocks[0] : trial->step.size;
    size_t here = layout_has_gaps(layout, SIDE_ORIGIN) ? layout->stride : width;
    size_t there = layout_has_gaps(layout, SIDE_TARGET) ? layout->stride : width;
    return (bare_work_t){.operation = stream.operation,
                         .type = trial->step.type,
                         .batch = stream.batch,
                         .rows = width > 0 ? trial->step.size / width : 0,
                         .width = width,
                         .source = {stream.first.source, here, stream.origin_span},
                         .result = {stream.first.result, here, stream.origin_span},
                         .target = {bare_target(trial, &stream), there, stream.target_span}};
}

double pass_run_bare(const trial_t *trial, uint64_t iterations)
{
    /* The same steps as before the library's loop, so that the caches are in the same state. */
    prepare(trial);
    if (test_is_pingpong(trial->options->test)) {
        trial_t flagged = *trial;
        flagged.by_flag = true;
        return time_rank(&flagged, iterations, NULL);
    }
    if (trial->fabric->job.rank != 0) {
        return 0;
    }
    bare_work_t bare = bare_work_of(trial);
    bare_iterate(&bare, trial->step.warmup);
    uint64_t start = now_ns();
    bare_iterate(&bare, iterations);
    return (double)(now_ns() - start);
}
