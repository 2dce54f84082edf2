/*
 * Conjugate gradients find the temperatures along a heated rod whose ends are kept at 0. Each rank
 * has a stretch of the rod. Edges travel by puts, and dot products by all-reduce.
 */
#include "check.h"

enum { POINTS_MAX = 10000 };

/* This rank's points are 1 to count. A vector also has room for its neighbours' edges. */
typedef struct rod {
    oriel_group_t *world;
    oriel_window_t *window;
    int first;
    int count;
} rod_t;

/* All ranks get the same bits, so they all leave the solver's loop in the same step. */
static double dot(const rod_t *rod, const double *a, const double *b)
{
    double sum = 0;
    for (int i = 1; i <= rod->count; i++) {
        sum += a[i] * b[i];
    }
    check(oriel_group_allreduce(rod->world, &sum, &sum, 1, ORIEL_DOUBLE, ORIEL_OP_SUM));
    return sum;
}

/* Multiplies by the matrix, whose rows are -1, 2, -1. `edges` is this rank's window. */
static void multiply(const rod_t *rod, const double *edges, double *vector, double *product)
{
    int rank = oriel_group_rank(rod->world);
    check(oriel_fence(rod->window, 0));
    if (rank > 0) {
        check(oriel_put(rod->window, &vector[1], sizeof(double), rank - 1, sizeof(double)));
    }
    if (rank < oriel_group_size(rod->world) - 1) {
        check(oriel_put(rod->window, &vector[rod->count], sizeof(double), rank + 1, 0));
    }
    check(oriel_fence(rod->window, 0));
    vector[0] = edges[0];
    vector[rod->count + 1] = edges[1];
    for (int i = 1; i <= rod->count; i++) {
        product[i] = 2 * vector[i] - vector[i - 1] - vector[i + 1];
    }
}

/* Returns the number of steps. Every point gets one unit of heat. */
static int solve(const rod_t *rod, const double *edges, double *temperatures)
{
    static double residual[POINTS_MAX + 2];
    static double direction[POINTS_MAX + 2];
    static double product[POINTS_MAX + 2];
    for (int i = 1; i <= rod->count; i++) {
        residual[i] = direction[i] = 1;
    }
    int steps = 0;
    for (double error = dot(rod, residual, residual); error > 1e-12; steps++) {
        multiply(rod, edges, direction, product);
        double length = error / dot(rod, direction, product);
        for (int i = 1; i <= rod->count; i++) {
            temperatures[i] += length * direction[i];
            residual[i] -= length * product[i];
        }
        double earlier = error;
        error = dot(rod, residual, residual);
        for (int i = 1; i <= rod->count; i++) {
            direction[i] = residual[i] + error / earlier * direction[i];
        }
    }
    return steps;
}

/* Only rank 0 reads the input. If that is bad, it ends the ranks that wait for it too. */
static int read_points(oriel_group_t *world, const char *argument)
{
    long points = 0;
    if (oriel_group_rank(world) == 0) {
        points = strtol(argument, NULL, 10);
        if (points < oriel_group_size(world) || points > POINTS_MAX) {
            oriel_group_abort(world, 2, "the rod needs a point for each rank, and at most 10000");
        }
    }
    check(oriel_group_broadcast(world, &points, sizeof(points), 0));
    return (int)points;
}

int main(int argc, char **argv)
{
    oriel_context_t *context;
    check(oriel_context_open(NULL, &context));
    rod_t rod = {.world = oriel_context_world(context)};
    int rank = oriel_group_rank(rod.world);
    int size = oriel_group_size(rod.world);
    int points = read_points(rod.world, argc > 1 ? argv[1] : "99");
    rod.first = points * rank / size;
    rod.count = points * (rank + 1) / size - rod.first;

    double *edges;
    check(oriel_window_allocate(rod.world, 2 * sizeof(double), NULL, &edges, &rod.window));
    edges[0] = edges[1] = 0;
    static double temperatures[POINTS_MAX + 2];
    int steps = solve(&rod, edges, temperatures);

    struct {
        double value;
        int index;
    } hottest = {0, 0};
    for (int i = 1; i <= rod.count; i++) {
        if (temperatures[i] > hottest.value) {
            hottest.value = temperatures[i];
            hottest.index = rod.first + i;
        }
    }
    check(
        oriel_group_allreduce(rod.world, &hottest, &hottest, 1, ORIEL_DOUBLE_INT, ORIEL_OP_MAXLOC));
    if (rank == 0) {
        printf("point %d is the hottest, at %.3f, after %d steps\n", hottest.index, hottest.value,
               steps);
    }
    check(oriel_window_free(rod.window));
    check(oriel_context_close(context));
    return EXIT_SUCCESS;
}
