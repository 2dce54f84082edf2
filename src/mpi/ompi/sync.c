#include "sync.h"

#include "module.h"

/* MPI_MODE_NOPRECEDE is left out, since programs give it falsely or on some ranks only. Where it is
 * true, a fence finds nothing to complete. */
static unsigned asserts_of(int modes)
{
    return (modes & MPI_MODE_NOCHECK ? ORIEL_MODE_NOCHECK : 0U) |
           (modes & MPI_MODE_NOSTORE ? ORIEL_MODE_NOSTORE : 0U) |
           (modes & MPI_MODE_NOPUT ? ORIEL_MODE_NOPUT : 0U) |
           (modes & MPI_MODE_NOSUCCEED ? ORIEL_MODE_NOSUCCEED : 0U);
}

static int win_fence(int modes, ompi_win_t *win)
{
    return osc_result(win, oriel_fence(osc_named_window_of(win), asserts_of(modes)));
}

static int win_post(ompi_group_t *group, int modes, ompi_win_t *win)
{
    osc_module_t *module = osc_module_of(win);
    const osc_rank_list_t *list = NULL;
    int result = osc_ranks_find(&module->origins, win, group, &list);
    if (result != MPI_SUCCESS) {
        return result;
    }
    return osc_result(
        win, oriel_post(osc_named_window_of(win), list->ranks, list->count, asserts_of(modes)));
}

static int win_start(ompi_group_t *group, int modes, ompi_win_t *win)
{
    osc_module_t *module = osc_module_of(win);
    const osc_rank_list_t *list = NULL;
    int result = osc_ranks_find(&module->targets, win, group, &list);
    if (result != MPI_SUCCESS) {
        return result;
    }
    return osc_result(
        win, oriel_start(osc_named_window_of(win), list->ranks, list->count, asserts_of(modes)));
}

static int win_complete(ompi_win_t *win)
{
    return osc_result(win, oriel_complete(osc_window_of(win)));
}

static int win_wait(ompi_win_t *win)
{
    return osc_result(win, oriel_wait(osc_window_of(win)));
}

static int win_test(ompi_win_t *win, int *done_p)
{
    return osc_result(win, oriel_test(osc_window_of(win), done_p));
}

static int win_lock(int lock_type, int target, int modes, ompi_win_t *win)
{
    if (OPAL_UNLIKELY(target == MPI_PROC_NULL)) {
        return MPI_SUCCESS;
    }
    oriel_lock_type_t type =
        lock_type == MPI_LOCK_SHARED ? ORIEL_LOCK_SHARED : ORIEL_LOCK_EXCLUSIVE;
    return osc_result(win, oriel_lock(osc_named_window_of(win), type, target, asserts_of(modes)));
}

static int win_unlock(int target, ompi_win_t *win)
{
    if (OPAL_UNLIKELY(target == MPI_PROC_NULL)) {
        return MPI_SUCCESS;
    }
    return osc_result(win, oriel_unlock(osc_window_of(win), target));
}

static int win_lock_all(int modes, ompi_win_t *win)
{
    return osc_result(win, oriel_lock_all(osc_named_window_of(win), asserts_of(modes)));
}

static int win_unlock_all(ompi_win_t *win)
{
    return osc_result(win, oriel_unlock_all(osc_window_of(win)));
}

static int win_sync(ompi_win_t *win)
{
    return osc_result(win, oriel_sync(osc_window_of(win)));
}

/* A rank that locks only others has nothing outstanding on the target, so the flush is done. The
 * second call tells that from there being no lock at all. */
static inline int flush_result(ompi_win_t *win, oriel_status_t status)
{
    return osc_result(win, OPAL_UNLIKELY(status == ORIEL_ERR_SYNC)
                               ? oriel_flush_local_all(osc_window_of(win))
                               : status);
}

static int win_flush(int target, ompi_win_t *win)
{
    if (OPAL_UNLIKELY(target == MPI_PROC_NULL)) {
        return MPI_SUCCESS;
    }
    return flush_result(win, oriel_flush(osc_window_of(win), target));
}

static int win_flush_all(ompi_win_t *win)
{
    return osc_result(win, oriel_flush_all(osc_window_of(win)));
}

static int win_flush_local(int target, ompi_win_t *win)
{
    if (OPAL_UNLIKELY(target == MPI_PROC_NULL)) {
        return MPI_SUCCESS;
    }
    return flush_result(win, oriel_flush_local(osc_window_of(win), target));
}

static int win_flush_local_all(ompi_win_t *win)
{
    return osc_result(win, oriel_flush_local_all(osc_window_of(win)));
}

void osc_sync_install(ompi_osc_base_module_t *module)
{
    module->osc_fence = win_fence;
    module->osc_post = win_post;
    module->osc_start = win_start;
    module->osc_complete = win_complete;
    module->osc_wait = win_wait;
    module->osc_test = win_test;
    module->osc_lock = win_lock;
    module->osc_unlock = win_unlock;
    module->osc_lock_all = win_lock_all;
    module->osc_unlock_all = win_unlock_all;
    module->osc_sync = win_sync;
    module->osc_flush = win_flush;
    module->osc_flush_all = win_flush_all;
    module->osc_flush_local = win_flush_local;
    module->osc_flush_local_all = win_flush_local_all;
}
