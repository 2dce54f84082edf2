/* Open MPI and Oriel drive each other's progress. */
#ifndef ORIEL_OMPI_PROGRESS_H
#define ORIEL_OMPI_PROGRESS_H

#include <stdbool.h>

/* For Oriel to call while it waits. */
void osc_progress_host(void *arg);

/* Between these two, Open MPI calls Oriel while it waits. The first fails for want of memory. */
bool osc_progress_join(void);
void osc_progress_leave(void);

#endif
