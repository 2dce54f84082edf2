/* What the component keeps for each MPI window. */
#ifndef ORIEL_OMPI_MODULE_H
#define ORIEL_OMPI_MODULE_H

#include "host.h"
#include "mpi/window.h"

#include <string.h>

typedef struct osc_module {
    ompi_osc_base_module_t super;
    osc_window_t window;

    /* The MPI requests that name this window. */
    opal_list_t requests;

    /* The window's Fortran handle, while a refused MPI_Win_free keeps it from Open MPI. */
    int fortran_handle;

    /* The name that Oriel has for the window. */
    char name[MPI_MAX_OBJECT_NAME];

    /* The answer to MPI_Win_set_info, which Open MPI copies after the subscriber has returned. */
    char hint_value[ORIEL_SETTING_VALUE_MAX];
} osc_module_t;

static inline osc_module_t *osc_module_of(const ompi_win_t *win)
{
    return (osc_module_t *)win->w_osc_module;
}

static inline oriel_window_t *osc_window_of(const ompi_win_t *win)
{
    return osc_module_of(win)->window.oriel;
}

/* Whether MPI_Win_set_name has given a name that Oriel has not heard. */
static inline bool osc_is_renamed(const ompi_win_t *win)
{
    const char *known = osc_module_of(win)->name;
    return win->w_name[0] != known[0] ||
           (known[0] != '\0' && strncmp(win->w_name, known, MPI_MAX_OBJECT_NAME) != 0);
}

/* Open MPI tells no component of a new name, so the calls that open an epoch or free look. */
static inline osc_window_t *osc_named_window_of(ompi_win_t *win)
{
    osc_module_t *module = osc_module_of(win);
    if (OPAL_UNLIKELY(osc_is_renamed(win))) {
        OPAL_THREAD_LOCK(&win->w_lock);
        memcpy(module->name, win->w_name, sizeof(module->name));
        (void)oriel_window_set_name(module->window.oriel, module->name);
        OPAL_THREAD_UNLOCK(&win->w_lock);
    }
    return &module->window;
}

#endif
