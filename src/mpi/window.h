/* What every door keeps for an MPI window, and the calls on it that need more than a translation.
 */
#ifndef ORIEL_MPI_WINDOW_H
#define ORIEL_MPI_WINDOW_H

#include "mpi/ranks.h"

#include <pthread.h>
#include <sys/queue.h>

/* It starts as all zeros. */
typedef struct osc_window {
    oriel_window_t *oriel;
    int flavor;

    /* Apart, since one thread may post while another starts. */
    osc_rank_cache_t origins;
    osc_rank_cache_t targets;

    /* Regions of no bytes, which Oriel never sees since others may start at their addresses. */
    SLIST_HEAD(, osc_empty_region) empty_regions;
    pthread_mutex_t regions_lock;
} osc_window_t;

/* The arguments of the call that makes a window. */
typedef struct osc_window_spec {
    int flavor;
    void **base; /* Read or written, as the flavor has it. */
    size_t size;
    size_t disp_unit;
    size_t hint_count;
    oriel_setting_t hints[OSC_SETTINGS_MAX];
} osc_window_spec_t;

/* These return an MPI error class. */

/* Collective. A rank that cannot have the window gives NULL, and so fails all ranks. */
int osc_window_create(oriel_group_t *group, const osc_window_spec_t *spec, osc_window_t *window);

/* Collective. After a failure the window lives on, and may be freed again. */
int osc_window_free(osc_window_t *window);

int osc_window_attach(osc_window_t *window, void *base, ptrdiff_t size);
int osc_window_detach(osc_window_t *window, const void *base);
int osc_window_shared_query(const osc_window_t *window, int rank, size_t *size_p,
                            size_t *disp_unit_p, void *base_p);

/* Frees all but Oriel's window, which has been freed or goes with the context. */
void osc_window_destroy(osc_window_t *window);

#endif
