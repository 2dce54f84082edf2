#include "window.h"

#include "info.h"
#include "module.h"
#include "mpi/context.h"
#include "report.h"
#include "request.h"
#include "rma.h"
#include "sync.h"

#include <stdlib.h>

enum { NO_FORTRAN_HANDLE = -1 };

static int win_shared_query(ompi_win_t *win, int rank, size_t *size_p, int *disp_unit_p,
                            void *base_p)
{
    size_t disp_unit = 0;
    *size_p = 0; /* Open MPI passes it on even after a failure. */
    int result =
        osc_window_shared_query(&osc_module_of(win)->window, rank, size_p, &disp_unit, base_p);
    if (result == MPI_SUCCESS) {
        *disp_unit_p = (int)disp_unit;
    }
    return osc_reported(win, result);
}

static int win_attach(ompi_win_t *win, void *base, size_t size)
{
    return osc_reported(win, osc_window_attach(&osc_module_of(win)->window, base, (ptrdiff_t)size));
}

static int win_detach(ompi_win_t *win, const void *base)
{
    return osc_reported(win, osc_window_detach(&osc_module_of(win)->window, base));
}

/* After a refused free the window lives on, but Open MPI still releases its info and gives its
 * Fortran handle away. This keeps both. */
static void survive_refused_free(ompi_win_t *win)
{
    OBJ_RETAIN(win->super.s_info);
    osc_module_of(win)->fortran_handle = win->w_f_to_c_index;
    win->w_f_to_c_index = NO_FORTRAN_HANDLE;
}

static int win_free(ompi_win_t *win)
{
    osc_module_t *module = osc_module_of(win);
    if (win->w_f_to_c_index == NO_FORTRAN_HANDLE) {
        win->w_f_to_c_index = module->fortran_handle;
    }

    /* Each rank frees what the program left in an order of its own, so that cannot be collective.
     * Closing the context releases those windows. */
    if (!host_is_finalizing()) {
        int result = osc_window_free(osc_named_window_of(win));
        if (result != MPI_SUCCESS) {
            survive_refused_free(win);
            return osc_report_on_window(win, result);
        }
        osc_info_recycle(win);
    }

    osc_request_disown_all(module);
    OBJ_DESTRUCT(&module->requests);
    osc_window_destroy(&module->window);
    free(module);
    win->w_osc_module = NULL;
    return MPI_SUCCESS;
}

static void install_module(ompi_win_t *win, osc_module_t *module)
{
    module->super.osc_win_shared_query = win_shared_query;
    module->super.osc_win_attach = win_attach;
    module->super.osc_win_detach = win_detach;
    module->super.osc_free = win_free;
    osc_rma_install(&module->super);
    osc_sync_install(&module->super);
    OBJ_CONSTRUCT(&module->requests, opal_list_t);
    win->w_osc_module = &module->super;
}

int osc_window_select(ompi_win_t *win, void **base, size_t size, int disp_unit,
                      ompi_communicator_t *comm, opal_info_t *info, int flavor, int *model)
{
    oriel_group_t *group = NULL;
    int result = osc_context_group("the creation of a window", comm, &group);
    if (result != MPI_SUCCESS) {
        return osc_report_on_comm(comm, result);
    }

    osc_window_spec_t spec = {
        .flavor = flavor, .base = base, .size = size, .disp_unit = (size_t)disp_unit};
    spec.hint_count = osc_info_list_hints(info, spec.hints);
    osc_module_t *module = calloc(1, sizeof(*module));
    if (module == NULL) {
        (void)osc_window_create(group, &spec, NULL);
        return osc_report_on_comm(comm,
                                  osc_fail(MPI_ERR_NO_MEM, "there is no memory for a window"));
    }
    result = osc_window_create(group, &spec, &module->window);
    if (result != MPI_SUCCESS) {
        free(module);
        return osc_report_on_comm(comm, result);
    }

    install_module(win, module);
    osc_info_publish(win);
    *model = MPI_WIN_UNIFIED;
    return MPI_SUCCESS;
}
