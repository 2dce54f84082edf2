/*
 * Times one-sided operations between two ranks and checks what they moved. It is plain MPI-3, so
 * one source measures Oriel and every peer.
 *
 * In passive-target cases rank 1 waits in MPI_Barrier, except in busy_*, where it has just begun to
 * compute and makes no MPI call.
 */
#include <stdio.h>
#include <string.h>

#include "../../../test/device/gpu.h"
#include "../timing.h"
#include "cases.h"

enum { BUSY_PHASES = 40 };
static const double ROUND_NS = 3e7;
static const double PHASE_NS = 2.5e6;
static const double HEAD_START_NS = 3e4; /* In this time the target leaves a barrier. */

/* The buffer and the window are filled and read through this, since they may be a GPU's. */
static double words[WORDS];

static void copy_words(const bench_t *bench, double *to, const double *from, int count)
{
    if (bench->window.on_gpu) {
        gpu_copy(to, from, (size_t)count * sizeof(double));
    } else {
        memcpy(to, from, (size_t)count * sizeof(double));
    }
}

static void fill(const bench_t *bench, double *to, int count, double first, double step)
{
    for (int i = 0; i < count; i++) {
        words[i] = first + (step * i);
    }
    copy_words(bench, to, words, count);
}

static double take_steps(bench_t *bench, const bench_case_t *c, long steps)
{
    double start = now();
    if (bench->rank == 0 || c->epoch >= FENCE) {
        for (long i = 0; i < steps; i++) {
            c->step(bench, c->words);
        }
    }
    return now() - start;
}

/* Only a phase's first step shows what it costs a library to notice that the target computes. */
static double take_first_steps(bench_t *bench, const bench_case_t *c, long phases)
{
    double took = 0;
    for (long i = 0; i < phases; i++) {
        MPI_Barrier(MPI_COMM_WORLD);
        spin(bench->rank == 0 ? HEAD_START_NS : PHASE_NS);
        took += take_steps(bench, c, 1);
    }
    return took;
}

/* Nanoseconds that rank 0 took for the steps; rank 1 gets the same figure. */
static double run_round(bench_t *bench, const bench_case_t *c, long steps)
{
    bench->stamp++;
    if (c->effect == STORES && c->epoch != NO_WINDOW) {
        fill(bench, bench->buffer, c->words, (double)bench->stamp, 0);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    double took =
        c->epoch == BUSY ? take_first_steps(bench, c, steps) : take_steps(bench, c, steps);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Bcast(&took, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    return took;
}

/* Warms up, and finds how many steps fill a round. Adds those that it takes to the total. */
static long calibrate(bench_t *bench, const bench_case_t *c, int64_t *total)
{
    run_round(bench, c, 1);
    *total += 1;
    for (long steps = 1;; steps *= 2) {
        *total += steps;
        if (run_round(bench, c, steps) >= ROUND_NS / 2) {
            return steps;
        }
    }
}

static double time_steps(bench_t *bench, const bench_case_t *c, int64_t *total)
{
    double ns[ROUNDS];
    long steps = c->epoch == BUSY ? BUSY_PHASES : calibrate(bench, c, total);
    for (int round = 0; round < ROUNDS; round++) {
        ns[round] = run_round(bench, c, steps) / (double)steps / c->operations_per_step;
        *total += steps;
    }
    return median(ns);
}

/* Where in the window the buffer's word i belongs. */
static int word_at(const bench_case_t *c, int i)
{
    if (c->shape == PATCH) {
        return (i / COLS * PITCH) + (i % COLS);
    }
    return c->shape == SCATTERED ? i * GAP : i;
}

static void check_origin(bench_t *bench, const bench_case_t *c)
{
    copy_words(bench, words, bench->buffer, c->words);
    for (int i = 0; i < c->words; i++) {
        bench->wrong |= words[i] != word_at(c, i) + 2;
    }
}

static void check_target(bench_t *bench, const bench_case_t *c, int64_t total)
{
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, bench->window.win);
    copy_words(bench, words, bench->window.memory, WORDS);
    if (c->effect == COUNTS) {
        int64_t count;
        memcpy(&count, words, sizeof(count));
        bench->wrong |= count != total;
    } else {
        double expected = (double)(c->effect == ADDS ? total : bench->stamp);
        for (int i = 0; i < c->words; i++) {
            bench->wrong |= words[word_at(c, i)] != expected;
        }
    }
    MPI_Win_unlock(1, bench->window.win);
}

static void begin_epoch(bench_t *bench, epoch_t epoch)
{
    const window_t *window = &bench->window;
    if (epoch == LOCK_ALL || epoch == BUSY) {
        MPI_Win_lock_all(0, window->win);
    } else if (epoch == FENCE) {
        MPI_Win_fence(0, window->win);
    }
    if (epoch == BUSY && bench->rank == 0) {
        /* Connect before the target turns busy. */
        MPI_Get(bench->buffer + 1, 1, MPI_DOUBLE, 1, bench->disp + 8, 1, MPI_DOUBLE, window->win);
        MPI_Win_flush(1, window->win);
    }
}

static void end_epoch(bench_t *bench, epoch_t epoch)
{
    if (epoch == LOCK_ALL || epoch == BUSY) {
        MPI_Win_unlock_all(bench->window.win);
    } else if (epoch == FENCE) {
        MPI_Win_fence(MPI_MODE_NOSUCCEED, bench->window.win);
    }
}

static double measure(bench_t *bench, const bench_case_t *c)
{
    int64_t total = 0;
    if (c->epoch == NO_WINDOW) {
        return time_steps(bench, c, &total);
    }

    bench_open_window(bench, WORDS * sizeof(double));
    fill(bench, bench->buffer, WORDS, 1, 0);
    fill(bench, bench->window.memory, WORDS, c->effect == LOADS ? 2 : 0, c->effect == LOADS);
    bench->counter = 0;
    MPI_Barrier(MPI_COMM_WORLD);
    begin_epoch(bench, c->epoch);
    double ns = time_steps(bench, c, &total);
    end_epoch(bench, c->epoch);
    MPI_Barrier(MPI_COMM_WORLD);
    if (c->effect == LOADS && bench->rank == 0) {
        check_origin(bench, c);
    } else if (c->effect != LOADS && bench->rank == 1) {
        check_target(bench, c, total);
    }
    window_close(&bench->window);
    return ns;
}

static void run_case(bench_t *bench, const bench_case_t *c)
{
    bench->wrong = false;
    double ns = measure(bench, c);
    report(c->name, ns, bench->wrong);
}

int main(int argc, char **argv)
{
    static _Alignas(PAGE) double buffer[WORDS];
    bench_t bench = {.window.alignment = PAGE};
    int size;
    /* The GPU is chosen first, since an MPI library may look for one as it starts. */
    bench.window.on_gpu = argc > 2 && strcmp(argv[2], "cuda") == 0;
    if (bench.window.on_gpu && !gpu_start()) {
        fputs("CUDA's driver finds no GPU\n", stderr);
        return 2;
    }
    bench.buffer = bench.window.on_gpu ? gpu_allocate(sizeof(buffer)) : buffer;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &bench.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size != 2 || argc < 4 || !flavor_parse(argv[1], &bench.window.flavor)) {
        fputs("usage: two ranks of time-calls FLAVOR host|cuda CASE...\n", stderr);
        MPI_Abort(MPI_COMM_WORLD, 2);
    }

    MPI_Group world;
    int other = 1 - bench.rank;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &other, &bench.peer);
    MPI_Type_vector(ROWS, COLS, PITCH, MPI_DOUBLE, &bench.patch);
    MPI_Type_commit(&bench.patch);

    for (int i = 3; i < argc; i++) {
        for (const bench_case_t *c = bench_cases; c->name != NULL; c++) {
            if (strcmp(c->name, argv[i]) == 0) {
                run_case(&bench, c);
            }
        }
    }

    MPI_Type_free(&bench.patch);
    MPI_Group_free(&bench.peer);
    MPI_Group_free(&world);
    MPI_Finalize();
    if (bench.window.on_gpu) {
        gpu_free(bench.buffer);
    }
    return 0;
}
