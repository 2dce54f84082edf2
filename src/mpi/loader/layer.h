/* Finds and loads the layer for the host's ABI. Each call stops the process if it fails. */
#ifndef ORIEL_MPI_LOADER_LAYER_H
#define ORIEL_MPI_LOADER_LAYER_H

#include "mpi/loader/host.h"

/* See that the layer is installed, without loading it. */
void layer_require(const host_t *host);

/* Load the layer, unless that has been done, and return a handle for dlsym(). Thread safe. */
void *layer_load(void);

/* The layer's definition of @p symbol. It loads the layer if need be. */
void *layer_function(const char *symbol);

#endif
