/* The layer's generalized requests of the host's. */
#ifndef ORIEL_PMPI_GREQUEST_H
#define ORIEL_PMPI_GREQUEST_H

#include "mpi/door.h"

/* Starts one that has no state, and ends with an empty status. */
int layer_grequest_start(MPI_Request *request_p);

/* A request that stays open as long as layer_self exists. To ask about it makes any host progress,
 * whereas MPICH skips that in a probe of a communicator with one rank. */
OSC_HIDDEN extern _Atomic MPI_Request layer_idle_request;

int layer_idle_request_open(void);
void layer_idle_request_close(void);

/* For Oriel to call while it waits. */
void layer_progress_host(void *arg);

#endif
