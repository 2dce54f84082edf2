/* Finding out, on first use, how a rank of a window is reached. */
#ifndef ORIEL_WINDOW_TARGET_H
#define ORIEL_WINDOW_TARGET_H

#include "window/window.h"

oriel_status_t oriel_target_resolve_now(oriel_window_t *window, int rank);

/* Must not have the worker's lock. */
static inline oriel_status_t oriel_target_resolve(oriel_window_t *window, int rank)
{
    if (ORIEL_LIKELY(atomic_load_explicit(&window->targets[rank].resolved, memory_order_acquire))) {
        return ORIEL_OK;
    }
    return oriel_target_resolve_now(window, rank);
}

/* The path of contiguous puts and gets to what is not mapped of a resolved target. */
static inline oriel_path_t oriel_target_path(const oriel_window_t *window, int rank)
{
    oriel_path_t path = window->targets[rank].path;
    return path == ORIEL_PATH_CROSS_MEMORY && !oriel_peek(&window->group->peers[rank]->cross_memory)
               ? ORIEL_PATH_MESSAGE
               : path;
}

/* Whether only the target can refuse an access, since its regions cannot be seen from here. */
static inline bool oriel_target_checks_range(const oriel_window_t *window, int rank)
{
    return window->flavor == ORIEL_FLAVOR_DYNAMIC && window->targets[rank].regions == NULL;
}

/* Puts this rank's own memory, at window->base, on the direct path. Needs the worker's lock. */
void oriel_target_resolve_self(oriel_window_t *window);

/* For the port of a window that is poisoned: every call now takes the way that checks for it. */
void oriel_targets_close_fast_paths(oriel_port_t *port);

/* These two need the worker's lock. */
oriel_status_t oriel_target_link(oriel_window_t *window, int rank, oriel_link_t **link_p);

/* The target's key, unpacked on first use. Its link is open. */
oriel_status_t oriel_target_key(oriel_window_t *window, int rank, bool for_atomics,
                                ucp_rkey_h *key_p);

#endif
