/* Failures, as MPI error classes. Open MPI's handlers know only the class and the call, so the
 * sentence is printed here: if the handler will end the job, or at osc_base_verbose 1 and above. */
#ifndef ORIEL_OMPI_REPORT_H
#define ORIEL_OMPI_REPORT_H

#include "host.h"

#include <oriel/oriel.h>

/* The MPI error class that means @p status. */
int osc_error_class(oriel_status_t status);

/* Reports a failure that Open MPI will pass to @p handler, and returns @p error_class. */
__attribute__((cold, format(printf, 3, 4))) int
osc_report(ompi_errhandler_t *handler, int error_class, const char *format, ...);

/* The same, for the handler of @p comm. */
__attribute__((cold, format(printf, 3, 4))) int osc_report_on_comm(MPI_Comm comm, int error_class,
                                                                   const char *format, ...);

/* Reports this thread's latest Oriel failure, on @p win, and returns the class of @p status. */
__attribute__((cold)) int osc_report_status(const ompi_win_t *win, oriel_status_t status);

/* What to return to Open MPI after a call on the window of @p win. */
static inline int osc_result(const ompi_win_t *win, oriel_status_t status)
{
    return status == ORIEL_OK ? MPI_SUCCESS : osc_report_status(win, status);
}

/* Prints one line on standard error, whatever the handler. */
__attribute__((cold, format(printf, 1, 2))) void osc_warn(const char *format, ...);

#endif
