/*
 * Stall reports for the first window on a communicator. Its ranks have no group yet through which
 * Oriel could ask them, and one that is late may not even have a context.
 */
#ifndef ORIEL_MPI_ARRIVAL_H
#define ORIEL_MPI_ARRIVAL_H

#include "mpi/door.h"

/* Finds the least of all ranks' @p number, and reports a stall in @p call if that takes too long.
 * Collective. There is no report if @p call is NULL, or @p context is because it could not be
 * opened. Returns the host's error code. */
int osc_arrive(oriel_context_t *context, const char *call, MPI_Comm comm, int *number);

#endif
