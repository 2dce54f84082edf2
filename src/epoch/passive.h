/* Passive-target synchronisation. The arguments have been checked, and the epoch has not. */
#ifndef ORIEL_EPOCH_PASSIVE_H
#define ORIEL_EPOCH_PASSIVE_H

#include "epoch/lock_order.h"
#include "net/pace.h"

oriel_status_t oriel_epoch_lock(oriel_window_t *window, int rank, oriel_lock_mode_t mode,
                                unsigned asserts);
oriel_status_t oriel_epoch_unlock(oriel_window_t *window, int rank);
oriel_status_t oriel_epoch_lock_all(oriel_window_t *window, unsigned asserts);
oriel_status_t oriel_epoch_unlock_all(oriel_window_t *window);

/* The program has the address of that rank's memory, so a lock-all must not leave its lock. */
oriel_status_t oriel_epoch_expect_loads(oriel_window_t *window, int rank);

/* Takes or releases a target's lock if that needs no wait. Otherwise it changes nothing. */
typedef bool (*oriel_at_once_t)(const oriel_targets_t *targets, int rank, oriel_lock_mode_t mode);

/* For a short cut: takes a rank's only lock on the window by `lock`, or returns false. */
static ORIEL_INLINE bool oriel_epoch_try_lock(oriel_window_t *window, int rank,
                                              oriel_lock_mode_t mode, oriel_at_once_t lock)
{
    oriel_epoch_t *epoch = oriel_epoch_of(window);
    oriel_lock_order_catch_up("oriel_lock");
    if (ORIEL_UNLIKELY(!oriel_spin_try(&epoch->guard))) {
        return false;
    }
    bool taken = oriel_peek(&epoch->state) == ORIEL_EPOCH_NONE &&
                 !oriel_window_has_no_locks(window) && !oriel_epoch_has_claimed(epoch, rank) &&
                 lock(oriel_window_targets(window), rank, mode);
    if (ORIEL_LIKELY(taken)) {
        oriel_epoch_add_lock(epoch, rank);
        epoch->members[rank].mode = (uint8_t)mode;
        epoch->members[rank].taken = true;
        oriel_poke(&epoch->members[rank].rights, ORIEL_LOCKED);
    }
    oriel_spin_unlock(&epoch->guard);
    return taken;
}

/* Likewise releases a lock by `unlock`. */
static ORIEL_INLINE bool oriel_epoch_try_unlock(oriel_window_t *window, int rank,
                                                oriel_at_once_t unlock)
{
    oriel_epoch_t *epoch = oriel_epoch_of(window);
    oriel_member_t *member = &epoch->members[rank];
    if (ORIEL_UNLIKELY(!oriel_spin_try(&epoch->guard))) {
        return false;
    }
    bool released = oriel_peek(&epoch->state) == ORIEL_EPOCH_LOCK &&
                    atomic_load_explicit(&member->rights, memory_order_acquire) != 0 &&
                    member->taken && unlock(oriel_window_targets(window), rank, member->mode);
    if (ORIEL_LIKELY(released)) {
        oriel_epoch_remove_lock(epoch, rank);
        member->taken = false;
        oriel_poke(&member->claimed, false);
    }
    oriel_spin_unlock(&epoch->guard);
    return released;
}

/*
 * For an operation that oriel_epoch_allows() has not allowed. It opens a fence's epoch, or takes
 * the lock that a lock-all has left for later, or refuses the operation.
 */
oriel_status_t oriel_epoch_admit(oriel_window_t *window, int rank);

/* `level` is ORIEL_FLUSH_LOCAL or ORIEL_FLUSH_REMOTE. */
oriel_status_t oriel_epoch_flush(oriel_window_t *window, int rank, oriel_flush_level_t level);
oriel_status_t oriel_epoch_flush_all(oriel_window_t *window, oriel_flush_level_t level);
oriel_status_t oriel_epoch_request_flush(oriel_window_t *window, int rank,
                                         oriel_request_t **request_p);

/* All that a flush has to do if nothing is outstanding: it orders loads and stores. */
static ORIEL_INLINE oriel_status_t oriel_epoch_end_flush(const oriel_window_t *window,
                                                         oriel_flush_level_t level)
{
    oriel_net_t *net = oriel_window_net(window);
    if (level == ORIEL_FLUSH_REMOTE) {
        atomic_thread_fence(memory_order_seq_cst);
    } else {
        /* A get of a flag must precede the get of its data. This is no instruction on x86. */
        atomic_thread_fence(memory_order_acq_rel);
    }
    return oriel_pace_sync(net);
}

#endif
