#include "mpi/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char cause[OSC_CAUSE_MAX];

void osc_set_cause(const char *format, ...)
{
    char text[OSC_CAUSE_MAX];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    memcpy(cause, text, strlen(text) + 1);
}

const char *osc_cause(void)
{
    return cause;
}

static int class_of(oriel_status_t failure)
{
    switch (failure) {
    case ORIEL_ERR_NULL:
        return MPI_ERR_BUFFER;
    case ORIEL_ERR_ARGUMENT:
    case ORIEL_ERR_LIMIT:
        return MPI_ERR_ARG;
    case ORIEL_ERR_RANK:
        return MPI_ERR_RANK;
    case ORIEL_ERR_RANGE:
        return MPI_ERR_RMA_RANGE;
    case ORIEL_ERR_SYNC:
        return MPI_ERR_RMA_SYNC;
    case ORIEL_ERR_OP:
        return MPI_ERR_OP;
    case ORIEL_ERR_TYPE:
        return MPI_ERR_TYPE;
    case ORIEL_ERR_TRUNCATE:
        return MPI_ERR_TRUNCATE;
    case ORIEL_ERR_FLAVOR:
        return MPI_ERR_RMA_FLAVOR;
    case ORIEL_ERR_ATTACH:
        return MPI_ERR_RMA_ATTACH;
    case ORIEL_ERR_NO_MEMORY:
        return MPI_ERR_NO_MEM;
    case ORIEL_ERR_SHARED_MEMORY:
        return MPI_ERR_RMA_SHARED;
    case ORIEL_ERR_SETTING:
        return MPI_ERR_INFO_VALUE;
    default:
        return MPI_ERR_OTHER;
    }
}

int osc_fail_as(oriel_status_t failure)
{
    return osc_fail(class_of(failure), "%s", oriel_last_error());
}

#if defined(OPEN_MPI) && defined(MPI_ERRORS_ABORT)
#pragma weak ompi_mpi_errors_abort /* Open MPI 4 has the same ABI, but not this handler. */
#endif

bool osc_is_fatal(MPI_Errhandler handler)
{
#ifdef MPI_ERRORS_ABORT
    if (handler == MPI_ERRORS_ABORT) {
        return true;
    }
#endif
    return handler == MPI_ERRORS_ARE_FATAL;
}

void osc_warn(const char *format, ...)
{
    /* In one write, so that the lines of several ranks do not mix. */
    char line[2 * OSC_CAUSE_MAX];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof(line), format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "%s: %s\n", door_name, line);
}
