/* The process's one Oriel context, opened when it is first needed, and a group per communicator. */
#ifndef ORIEL_MPI_CONTEXT_H
#define ORIEL_MPI_CONTEXT_H

#include "mpi/job.h"

#include <stdatomic.h>

/* NULL until it is open. */
OSC_HIDDEN extern oriel_context_t *_Atomic osc_context;

/* Whether one has been closed. A later session opens another. */
OSC_HIDDEN extern atomic_bool osc_context_has_closed;

/* Whether this thread's collective calls are the door's own, and not the program's. */
OSC_HIDDEN extern _Thread_local bool osc_is_agreeing;

/* Opens the context unless it is open. Local. Returns an MPI error class. */
int osc_context_open(void);

/* Finds the group of @p comm, which lives as long as @p comm does. Collective: the first call makes
 * it, and a failure on one rank is one on all. A stall report names @p call, and there is none
 * if that is NULL. Returns an MPI error class. */
int osc_context_group(const char *call, MPI_Comm comm, oriel_group_t **group_p);

/* The flag --profile as oriel-run was given it, or NULL. */
char *osc_profile_flag(void);

/* The profile's summary travels through groups. Whether it is to be printed, and no group has had
 * all ranks yet. */
bool osc_context_must_meet(void);

/* Closes the context, if it was opened, with the windows that the program left. Local. Returns the
 * keyval that communicators keep their groups under, or MPI_KEYVAL_INVALID. */
int osc_context_close(void);

/* Whether the context is open and has the setting `verbose`. */
bool osc_is_verbose(void);

#endif
