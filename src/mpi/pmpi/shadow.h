/*
 * The handle that a program gets for a window is that of a *shadow*: an empty window of the host's
 * with this rank alone. So the host itself keeps the window's name, attributes and error handler,
 * and converts its handle, in every language.
 */
#ifndef ORIEL_PMPI_SHADOW_H
#define ORIEL_PMPI_SHADOW_H

#include "mpi/handles.h"
#include "mpi/window.h"
#include "serve.h"

typedef struct layer_window {
    osc_window_t window;
    MPI_Group members;
    MPI_Info restated; /* hints that MPI_Win_set_info has changed in name only; or MPI_INFO_NULL */

    /* How many groups had been freed when each cache of ranks was last used. */
    unsigned long origins_checked_at;
    unsigned long targets_checked_at;

    /* The values of MPI's predefined attributes. */
    void *base;
    MPI_Aint size;
    int disp_unit;
    int model;
} layer_window_t;

OSC_HIDDEN extern osc_handles_t layer_windows;

/* A communicator of the layer's own, with this rank alone. It exists while any shadow does. */
OSC_HIDDEN extern _Atomic MPI_Comm layer_self;

/* Starts a @p call on a window. Returns NULL if @p win is none. */
static inline layer_window_t *layer_enter(const char *call, MPI_Win win)
{
    layer_call = call;
    return osc_handles_find(&layer_windows, OSC_KEY(win));
}

/* These two are local, and return an MPI error class. @p comm is that of the window. */
int layer_shadow_create(MPI_Comm comm, layer_window_t *window, MPI_Win *win_p);
int layer_shadow_free(MPI_Win *win_p);

/* Frees @ref layer_self, unless a shadow is left. */
void layer_shadows_tidy(void);

#endif
