#include "report.h"

#include <stdarg.h>
#include <stdio.h>

enum { LINE_MAX_BYTES = 1024 };

int osc_error_class(oriel_status_t status)
{
    switch (status) {
    case ORIEL_OK:
        return MPI_SUCCESS;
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

__attribute__((format(printf, 1, 0))) static void print_line(const char *format, va_list arguments)
{
    /* In one write, so that the lines of several ranks do not mix. */
    char line[LINE_MAX_BYTES];
    (void)vsnprintf(line, sizeof(line), format, arguments);
    (void)fprintf(stderr, "osc oriel: %s\n", line);
}

void osc_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}

static bool is_printed_under(MPI_Errhandler handler)
{
    return host_is_fatal(handler) || ompi_osc_base_framework.framework_verbose > 0;
}

int osc_report(ompi_errhandler_t *handler, int error_class, const char *format, ...)
{
    if (is_printed_under(handler)) {
        va_list arguments;
        va_start(arguments, format);
        print_line(format, arguments);
        va_end(arguments);
    }
    return error_class;
}

int osc_report_on_comm(MPI_Comm comm, int error_class, const char *format, ...)
{
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    (void)PMPI_Comm_get_errhandler(comm, &handler);
    if (is_printed_under(handler)) {
        va_list arguments;
        va_start(arguments, format);
        print_line(format, arguments);
        va_end(arguments);
    }
    (void)PMPI_Errhandler_free(&handler);
    return error_class;
}
