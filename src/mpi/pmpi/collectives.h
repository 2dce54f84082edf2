/*
 * The collective calls in which a rank polls for its windows' sake. A blocking call does not match
 * a non-blocking one, so all ranks of a communicator must take the same course in each.
 */
#ifndef ORIEL_PMPI_COLLECTIVES_H
#define ORIEL_PMPI_COLLECTIVES_H

#include "mpi/door.h"

/* Open MPI's MPI_Comm_idup starts further non-blocking collectives whenever it makes progress, and
 * those would be mixed up with any that the layer adds on that communicator. */
#ifdef OPEN_MPI
#define LAYER_IDUP_EXCLUDES_OTHERS true
#else
#define LAYER_IDUP_EXCLUDES_OTHERS false
#endif

/* Has those calls poll on @p comm and its later duplicates. Collective. Returns an error class. */
int layer_poll_in_collectives(MPI_Comm comm);

/* For when MPI has ended, and its keyvals with it. */
void layer_forget_collectives(void);

#endif
