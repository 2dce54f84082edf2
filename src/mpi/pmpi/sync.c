/* The synchronisation calls. */
#include "mpi/sync.h"

#include "raise.h"
#include "shadow.h"

enum {
    FENCE_MODES = MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED,
    POST_MODES = MPI_MODE_NOCHECK | MPI_MODE_NOSTORE | MPI_MODE_NOPUT,
};

/* No call of MPI's keeps a group's handle in use. So any MPI_Group_free outdates all lists. */
static atomic_ulong groups_freed;

void door_hold_group(MPI_Group group)
{
    (void)group;
}

void door_release_group(MPI_Group group)
{
    (void)group;
}

SERVE(Group_free, MPI_Group *group_p)
{
    groups_freed++;
    return HOST(Group_free)(group_p);
}

static void drop_outdated(osc_rank_cache_t *cache, unsigned long *checked_at)
{
    unsigned long now = groups_freed;
    if (*checked_at != now) {
        *checked_at = now;
        osc_ranks_clear(cache);
    }
}

/* Returns the window, or else NULL and what the call is to return. */
static inline layer_window_t *enter(const char *call, MPI_Win win, int modes, int legal_modes,
                                    int *result_p)
{
    layer_window_t *window = layer_enter(call, win);
    if (OSC_UNLIKELY(window == NULL)) {
        *result_p = layer_refuse_window();
    } else if (OSC_UNLIKELY((modes & ~legal_modes) != 0)) {
        *result_p = layer_raise_on_window(
            win, osc_fail(MPI_ERR_ASSERT, "the assertion %d is not one for this call", modes));
        return NULL;
    }
    return window;
}

SERVE(Win_fence, int modes, MPI_Win win)
{
    int result = MPI_SUCCESS;
    layer_window_t *window = enter(THIS_CALL, win, modes, FENCE_MODES, &result);
    if (window == NULL) {
        return result;
    }
    return layer_raised(win, osc_fence(window->window.oriel, modes));
}

SERVE(Win_post, MPI_Group group, int modes, MPI_Win win)
{
    int result = MPI_SUCCESS;
    layer_window_t *window = enter(THIS_CALL, win, modes, POST_MODES, &result);
    if (window == NULL) {
        return result;
    }
    drop_outdated(&window->window.origins, &window->origins_checked_at);
    return layer_raised(win, osc_post(&window->window, window->members, group, modes));
}

SERVE(Win_start, MPI_Group group, int modes, MPI_Win win)
{
    int result = MPI_SUCCESS;
    layer_window_t *window = enter(THIS_CALL, win, modes, MPI_MODE_NOCHECK, &result);
    if (window == NULL) {
        return result;
    }
    drop_outdated(&window->window.targets, &window->targets_checked_at);
    return layer_raised(win, osc_start(&window->window, window->members, group, modes));
}

SERVE(Win_lock, int lock_type, int target, int modes, MPI_Win win)
{
    int result = MPI_SUCCESS;
    layer_window_t *window = enter(THIS_CALL, win, modes, MPI_MODE_NOCHECK, &result);
    if (window == NULL) {
        return result;
    }
    result = lock_type == MPI_LOCK_SHARED || lock_type == MPI_LOCK_EXCLUSIVE
                 ? osc_lock(window->window.oriel, lock_type, target, modes)
                 : osc_fail(MPI_ERR_LOCKTYPE, "%d is not a type of lock", lock_type);
    return layer_raised(win, result);
}

SERVE(Win_lock_all, int modes, MPI_Win win)
{
    int result = MPI_SUCCESS;
    layer_window_t *window = enter(THIS_CALL, win, modes, MPI_MODE_NOCHECK, &result);
    if (window == NULL) {
        return result;
    }
    return layer_raised(win,
                        osc_result(oriel_lock_all(window->window.oriel, osc_asserts_of(modes))));
}

SERVE(Win_test, MPI_Win win, int *done_p)
{
    layer_window_t *window = layer_enter(THIS_CALL, win);
    return window == NULL ? layer_refuse_window()
                          : layer_raised(win, osc_result(oriel_test(window->window.oriel, done_p)));
}

static inline int on_window(const char *call, MPI_Win win,
                            oriel_status_t (*function)(oriel_window_t *window))
{
    layer_window_t *window = layer_enter(call, win);
    return window == NULL ? layer_refuse_window()
                          : layer_raised(win, osc_result(function(window->window.oriel)));
}

static inline int on_target(const char *call, MPI_Win win, int target,
                            int (*function)(oriel_window_t *window, int target))
{
    layer_window_t *window = layer_enter(call, win);
    return window == NULL ? layer_refuse_window()
                          : layer_raised(win, function(window->window.oriel, target));
}

SERVE(Win_complete, MPI_Win win)
{
    return on_window(THIS_CALL, win, oriel_complete);
}

SERVE(Win_wait, MPI_Win win)
{
    return on_window(THIS_CALL, win, oriel_wait);
}

SERVE(Win_unlock_all, MPI_Win win)
{
    return on_window(THIS_CALL, win, oriel_unlock_all);
}

SERVE(Win_flush_all, MPI_Win win)
{
    return on_window(THIS_CALL, win, oriel_flush_all);
}

SERVE(Win_flush_local_all, MPI_Win win)
{
    return on_window(THIS_CALL, win, oriel_flush_local_all);
}

SERVE(Win_sync, MPI_Win win)
{
    return on_window(THIS_CALL, win, oriel_sync);
}

SERVE(Win_unlock, int target, MPI_Win win)
{
    return on_target(THIS_CALL, win, target, osc_unlock);
}

SERVE(Win_flush, int target, MPI_Win win)
{
    return on_target(THIS_CALL, win, target, osc_flush);
}

SERVE(Win_flush_local, int target, MPI_Win win)
{
    return on_target(THIS_CALL, win, target, osc_flush_local);
}
