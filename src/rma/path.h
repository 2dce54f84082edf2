/* The one place where an access is given its path. Inline, as callers know most answers. */
#ifndef ORIEL_RMA_PATH_H
#define ORIEL_RMA_PATH_H

#include "rma/access.h"
#include "window/target.h"

/* Up to this size, a target that polls applies a message sooner than the kernel would copy. */
#define ORIEL_COPY_AS_MESSAGE_MAX (8 * ORIEL_KIB)

/* Of a window with shared pages, all but the ends may be mapped. */
static ORIEL_INLINE bool oriel_access_is_mapped(const oriel_target_t *target,
                                                const oriel_access_t *access)
{
    const oriel_range_t range = oriel_access_range(access);
    return target->path == ORIEL_PATH_DIRECT ||
           (range.low >= target->direct_start &&
            range.high <= target->direct_start + target->mapped_size && target->mapped_size > 0);
}

/* A message is cheaper than a system call, but only while the target is there to read it. */
static ORIEL_INLINE bool oriel_access_prefers_cross_memory(const oriel_window_t *window,
                                                           const oriel_access_t *access)
{
    bool atomic = oriel_access_is_atomic(access);
    if (!oriel_access_is_contiguous(access) ||
        (atomic && oriel_window_is_dirty(window, access->rank))) {
        return false; /* an accumulate must not overtake those that went as messages */
    }
    const oriel_peer_t *peer = window->group->peers[access->rank];
    return window->hints.path == ORIEL_FORCE_CROSS_MEMORY || !oriel_peek(&peer->attentive) ||
           oriel_peek(&peer->presence->away) ||
           (!atomic && access->end > ORIEL_COPY_AS_MESSAGE_MAX);
}

static ORIEL_INLINE oriel_path_t oriel_path_choose(const oriel_window_t *window,
                                                   const oriel_access_t *access)
{
    const oriel_target_t *target = &window->targets[access->rank];
    bool atomic = oriel_access_is_atomic(access);
    if (atomic && window->nic_atomics) {
        return ORIEL_PATH_RDMA;
    }
    if (oriel_access_is_mapped(target, access)) {
        return ORIEL_PATH_DIRECT;
    }
    if (oriel_target_path(window, access->rank) == ORIEL_PATH_CROSS_MEMORY &&
        oriel_access_prefers_cross_memory(window, access)) {
        return ORIEL_PATH_CROSS_MEMORY;
    }
    /* A notification would have to wait for RDMA to be flushed. */
    if (target->path == ORIEL_PATH_RDMA && !atomic && oriel_access_is_contiguous(access) &&
        !(access->notified && access->end <= ORIEL_COPY_AS_MESSAGE_MAX)) {
        return ORIEL_PATH_RDMA;
    }
    return ORIEL_PATH_MESSAGE;
}

#endif
