/* The process's one Oriel context, opened for the first window, and a group per communicator. */
#ifndef ORIEL_OMPI_CONTEXT_H
#define ORIEL_OMPI_CONTEXT_H

#include "host.h"

#include <oriel/oriel.h>

/* Finds the group of @p comm, which lives as long as @p comm does. Collective: the first call makes
 * it, and a failure on one rank is reported on all. Returns an MPI error class. */
int osc_context_group(MPI_Comm comm, oriel_group_t **group_p);

/* Closes the context, if it was opened, with the windows that the program left. Local. */
void osc_context_close(void);

#endif
