#include "raise.h"

#include "mpi/context.h"
#include "serve.h"

#include <string.h>

/* Oriel's messages start with the name of its own call, which the user's replaces. */
static void explain(MPI_Errhandler handler)
{
    if (osc_is_fatal(handler) || osc_is_verbose()) {
        const char *cause = osc_cause();
        size_t name = strncmp(cause, "oriel_", strlen("oriel_")) == 0 ? strcspn(cause, " :") : 0;
        osc_warn("%s%s%s", layer_call, name > 0 ? "" : ": ", cause + name);
    }
    (void)PMPI_Errhandler_free(&handler);
}

static void explain_for(MPI_Comm comm)
{
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    if (PMPI_Comm_get_errhandler(comm, &handler) == MPI_SUCCESS) {
        explain(handler);
    }
}

int layer_raise_on_comm(MPI_Comm comm, int error_class)
{
    explain_for(comm);
    (void)PMPI_Comm_call_errhandler(comm, error_class);
    return error_class;
}

int layer_raise_on_window(MPI_Win win, int error_class)
{
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    if (PMPI_Win_get_errhandler(win, &handler) == MPI_SUCCESS) {
        explain(handler);
    }
    (void)PMPI_Win_call_errhandler(win, error_class);
    return error_class;
}

/* The host knows whose handler gets such an error, which differs between versions of MPI. */
int layer_refuse_window(void)
{
    osc_set_cause("the window is null, or has been freed");
    if (osc_has_world()) {
        explain_for(MPI_COMM_WORLD);
    }
    (void)PMPI_Win_call_errhandler(MPI_WIN_NULL, MPI_ERR_WIN);
    return MPI_ERR_WIN;
}
