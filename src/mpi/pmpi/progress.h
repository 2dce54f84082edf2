/*
 * MPI has no hook in its own waits, so the progress thread serves a rank's windows while the rank
 * is in the host. That takes a wake-up for each request. Some calls in which ranks wait long are
 * therefore turned into loops that test the host and poll Oriel. MPI_Recv is not: MPICH would give
 * a request's errors to another handler, and a probe before it adds a third to its latency.
 */
#ifndef ORIEL_PMPI_PROGRESS_H
#define ORIEL_PMPI_PROGRESS_H

#include "mpi/door.h"

#include <stdatomic.h>

/* The open windows that may need this rank's CPU. */
OSC_HIDDEN extern atomic_size_t layer_windows_to_serve;

static inline bool layer_should_serve(void)
{
    return atomic_load_explicit(&layer_windows_to_serve, memory_order_relaxed) > 0;
}

/* Serves windows until @p done returns non-zero. The context is open. */
void layer_serve_until(int (*done)(void *arg), void *arg);

/* The host's MPI_Wait, as such a loop. */
int layer_wait_for_host(MPI_Request *request, MPI_Status *status);

#endif
