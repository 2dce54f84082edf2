/* What the MPI programs share: windows of each flavor, and how a figure is reported. */
#ifndef COMPARE_JOB_H
#define COMPARE_JOB_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

typedef enum flavor { ALLOCATE, CREATE, DYNAMIC } flavor_t;

typedef struct window {
    MPI_Win win;
    flavor_t flavor;
    double *memory;
    MPI_Aint disp; /* Where rank 1's memory starts. The unit is a byte. */
} window_t;

bool flavor_parse(const char *name, flavor_t *flavor_p);

/* Both are collective. The size is a whole number of pages. */
void window_open(window_t *window, flavor_t flavor, size_t bytes);
void window_close(window_t *window);

/* Whole pages, to be given to free(). */
void *job_allocate(size_t bytes);

_Noreturn void job_abort(const char *message);

/* Collective. Rank 0 prints "NAME VALUE", or "NAME wrong" if any rank says so; returns that. */
bool job_report(const char *name, double value, bool wrong);

#endif
