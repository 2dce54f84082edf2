/* The synchronisation calls whose arguments differ from Oriel's. Each returns an MPI error class.
 */
#ifndef ORIEL_MPI_SYNC_H
#define ORIEL_MPI_SYNC_H

#include "mpi/error.h"
#include "mpi/window.h"

static inline unsigned osc_asserts_of(int modes)
{
    return (modes & MPI_MODE_NOCHECK ? ORIEL_MODE_NOCHECK : 0U) |
           (modes & MPI_MODE_NOSTORE ? ORIEL_MODE_NOSTORE : 0U) |
           (modes & MPI_MODE_NOPUT ? ORIEL_MODE_NOPUT : 0U);
}

/* MPI_MODE_NOPRECEDE is not relied on, since programs give it falsely or on some ranks only. Where
 * it is true, a fence finds nothing to complete. */
static inline int osc_fence(oriel_window_t *window, int modes)
{
    unsigned asserts = (modes & MPI_MODE_NOSTORE ? ORIEL_MODE_NOSTORE : 0U) |
                       (modes & MPI_MODE_NOPUT ? ORIEL_MODE_NOPUT : 0U) |
                       (modes & MPI_MODE_NOPRECEDE ? ORIEL_MODE_MAYBE_NOPRECEDE : 0U) |
                       (modes & MPI_MODE_NOSUCCEED ? ORIEL_MODE_NOSUCCEED : 0U);
    return osc_result(oriel_fence(window, asserts));
}

static inline int osc_post(osc_window_t *window, MPI_Group members, MPI_Group group, int modes)
{
    const osc_rank_list_t *list = NULL;
    int result = osc_ranks_find(&window->origins, members, group, &list);
    if (result != MPI_SUCCESS) {
        return result;
    }
    return osc_result(oriel_post(window->oriel, list->ranks, list->count, osc_asserts_of(modes)));
}

static inline int osc_start(osc_window_t *window, MPI_Group members, MPI_Group group, int modes)
{
    const osc_rank_list_t *list = NULL;
    int result = osc_ranks_find(&window->targets, members, group, &list);
    if (result != MPI_SUCCESS) {
        return result;
    }
    return osc_result(oriel_start(window->oriel, list->ranks, list->count, osc_asserts_of(modes)));
}

static inline int osc_lock(oriel_window_t *window, int lock_type, int target, int modes)
{
    if (OSC_UNLIKELY(target == MPI_PROC_NULL)) {
        return MPI_SUCCESS;
    }
    oriel_lock_type_t type =
        lock_type == MPI_LOCK_SHARED ? ORIEL_LOCK_SHARED : ORIEL_LOCK_EXCLUSIVE;
    return osc_result(oriel_lock(window, type, target, osc_asserts_of(modes)));
}

static inline int osc_unlock(oriel_window_t *window, int target)
{
    return OSC_UNLIKELY(target == MPI_PROC_NULL) ? MPI_SUCCESS
                                                 : osc_result(oriel_unlock(window, target));
}

/* A rank that locks only others has nothing outstanding on the target, so the flush is done. The
 * second call tells that from there being no lock at all. */
static inline int osc_flush_result(oriel_window_t *window, oriel_status_t status)
{
    return osc_result(OSC_UNLIKELY(status == ORIEL_ERR_SYNC) ? oriel_flush_local_all(window)
                                                             : status);
}

static inline int osc_flush(oriel_window_t *window, int target)
{
    return OSC_UNLIKELY(target == MPI_PROC_NULL)
               ? MPI_SUCCESS
               : osc_flush_result(window, oriel_flush(window, target));
}

static inline int osc_flush_local(oriel_window_t *window, int target)
{
    return OSC_UNLIKELY(target == MPI_PROC_NULL)
               ? MPI_SUCCESS
               : osc_flush_result(window, oriel_flush_local(window, target));
}

#endif
