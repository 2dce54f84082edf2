/* Runs the experiments that it is given, in plain MPI-3. Prints "NAME VALUE" or "NAME wrong". */
#include <string.h>

#include "growth.h"
#include "timing.h"

enum { ROUNDS = 5 };
static const double ROUND_NS = 2e7;

static const struct experiment {
    const char *name;
    void (*run)(growth_t *growth);
} experiments[] = {
    {"idle", growth_idle},       {"compute", growth_compute}, {"memory", growth_memory},
    {"windows", growth_windows}, {"regions", growth_regions}, {"crowd", growth_crowd},
};

static double run_round(void (*step)(void *state), void *state, long steps)
{
    MPI_Barrier(MPI_COMM_WORLD);
    double start = now();
    for (long i = 0; step != NULL && i < steps; i++) {
        step(state);
    }
    double took = now() - start;
    MPI_Allreduce(MPI_IN_PLACE, &took, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return took;
}

timed_t growth_time(void (*step)(void *state), void *state)
{
    /* The first step may have to connect. */
    run_round(step, state, 1);
    long steps = 1;
    long total = 2;
    while (run_round(step, state, steps) < ROUND_NS) {
        steps *= 2;
        total += steps;
    }
    double ns[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        ns[round] = run_round(step, state, steps) / (double)steps;
    }
    return (timed_t){.ns = median(ns, ROUNDS), .steps = total + (ROUNDS * steps)};
}

void growth_open(const growth_t *growth, window_t *window, size_t bytes)
{
    window_open(window, growth->flavor, bytes);
    memset(window->memory, 0, bytes);
    MPI_Barrier(MPI_COMM_WORLD);
}

void growth_read(const growth_t *growth, const window_t *window, void *destination, size_t bytes)
{
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, growth->rank, 0, window->win);
    memcpy(destination, window->memory, bytes);
    MPI_Win_unlock(growth->rank, window->win);
}

static void run(growth_t *growth, const char *name)
{
    for (size_t i = 0; i < sizeof(experiments) / sizeof(*experiments); i++) {
        if (strcmp(name, experiments[i].name) == 0) {
            experiments[i].run(growth);
            return;
        }
    }
    job_abort("the experiments are idle, compute, memory, windows, regions and crowd");
}

int main(int argc, char **argv)
{
    growth_t growth = {0};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &growth.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &growth.size);
    if (growth.size < 2 || argc < 3 || !flavor_parse(argv[1], &growth.flavor) ||
        growth.flavor == DYNAMIC) {
        job_abort("usage: two or more ranks of time-growth allocate|create EXPERIMENT...");
    }
    for (int i = 2; i < argc; i++) {
        run(&growth, argv[i]);
    }
    MPI_Finalize();
    return growth.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
