/*
 * Times application kernels on any number of ranks, and checks what they moved. It is plain MPI-3,
 * so one source measures Oriel and every peer.
 *
 * The figure is the time that a rank spends in one step, less its computing: the mean over the
 * ranks, and the median of the rounds.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../timing.h"
#include "cases.h"

static const double ROUND_NS = 4e7;

/* Both are means over the ranks. */
typedef struct round {
    double length;
    double communicating;
} round_t;

static round_t run_round(bench_t *bench, const kernel_t *kernel, long steps)
{
    MPI_Barrier(MPI_COMM_WORLD);
    bench->computed = 0;
    double start = now();
    for (long i = 0; i < steps; i++) {
        kernel->step(bench, kernel->argument);
    }
    double took = now() - start;
    double sums[] = {took, took - bench->computed};
    MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return (round_t){sums[0] / bench->size, sums[1] / bench->size};
}

/* Warms up, and finds how many steps fill a round. */
static long calibrate(bench_t *bench, const kernel_t *kernel)
{
    long steps = 4;
    run_round(bench, kernel, steps);
    while (run_round(bench, kernel, steps).length < ROUND_NS / 2) {
        steps *= 2;
    }
    return steps;
}

static double time_steps(bench_t *bench, const kernel_t *kernel)
{
    double ns[ROUNDS];
    long steps = calibrate(bench, kernel);
    for (int round = 0; round < ROUNDS; round++) {
        ns[round] = run_round(bench, kernel, steps).communicating;
    }
    return median(ns) / (double)steps;
}

static void open_filled_window(bench_t *bench)
{
    window_open(&bench->window, TOTAL * sizeof(double));
    for (int i = 0; i < TOTAL; i++) {
        bench->window.memory[i] = i < WORDS ? source_value(bench->rank, i) : 0;
    }
    MPI_Allgather(&bench->window.base, 1, MPI_AINT, bench->bases, 1, MPI_AINT, MPI_COMM_WORLD);
}

/* The sinks together hold what the ranks have added. */
static void check_sums(bench_t *bench)
{
    double lost = bench->added;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, bench->rank, 0, bench->window.win);
    for (int i = 0; i < WORDS; i++) {
        lost -= bench->window.memory[SINK + i];
    }
    MPI_Win_unlock(bench->rank, bench->window.win);
    MPI_Allreduce(MPI_IN_PLACE, &lost, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    bench->wrong |= lost != 0;
}

static void run_kernel(bench_t *bench, const kernel_t *kernel)
{
    bench->wrong = false;
    bench->added = 0;
    open_filled_window(bench);
    if (kernel->epoch == LOCK_ALL) {
        MPI_Win_lock_all(0, bench->window.win);
    }
    double ns = time_steps(bench, kernel);
    if (kernel->epoch == LOCK_ALL) {
        MPI_Win_unlock_all(bench->window.win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (kernel->epoch != ACTIVE) {
        check_sums(bench);
    }
    window_close(&bench->window);
    report(kernel->name, ns, bench->wrong);
}

static void find_neighbours(bench_t *bench)
{
    bench->left = (bench->rank + bench->size - 1) % bench->size;
    bench->right = (bench->rank + 1) % bench->size;
    MPI_Group world;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, bench->left == bench->right ? 1 : 2, (int[]){bench->left, bench->right},
                   &bench->neighbours);
    MPI_Group_free(&world);
}

static void set_up(bench_t *bench)
{
    bench->seed = (uint64_t)bench->rank + 1;
    bench->bases = allocated(malloc((size_t)bench->size * sizeof(*bench->bases)));
    bench->got = allocated(malloc(sizeof(double) * WORDS));
    bench->ones = allocated(malloc(sizeof(double) * TILE * TILE));
    for (int i = 0; i < TILE * TILE; i++) {
        bench->ones[i] = 1;
    }
    find_neighbours(bench);
    MPI_Type_vector(TILE, TILE, EDGE, MPI_DOUBLE, &bench->tile);
    MPI_Type_commit(&bench->tile);
    MPI_Type_vector(PLANE - EDGE, 1, EDGE, MPI_DOUBLE, &bench->face);
    MPI_Type_commit(&bench->face);
}

static void tear_down(bench_t *bench)
{
    MPI_Type_free(&bench->face);
    MPI_Type_free(&bench->tile);
    MPI_Group_free(&bench->neighbours);
    free(bench->ones);
    free(bench->got);
    free(bench->bases);
}

int main(int argc, char **argv)
{
    /* An application's arrays come from malloc(), which does not align them to pages. */
    bench_t bench = {.window.alignment = _Alignof(max_align_t)};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &bench.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &bench.size);
    if (bench.size < 2 || argc < 3 || !flavor_parse(argv[1], &bench.window.flavor)) {
        fputs("usage: two or more ranks of time-kernels FLAVOR CASE...\n", stderr);
        MPI_Abort(MPI_COMM_WORLD, 2);
        return 2;
    }
    set_up(&bench);
    for (int i = 2; i < argc; i++) {
        for (const kernel_t *kernel = kernels; kernel->name != NULL; kernel++) {
            if (strcmp(kernel->name, argv[i]) == 0) {
                run_kernel(&bench, kernel);
            }
        }
    }
    tear_down(&bench);
    MPI_Finalize();
    return 0;
}
