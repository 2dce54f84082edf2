#include "sync.h"

#include "module.h"
#include "mpi/sync.h"
#include "report.h"

static int win_fence(int modes, ompi_win_t *win)
{
    return osc_reported(win, osc_fence(osc_named_window_of(win)->oriel, modes));
}

static int win_post(ompi_group_t *group, int modes, ompi_win_t *win)
{
    return osc_reported(win, osc_post(osc_named_window_of(win), win->w_group, group, modes));
}

static int win_start(ompi_group_t *group, int modes, ompi_win_t *win)
{
    return osc_reported(win, osc_start(osc_named_window_of(win), win->w_group, group, modes));
}

static int win_complete(ompi_win_t *win)
{
    return osc_reported(win, osc_result(oriel_complete(osc_window_of(win))));
}

static int win_wait(ompi_win_t *win)
{
    return osc_reported(win, osc_result(oriel_wait(osc_window_of(win))));
}

static int win_test(ompi_win_t *win, int *done_p)
{
    return osc_reported(win, osc_result(oriel_test(osc_window_of(win), done_p)));
}

static int win_lock(int lock_type, int target, int modes, ompi_win_t *win)
{
    return osc_reported(win, osc_lock(osc_named_window_of(win)->oriel, lock_type, target, modes));
}

static int win_unlock(int target, ompi_win_t *win)
{
    return osc_reported(win, osc_unlock(osc_window_of(win), target));
}

static int win_lock_all(int modes, ompi_win_t *win)
{
    return osc_reported(
        win, osc_result(oriel_lock_all(osc_named_window_of(win)->oriel, osc_asserts_of(modes))));
}

static int win_unlock_all(ompi_win_t *win)
{
    return osc_reported(win, osc_result(oriel_unlock_all(osc_window_of(win))));
}

static int win_sync(ompi_win_t *win)
{
    return osc_reported(win, osc_result(oriel_sync(osc_window_of(win))));
}

static int win_flush(int target, ompi_win_t *win)
{
    return osc_reported(win, osc_flush(osc_window_of(win), target));
}

static int win_flush_all(ompi_win_t *win)
{
    return osc_reported(win, osc_result(oriel_flush_all(osc_window_of(win))));
}

static int win_flush_local(int target, ompi_win_t *win)
{
    return osc_reported(win, osc_flush_local(osc_window_of(win), target));
}

static int win_flush_local_all(ompi_win_t *win)
{
    return osc_reported(win, osc_result(oriel_flush_local_all(osc_window_of(win))));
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
