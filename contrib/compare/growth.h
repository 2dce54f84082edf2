/* The experiments of the growth script. Each is collective and reports its own figures. */
#ifndef COMPARE_GROWTH_H
#define COMPARE_GROWTH_H

#include "job.h"

typedef struct growth {
    int rank;
    int size;
    flavor_t flavor;
    bool failed;
} growth_t;

typedef struct timed {
    double ns;  /* Per step, on the slowest rank. */
    long steps; /* All that were taken, warming up included. */
} timed_t;

/* Collective. A rank with no step only waits. */
timed_t growth_time(void (*step)(void *state), void *state);

/* Collective. Gives each rank a window of zeros. */
void growth_open(const growth_t *growth, window_t *window, size_t bytes);

/* Copies from the start of this rank's part of a window on which no epoch is open. */
void growth_read(const growth_t *growth, const window_t *window, void *destination, size_t bytes);

void growth_idle(growth_t *growth);
void growth_compute(growth_t *growth);
void growth_memory(growth_t *growth);
void growth_windows(growth_t *growth);
void growth_regions(growth_t *growth);
void growth_crowd(growth_t *growth);

#endif
