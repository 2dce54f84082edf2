/* Open MPI's handlers know only a failure's class and the call. So its cause is printed here: if
 * the handler will end the job, at osc_base_verbose 1 and above, or with the setting `verbose`. */
#ifndef ORIEL_OMPI_REPORT_H
#define ORIEL_OMPI_REPORT_H

#include "host.h"
#include "mpi/error.h"

/* Each reports this thread's latest failure, which Open MPI will pass to that handler or to the
 * handler of that object. Each returns @p error_class. */
__attribute__((cold)) int osc_report(MPI_Errhandler handler, int error_class);
__attribute__((cold)) int osc_report_on_comm(MPI_Comm comm, int error_class);
__attribute__((cold)) int osc_report_on_window(const ompi_win_t *win, int error_class);

/* What to return to Open MPI after a call on @p win. */
static inline int osc_reported(const ompi_win_t *win, int result)
{
    return OSC_LIKELY(result == MPI_SUCCESS) ? MPI_SUCCESS : osc_report_on_window(win, result);
}

#endif
