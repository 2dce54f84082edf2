/* Failures, as MPI error classes. Open MPI's handlers know only the class and the call, so the
 * error message is printed here: if the handler will end the job, or at osc_base_verbose 1 and
 * above. */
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

/* Prints one line on standard error, whatever the handler. */
__attribute__((cold, format(printf, 1, 2))) void osc_warn(const char *format, ...);

#endif
