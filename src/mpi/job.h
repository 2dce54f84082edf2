/* This process's place in its MPI job. */
#ifndef ORIEL_MPI_JOB_H
#define ORIEL_MPI_JOB_H

#include "mpi/door.h"

/* Whether MPI_COMM_WORLD may be used. A program may have only sessions. */
bool osc_has_world(void);

/* The rank in MPI_COMM_WORLD, or without that the launcher's; negative if there is neither. */
int osc_job_rank(void);

#endif
