/*
 * Gives this thread's latest failure to an error handler. A handler knows only the class, so the
 * call and the cause are printed first if it will end the job, or with the setting `verbose`.
 */
#ifndef ORIEL_PMPI_RAISE_H
#define ORIEL_PMPI_RAISE_H

#include "mpi/error.h"

/* These return what the call is to return. */
__attribute__((cold)) int layer_raise_on_comm(MPI_Comm comm, int error_class);
__attribute__((cold)) int layer_raise_on_window(MPI_Win win, int error_class);

/* For a call on a handle that is no window. */
__attribute__((cold)) int layer_refuse_window(void);

static inline int layer_raised(MPI_Win win, int result)
{
    return OSC_LIKELY(result == MPI_SUCCESS) ? MPI_SUCCESS : layer_raise_on_window(win, result);
}

#endif
