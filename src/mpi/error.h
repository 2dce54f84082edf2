/*
 * Failures, as MPI error classes. MPI's handlers know only the class, so the cause is kept for the
 * thread, and the door prints it if the handler will end the job.
 */
#ifndef ORIEL_MPI_ERROR_H
#define ORIEL_MPI_ERROR_H

#include "mpi/door.h"

enum { OSC_CAUSE_MAX = 1024 };

/* Records the cause of a failure. The arguments may include the previous one. */
__attribute__((cold, format(printf, 1, 2))) void osc_set_cause(const char *format, ...);
const char *osc_cause(void);

/* Records the cause and yields @p error_class. A macro, so that analysers see which that is. */
#define osc_fail(error_class, ...) (osc_set_cause(__VA_ARGS__), (error_class))

/* Records Oriel's error message as the cause, and returns the class that means @p failure. */
__attribute__((cold)) int osc_fail_as(oriel_status_t failure);

static inline int osc_result(oriel_status_t status)
{
    if (OSC_LIKELY(status == ORIEL_OK)) {
        return MPI_SUCCESS;
    }
    int error_class = osc_fail_as(status);
    if (error_class == MPI_SUCCESS) {
        __builtin_unreachable();
    }
    return error_class;
}

/* Whether @p handler is one of those that end the job. */
bool osc_is_fatal(MPI_Errhandler handler);

/* Prints one line on standard error. */
__attribute__((cold, format(printf, 1, 2))) void osc_warn(const char *format, ...);

#endif
