/* Keeps the registration caches of Open MPI and of UCX informed of every unmap.
 *
 * Each of the two patches the C library's memory functions, and for each function the later patch
 * wins. Either may be the later one, and only UCX patches sbrk(), through which free() trims the
 * heap. So what one hears is relayed to the other's listeners. */
#ifndef ORIEL_MPI_UNMAPS_H
#define ORIEL_MPI_UNMAPS_H

#include <stdbool.h>

/* Starts the relay. It fails for want of memory. */
bool osc_unmaps_open(void);

/* If it @p may_unpatch, Open MPI takes its patches back, so that UCX hears by itself once MPI has
 * ended. */
void osc_unmaps_close(bool may_unpatch);

#endif
