#include "timing.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return ((double)t.tv_sec * 1e9) + (double)t.tv_nsec;
}

double spin(double ns)
{
    double start = now();
    while (now() - start < ns) {
    }
    return now() - start;
}

static int by_value(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

double median(double rounds[ROUNDS])
{
    qsort(rounds, ROUNDS, sizeof(*rounds), by_value);
    return rounds[ROUNDS / 2];
}

void report(const char *name, double ns, bool wrong)
{
    int rank;
    int any_wrong = wrong;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Allreduce(MPI_IN_PLACE, &any_wrong, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    if (rank != 0) {
        return;
    }
    if (any_wrong) {
        printf("%s wrong\n", name);
    } else {
        printf("%s %.3f\n", name, ns);
    }
    fflush(stdout);
}
