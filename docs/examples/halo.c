/* Heat spreads round a ring of cells. Neighbours trade their edge cells by notified puts. */
#include "check.h"

enum { CELLS = 120, STEPS = 100 };
enum { LEFT, RIGHT };

/*
 * A neighbour can be one step ahead but not two, so even and odd steps have a pair of slots each,
 * and nobody has to say that a slot is free again. Each slot has the counter of the same number.
 */
static void trade_edges(oriel_window_t *window, const double *slots, const int *neighbours,
                        int step, double *cells, int count)
{
    unsigned pair = 2 * ((unsigned)step % 2);
    check(oriel_put_count(window, &cells[1], sizeof(double), neighbours[LEFT], pair + RIGHT,
                          pair + RIGHT));
    check(oriel_put_count(window, &cells[count], sizeof(double), neighbours[RIGHT], pair + LEFT,
                          pair + LEFT));

    uint64_t arrivals = (uint64_t)step / 2 + 1;
    check(oriel_counter_wait(window, pair + LEFT, arrivals));
    check(oriel_counter_wait(window, pair + RIGHT, arrivals));
    cells[0] = slots[pair + LEFT];
    cells[count + 1] = slots[pair + RIGHT];

    /* The cells that were sent are about to change. */
    check(oriel_flush_local_all(window));
}

static void smooth(double *cells, int count)
{
    double left = cells[0];
    for (int i = 1; i <= count; i++) {
        double own = cells[i];
        cells[i] = (left + own + cells[i + 1]) / 3;
        left = own;
    }
}

int main(void)
{
    oriel_context_t *context;
    check(oriel_context_open(NULL, &context));
    oriel_group_t *world = oriel_context_world(context);
    int rank = oriel_group_rank(world);
    int size = oriel_group_size(world);
    if (size > CELLS) {
        fprintf(stderr, "there are more ranks than cells\n");
        return EXIT_FAILURE;
    }
    const int neighbours[] = {[LEFT] = (rank + size - 1) % size, [RIGHT] = (rank + 1) % size};

    /* This rank's cells are 1 to count, between copies of its neighbours' edges. */
    int first = CELLS * rank / size;
    int count = CELLS * (rank + 1) / size - first;
    double cells[CELLS + 2] = {0};
    for (int i = 0; i < count; i++) {
        cells[i + 1] = (first + i) * (first + i);
    }

    const oriel_window_params_t params = {.field_mask = ORIEL_WINDOW_FIELD_DISP_UNIT,
                                          .disp_unit = sizeof(double)};
    oriel_window_t *window;
    double *slots;
    check(oriel_window_allocate(world, 4 * sizeof(double), &params, &slots, &window));
    check(oriel_lock_all(window, 0));
    for (int step = 0; step < STEPS; step++) {
        trade_edges(window, slots, neighbours, step, cells, count);
        smooth(cells, count);
    }
    check(oriel_unlock_all(window));

    if (rank == 0) {
        printf("cell 0 holds %.6f after %d steps\n", cells[1], STEPS);
    }
    check(oriel_window_free(window));
    check(oriel_context_close(context));
    return EXIT_SUCCESS;
}
