/* Passive-target synchronisation: lock and lock-all. */
#include "sync/epoch.h"
#include "sync/flush.h"
#include "sync/give_way.h"
#include "sync/remote_lock.h"
#include "window/target.h"

#include <oriel/sync.h>

enum { LOCKED_RIGHTS = ORIEL_MAY_ACCESS | ORIEL_MAY_FLUSH };

static ORIEL_INLINE void note_held(oriel_window_t *window, oriel_target_t *target)
{
    atomic_thread_fence(memory_order_acquire);
    oriel_poke(&target->control->counters[oriel_holder_mark(window->rank)], 1);
    target->lock_stage = ORIEL_LOCK_HELD_IN_MEMORY;
}

static ORIEL_INLINE void release_in_memory(oriel_window_t *window, oriel_target_t *target)
{
    target->lock_stage = ORIEL_LOCK_UNTAKEN;
    atomic_thread_fence(memory_order_release);
    oriel_poke(&target->control->counters[oriel_holder_mark(window->rank)], 0);
    oriel_lock_word_release(&target->control->lock, target->lock_mode);
}

static inline oriel_lock_mode_t mode_of(oriel_lock_type_t type)
{
    return type == ORIEL_LOCK_SHARED ? ORIEL_LOCK_MODE_SHARED : ORIEL_LOCK_MODE_EXCLUSIVE;
}

static oriel_status_t take_in_memory(oriel_window_t *window, int rank)
{
    oriel_target_t *target = &window->targets[rank];
    oriel_lock_ticket_t ticket = 0;
    if (!oriel_lock_word_try(&target->control->lock, target->lock_mode, &ticket)) {
        oriel_wait_t wait = oriel_port_wait(&window->port, ORIEL_CAUSE_LOCK, rank);
        do {
            oriel_status_t status = oriel_wait_step(&wait);
            if (status != ORIEL_OK) {
                return status;
            }
        } while (!oriel_lock_word_try(&target->control->lock, target->lock_mode, &ticket));
    }
    note_held(window, target);
    return ORIEL_OK;
}

/* The target has been resolved. A lock must be held at once where loads and stores can follow. */
static oriel_status_t take(oriel_window_t *window, int rank, oriel_lock_mode_t mode)
{
    oriel_target_t *target = &window->targets[rank];
    target->lock_mode = (uint8_t)mode;
    if (target->control != NULL) {
        return take_in_memory(window, rank);
    }
    return oriel_remote_lock_want(window, rank, window->flavor == ORIEL_FLAVOR_SHARED);
}

/* A remote release travels behind the data, so it goes before the wait for that. */
static oriel_status_t begin_release(oriel_window_t *window, int rank)
{
    if (window->targets[rank].control != NULL) {
        return ORIEL_OK;
    }
    oriel_status_t status = oriel_complete_unordered(window, rank);
    oriel_keep_first(&status, oriel_remote_lock_release(window, rank));
    return status;
}

static void end_release(oriel_window_t *window, int rank)
{
    oriel_target_t *target = &window->targets[rank];
    if (target->control != NULL && target->lock_stage == ORIEL_LOCK_HELD_IN_MEMORY) {
        release_in_memory(window, target);
    } else {
        oriel_window_fence_memory(window);
    }
}

static oriel_status_t check_lock(const oriel_window_t *window, oriel_lock_type_t type, int rank,
                                 unsigned asserts)
{
    oriel_status_t status = oriel_window_check_sound(window, rank);
    if (status != ORIEL_OK) {
        return status;
    }
    if (type != ORIEL_LOCK_SHARED && type != ORIEL_LOCK_EXCLUSIVE) {
        return oriel_fail(ORIEL_ERR_ARGUMENT, "%d is not a type of lock", (int)type);
    }
    return oriel_asserts_check(window, asserts, ORIEL_MODE_NOCHECK);
}

static oriel_status_t lock(oriel_window_t *window, oriel_lock_type_t type, int rank,
                           unsigned asserts)
{
    oriel_status_t status = check_lock(window, type, rank, asserts);
    if (status == ORIEL_OK) {
        status = oriel_epoch_advance(window, ORIEL_DO_LOCK, rank);
    }
    if (status != ORIEL_OK) {
        return status;
    }
    status = oriel_target_resolve(window, rank);
    if (status == ORIEL_OK && (asserts & ORIEL_MODE_NOCHECK) == 0) {
        status = oriel_remote_lock_catch_up(window->set);
        if (status == ORIEL_OK) {
            status = take(window, rank, mode_of(type));
        }
    }
    if (status != ORIEL_OK) {
        oriel_epoch_drop_lock(window, rank);
        return status;
    }
    atomic_store_explicit(&window->targets[rank].rights, LOCKED_RIGHTS, memory_order_release);
    return ORIEL_OK;
}

static ORIEL_NOINLINE oriel_status_t lock_slowly(oriel_window_t *window, oriel_lock_type_t type,
                                                 int rank, unsigned asserts)
{
    oriel_call_begin("oriel_lock");
    return oriel_window_blame(window, "oriel_lock", lock(window, type, rank, asserts));
}

/* The target, if it is on the direct path and the caller now has the epoch's guard. */
static ORIEL_INLINE oriel_target_t *try_direct(oriel_window_t *window, int rank)
{
    if (ORIEL_UNLIKELY(
            window == NULL || !oriel_window_has_rank(window, rank) ||
            atomic_load_explicit(&window->targets[rank].direct_size, memory_order_acquire) == 0)) {
        return NULL;
    }
    return oriel_spin_try(&window->epoch.guard) ? &window->targets[rank] : NULL;
}

/* A rank's only lock on the window, which nobody contends, is taken with no further call. */
oriel_status_t oriel_lock(oriel_window_t *window, oriel_lock_type_t type, int target,
                          unsigned asserts)
{
    bool plain = asserts == 0 && (type == ORIEL_LOCK_SHARED || type == ORIEL_LOCK_EXCLUSIVE);
    oriel_target_t *direct = plain ? try_direct(window, target) : NULL;
    if (ORIEL_UNLIKELY(direct == NULL)) {
        return lock_slowly(window, type, target, asserts);
    }
    bool taken = window->epoch.state == ORIEL_EPOCH_NONE && !window->hints.no_locks &&
                 !atomic_load_explicit(&direct->lock_claimed, memory_order_acquire) &&
                 oriel_peek(&window->set->lazy_count) == 0 &&
                 oriel_lock_word_try_once(&direct->control->lock, mode_of(type));
    if (ORIEL_LIKELY(taken)) {
        oriel_epoch_add_lock(window, direct);
        direct->lock_mode = (uint8_t)mode_of(type);
        note_held(window, direct);
        oriel_poke(&direct->rights, LOCKED_RIGHTS);
    }
    oriel_spin_unlock(&window->epoch.guard);
    return ORIEL_LIKELY(taken) ? ORIEL_OK : lock_slowly(window, type, target, asserts);
}

static oriel_status_t unlock(oriel_window_t *window, int rank)
{
    oriel_status_t status = oriel_window_check(window, rank);
    if (status == ORIEL_OK) {
        status = oriel_epoch_advance(window, ORIEL_DO_UNLOCK, rank);
    }
    if (status != ORIEL_OK) {
        return status;
    }
    status = begin_release(window, rank);
    oriel_keep_first(&status, oriel_complete_target(window, rank, ORIEL_COMPLETE_THERE));
    end_release(window, rank);
    atomic_store_explicit(&window->targets[rank].lock_claimed, false, memory_order_release);
    oriel_keep_first(&status, oriel_window_give_way(window));
    return status;
}

static ORIEL_NOINLINE oriel_status_t unlock_slowly(oriel_window_t *window, int rank)
{
    oriel_call_begin("oriel_unlock");
    return oriel_window_blame(window, "oriel_unlock", unlock(window, rank));
}

oriel_status_t oriel_unlock(oriel_window_t *window, int target)
{
    oriel_target_t *direct = try_direct(window, target);
    if (ORIEL_UNLIKELY(direct == NULL)) {
        return unlock_slowly(window, target);
    }
    bool simple = atomic_load_explicit(&direct->rights, memory_order_acquire) == LOCKED_RIGHTS &&
                  direct->lock_stage == ORIEL_LOCK_HELD_IN_MEMORY &&
                  !oriel_window_is_dirty(window, target);
    if (ORIEL_LIKELY(simple)) {
        oriel_epoch_remove_lock(window, direct);
        release_in_memory(window, direct);
        oriel_poke(&direct->lock_claimed, false);
    }
    oriel_spin_unlock(&window->epoch.guard);
    return ORIEL_LIKELY(simple) ? oriel_window_give_way(window) : unlock_slowly(window, target);
}

static oriel_status_t release_all(oriel_window_t *window)
{
    const oriel_rank_list_t *locked = &window->epoch.targets;
    oriel_status_t status = ORIEL_OK;
    window->epoch.locks_on_access = false;
    for (int i = 0; i < locked->count; i++) {
        oriel_keep_first(&status, begin_release(window, locked->ranks[i]));
    }
    oriel_keep_first(&status, oriel_complete_window(window, ORIEL_COMPLETE_THERE));
    oriel_window_fence_memory(window);
    for (int i = 0; i < locked->count; i++) {
        end_release(window, locked->ranks[i]);
    }
    return status;
}

/* Takes the lock on `rank` now if its memory or its lock can be reached without a message. */
static oriel_status_t take_if_at_hand(oriel_window_t *window, int rank)
{
    bool shared = window->flavor == ORIEL_FLAVOR_SHARED;
    if (rank != window->rank && !shared && !window->group->peers[rank]->near) {
        return ORIEL_OK;
    }
    oriel_status_t status = oriel_target_resolve(window, rank);
    if (status != ORIEL_OK || (window->targets[rank].control == NULL && !shared)) {
        return status;
    }
    oriel_rank_list_t *locked = &window->epoch.targets;
    status =
        take(window, rank, locked->count == 0 ? ORIEL_LOCK_MODE_SHARED : ORIEL_LOCK_MODE_PASSING);
    if (status == ORIEL_OK) {
        locked->ranks[locked->count++] = rank;
    }
    return status;
}

static oriel_status_t take_all(oriel_window_t *window)
{
    oriel_status_t status = oriel_remote_lock_catch_up(window->set);
    for (int rank = 0; status == ORIEL_OK && rank < window->size; rank++) {
        status = take_if_at_hand(window, rank);
    }
    window->epoch.locks_on_access = true;
    return status;
}

static oriel_status_t lock_all(oriel_window_t *window, unsigned asserts)
{
    oriel_status_t status = oriel_asserts_check(window, asserts, ORIEL_MODE_NOCHECK);
    if (status == ORIEL_OK) {
        status = oriel_port_check(&window->port);
    }
    if (status == ORIEL_OK) {
        status = oriel_epoch_advance(window, ORIEL_DO_LOCK_ALL, 0);
    }
    if (status != ORIEL_OK) {
        return status;
    }
    window->epoch.targets.count = 0;
    status = (asserts & ORIEL_MODE_NOCHECK) == 0 ? take_all(window) : ORIEL_OK;
    if (status != ORIEL_OK) {
        release_all(window);
        oriel_epoch_set(window, ORIEL_EPOCH_NONE);
        return status;
    }
    atomic_store_explicit(&window->rights, LOCKED_RIGHTS, memory_order_release);
    return ORIEL_OK;
}

oriel_status_t oriel_lock_all(oriel_window_t *window, unsigned asserts)
{
    oriel_call_begin(__func__);
    return oriel_window_blame(window, __func__, lock_all(window, asserts));
}

oriel_status_t oriel_unlock_all(oriel_window_t *window)
{
    oriel_call_begin(__func__);
    oriel_status_t status = oriel_window_check(window, 0);
    if (status == ORIEL_OK) {
        status = oriel_epoch_advance(window, ORIEL_DO_UNLOCK_ALL, 0);
    }
    if (status == ORIEL_OK) {
        status = release_all(window);
        oriel_keep_first(&status, oriel_window_give_way(window));
    }
    return oriel_window_blame(window, __func__, status);
}
