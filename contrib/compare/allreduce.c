/*
 * usage: mpirun.openmpi -n RANKS time-allreduce [BYTES...]
 *
 * Times oriel_group_allreduce() against MPI_Allreduce(), summing doubles. The two take turns in one
 * job, so both meet the machine in the same state. A figure is the median round, in ns per call.
 */
#include "timing.h"

#include <mpi.h>
#include <oriel/oriel.h>
#include <stdio.h>
#include <stdlib.h>

enum { ORIEL, HOST, CONTENDERS };

#define ROUND_NS 1e8

typedef struct sum {
    oriel_group_t *world;
    int count;
    double *terms;
    double *totals;
} sum_t;

static void require(bool condition, const char *problem)
{
    if (!condition) {
        oriel_group_abort(NULL, EXIT_FAILURE, problem);
    }
}

/* The first term changes with each call, so that a stale total shows. */
static double time_calls(const sum_t *sum, int contender, long calls)
{
    int size = oriel_group_size(sum->world);
    MPI_Barrier(MPI_COMM_WORLD);
    double start = now();
    for (long call = 0; call < calls; call++) {
        sum->terms[0] = (double)call;
        if (contender == ORIEL) {
            oriel_status_t status =
                oriel_group_allreduce(sum->world, sum->terms, sum->totals, (size_t)sum->count,
                                      ORIEL_DOUBLE, ORIEL_OP_SUM);
            require(status == ORIEL_OK, status == ORIEL_OK ? "" : oriel_last_error());
        } else {
            MPI_Allreduce(sum->terms, sum->totals, sum->count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        }
        require((long)sum->totals[0] == call * size, "a total is wrong");
    }
    double ns = (now() - start) / (double)calls;
    MPI_Allreduce(MPI_IN_PLACE, &ns, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return ns;
}

static void compare(oriel_group_t *world, long bytes)
{
    require(bytes >= 8 && bytes <= 1L << 30, "a size must be from 8 bytes to 1 GiB");
    size_t count = (size_t)bytes / sizeof(double);
    double *both = calloc(2 * count, sizeof(double));
    require(both != NULL, "there is no memory");
    const sum_t sum = {world, (int)count, both, both + count};
    long calls[CONTENDERS];
    double rounds[CONTENDERS][ROUNDS];
    for (int contender = 0; contender < CONTENDERS; contender++) {
        time_calls(&sum, contender, 20); /* which connects the ranks */
        calls[contender] = 1 + (long)(ROUND_NS / time_calls(&sum, contender, 20));
    }
    for (int round = 0; round < ROUNDS; round++) {
        for (int contender = 0; contender < CONTENDERS; contender++) {
            rounds[contender][round] = time_calls(&sum, contender, calls[contender]);
        }
    }
    if (oriel_group_rank(world) == 0) {
        double oriel = median(rounds[ORIEL]);
        double host = median(rounds[HOST]);
        printf("%10zu %11.0f %11.0f %9.2f\n", count * sizeof(double), oriel, host, host / oriel);
    }
    free(both);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    oriel_context_t *context = NULL;
    oriel_status_t status = oriel_context_open(NULL, &context);
    require(status == ORIEL_OK, oriel_last_error());
    oriel_group_t *world = oriel_context_world(context);
    if (oriel_group_rank(world) == 0) {
        printf("%10s %11s %11s %9s\n", "bytes", "oriel", "mpi", "x mpi");
    }
    for (long bytes = 8; argc == 1 && bytes <= 64; bytes *= 2) {
        compare(world, bytes);
    }
    for (int i = 1; i < argc; i++) {
        compare(world, strtol(argv[i], NULL, 10));
    }
    status = oriel_context_close(context);
    require(status == ORIEL_OK, oriel_last_error());
    MPI_Finalize();
    return EXIT_SUCCESS;
}
