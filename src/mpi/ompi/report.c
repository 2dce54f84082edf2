#include "report.h"

#include "module.h"
#include "mpi/context.h"

int osc_report(MPI_Errhandler handler, int error_class)
{
    if (osc_is_fatal(handler) || ompi_osc_base_framework.framework_verbose > 0 ||
        osc_is_verbose()) {
        osc_warn("%s", osc_cause());
    }
    return error_class;
}

int osc_report_on_comm(MPI_Comm comm, int error_class)
{
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    (void)PMPI_Comm_get_errhandler(comm, &handler);
    (void)osc_report(handler, error_class);
    (void)PMPI_Errhandler_free(&handler);
    return error_class;
}

int osc_report_on_window(const ompi_win_t *win, int error_class)
{
    if (osc_is_renamed(win) && win->w_name[0] != '\0') {
        osc_set_cause("%s: %s", win->w_name, osc_cause());
    }
    return osc_report(win->error_handler, error_class);
}
