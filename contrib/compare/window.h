/* A window of any flavor on all ranks, with the memory behind it. */
#ifndef COMPARE_WINDOW_H
#define COMPARE_WINDOW_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

/* ALLOC_MEM is a create window on memory from MPI_Alloc_mem. */
typedef enum flavor { ALLOCATE, CREATE, ALLOC_MEM, DYNAMIC } flavor_t;

/* The caller sets the first three. */
typedef struct window {
    flavor_t flavor;
    bool on_gpu;
    size_t alignment; /* Of memory that is neither MPI's nor a GPU's. */
    MPI_Win win;
    double *memory;
    MPI_Aint base; /* The displacement of this rank's memory. The unit is a byte. */
} window_t;

bool flavor_parse(const char *name, flavor_t *flavor_p);

/* Both are collective. The size is a multiple of the alignment. */
void window_open(window_t *window, size_t bytes);
void window_close(window_t *window);

/* Returns `memory`, or ends the job if that is NULL. */
void *allocated(void *memory);

#endif
