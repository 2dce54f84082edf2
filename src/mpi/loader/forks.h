/*
 * The layer's fork handlers copy the memory from MPI_Alloc_mem, so they must run inside those of
 * the program, as malloc's do. Handlers nest by the time of their registration, and the layer is
 * loaded late. So the loader keeps a place for them from the start.
 */
#ifndef ORIEL_MPI_LOADER_FORKS_H
#define ORIEL_MPI_LOADER_FORKS_H

#include <stdbool.h>

/* Like dlopen(), but a constructor of the library may take that place. It must never be closed. */
void *forks_open_layer(const char *path, int flags);

/* For that constructor, in place of pthread_atfork(). Returns false to any other caller. */
__attribute__((visibility("default"))) bool
oriel_loader_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void));

#endif
