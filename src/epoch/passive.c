#include "epoch/passive.h"

#include "path/flush.h"

#include <oriel/sync.h>

/* A lock must be held when its call returns if loads and stores can follow. */
static ORIEL_INLINE oriel_status_t take(oriel_window_t *window, int rank, oriel_lock_mode_t mode)
{
    oriel_member_t *member = &oriel_epoch_of(window)->members[rank];
    oriel_target_t *target = oriel_window_target(window, rank);
    oriel_status_t status = oriel_target_lock(target, mode);
    if (status == ORIEL_OK && oriel_target_is_busy(target) &&
        (oriel_window_may_load(window, rank) || !oriel_lock_order_remember(member, target))) {
        status = oriel_target_flush(target, ORIEL_FLUSH_GRANT);
    }
    member->mode = (uint8_t)mode;
    member->taken = status == ORIEL_OK;
    return status;
}

static ORIEL_INLINE oriel_status_t release(oriel_member_t *member, oriel_target_t *target)
{
    member->taken = false;
    if (member->order_slot != 0) {
        oriel_lock_order_forget(member, target);
    }
    return oriel_target_unlock(target, member->mode);
}

oriel_status_t oriel_epoch_lock(oriel_window_t *window, int rank, oriel_lock_mode_t mode,
                                unsigned asserts)
{
    oriel_status_t status = oriel_port_check(oriel_window_port(window));
    if (status == ORIEL_OK) {
        status = oriel_epoch_advance(window, ORIEL_DO_LOCK, rank);
    }
    if (status != ORIEL_OK) {
        return status;
    }
    status = oriel_target_open(oriel_window_target(window, rank));
    if (status == ORIEL_OK && (asserts & ORIEL_MODE_NOCHECK) == 0) {
        oriel_lock_order_catch_up("oriel_lock");
        status = take(window, rank, mode);
    }
    if (status != ORIEL_OK) {
        oriel_epoch_drop_lock(window, rank);
        return status;
    }
    atomic_store_explicit(&oriel_epoch_of(window)->members[rank].rights, ORIEL_LOCKED,
                          memory_order_release);
    return ORIEL_OK;
}

/* The unlock goes before the wait for the data, since it may travel behind that data. */
oriel_status_t oriel_epoch_unlock(oriel_window_t *window, int rank)
{
    oriel_status_t status = oriel_epoch_advance(window, ORIEL_DO_UNLOCK, rank);
    if (status != ORIEL_OK) {
        return status;
    }
    oriel_member_t *member = &oriel_epoch_of(window)->members[rank];
    oriel_target_t *target = oriel_window_target(window, rank);
    bool taken = member->taken;
    if (taken) {
        status = oriel_target_flush(target, ORIEL_FLUSH_BEFORE_UNLOCK);
        oriel_keep_first(&status, release(member, target));
    }
    if (!taken || oriel_target_is_busy(target)) {
        oriel_keep_first(&status, oriel_target_flush(target, ORIEL_FLUSH_REMOTE));
        atomic_thread_fence(memory_order_seq_cst);
    }
    atomic_store_explicit(&member->claimed, false, memory_order_release);
    oriel_pace_sync(oriel_window_net(window));
    return status;
}

static void add_to_lock_all(oriel_window_t *window, int rank, oriel_lock_mode_t mode)
{
    oriel_epoch_t *epoch = oriel_epoch_of(window);
    oriel_member_t *member = &epoch->members[rank];
    member->mode = (uint8_t)mode;
    oriel_epoch_targets(window)[epoch->target_count++] = rank;
    atomic_store_explicit(&member->rights, ORIEL_LOCKED, memory_order_release);
}

static oriel_status_t release_all(oriel_window_t *window)
{
    oriel_epoch_t *epoch = oriel_epoch_of(window);
    oriel_targets_t *targets = oriel_window_targets(window);
    oriel_poke(&epoch->locks_on_access, false);
    oriel_status_t status = oriel_targets_flush(targets, ORIEL_FLUSH_BEFORE_UNLOCK);
    for (int i = 0; i < epoch->target_count; i++) {
        int rank = oriel_epoch_targets(window)[i];
        oriel_member_t *member = &epoch->members[rank];
        oriel_poke(&member->rights, 0);
        oriel_poke(&member->claimed, false);
        oriel_keep_first(&status, release(member, oriel_target_at(targets, rank)));
    }
    oriel_keep_first(&status, oriel_targets_flush(targets, ORIEL_FLUSH_REMOTE));
    atomic_thread_fence(memory_order_seq_cst);
    return status;
}

/* The lock of a target that loads and stores reach must be held before they can follow. */
static oriel_status_t take_for_lock_all(oriel_window_t *window, int rank, oriel_lock_mode_t mode)
{
    oriel_target_t *target = oriel_window_target(window, rank);
    oriel_status_t status = oriel_target_open(target);
    if (status == ORIEL_OK) {
        status = oriel_target_lock(target, mode);
    }
    if (status == ORIEL_OK && oriel_target_is_busy(target) && oriel_window_may_load(window, rank)) {
        status = oriel_target_flush(target, ORIEL_FLUSH_GRANT);
    }
    /* Several threads may get here at once. They all ask, and the first notes the lock. */
    if (status == ORIEL_OK &&
        !atomic_exchange(&oriel_epoch_of(window)->members[rank].claimed, true)) {
        add_to_lock_all(window, rank, mode);
    }
    return status;
}

/*
 * Takes the locks on this node, in order. Once it holds one, it passes the writers that wait for
 * the others, since two lock-alls could otherwise deadlock.
 */
static oriel_status_t take_nearby(oriel_window_t *window, const oriel_team_t *near)
{
    bool shared = oriel_window_flavor(window) == ORIEL_FLAVOR_SHARED;
    int count = shared ? oriel_window_size(window) : near->count;
    oriel_status_t status = ORIEL_OK;
    for (int i = 0; status == ORIEL_OK && i < count; i++) {
        status = take_for_lock_all(window, shared ? i : near->ranks[i],
                                   i == 0 ? ORIEL_LOCK_MODE_SHARED : ORIEL_LOCK_MODE_PASSING);
    }
    atomic_store_explicit(&oriel_epoch_of(window)->locks_on_access, true, memory_order_release);
    return status;
}

/* Where each lock is a trip through the NIC, it takes only those that the program can load from. */
static oriel_status_t take_loadable(oriel_window_t *window, const oriel_team_t *near)
{
    oriel_epoch_t *epoch = oriel_epoch_of(window);
    oriel_status_t status =
        take_for_lock_all(window, oriel_window_rank(window), ORIEL_LOCK_MODE_SHARED);
    epoch->locks_on_access = true; /* before the marks are read; see oriel_epoch_expect_loads() */
    for (int i = 0; status == ORIEL_OK && i < near->count; i++) {
        if (epoch->members[near->ranks[i]].loaded && i != near->own) {
            status = take_for_lock_all(window, near->ranks[i], ORIEL_LOCK_MODE_PASSING);
        }
    }
    return status;
}

oriel_status_t oriel_epoch_expect_loads(oriel_window_t *window, int rank)
{
    oriel_epoch_t *epoch = oriel_epoch_of(window);
    epoch->members[rank].loaded = true;
    return epoch->locks_on_access && !oriel_epoch_allows(window, rank, ORIEL_MAY_ACCESS)
               ? take_for_lock_all(window, rank, ORIEL_LOCK_MODE_PASSING)
               : ORIEL_OK;
}

oriel_status_t oriel_epoch_lock_all(oriel_window_t *window, unsigned asserts)
{
    oriel_status_t status = oriel_port_check(oriel_window_port(window));
    if (status == ORIEL_OK) {
        status = oriel_epoch_advance(window, ORIEL_DO_LOCK_ALL, 0);
    }
    if (status != ORIEL_OK) {
        return status;
    }
    oriel_epoch_t *epoch = oriel_epoch_of(window);
    oriel_poke(&epoch->target_count, 0);
    if ((asserts & ORIEL_MODE_NOCHECK) != 0) {
        atomic_store_explicit(&epoch->rights, ORIEL_LOCKED, memory_order_release);
        return ORIEL_OK;
    }
    const oriel_nodes_t *nodes = oriel_group_nodes(oriel_window_group(window));
    bool costly = oriel_targets_lock_by_nic(oriel_window_targets(window)) &&
                  nodes->leaders.count > 1 && oriel_window_flavor(window) != ORIEL_FLAVOR_SHARED;
    oriel_lock_order_catch_up("oriel_lock_all");
    status = costly ? take_loadable(window, &nodes->near) : take_nearby(window, &nodes->near);
    if (status != ORIEL_OK) {
        release_all(window);
        oriel_epoch_set(window, ORIEL_EPOCH_NONE);
    }
    return status;
}

oriel_status_t oriel_epoch_unlock_all(oriel_window_t *window)
{
    oriel_status_t status = oriel_epoch_advance(window, ORIEL_DO_UNLOCK_ALL, 0);
    if (status == ORIEL_OK) {
        status = release_all(window);
        oriel_pace_sync(oriel_window_net(window));
    }
    return status;
}

oriel_status_t oriel_epoch_admit(oriel_window_t *window, int rank)
{
    return atomic_load_explicit(&oriel_epoch_of(window)->locks_on_access, memory_order_acquire)
               ? take_for_lock_all(window, rank, ORIEL_LOCK_MODE_PASSING)
               : oriel_epoch_advance(window, ORIEL_DO_ACCESS, rank);
}

/* After a remote flush the lock is held, even if no operation has asked for it. */
static oriel_status_t prepare_flush(oriel_window_t *window, int rank, oriel_flush_level_t level)
{
    if (ORIEL_LIKELY(oriel_epoch_allows(window, rank, ORIEL_MAY_FLUSH))) {
        return ORIEL_OK;
    }
    oriel_status_t status = oriel_epoch_check_passive(window, rank);
    return status == ORIEL_OK && level == ORIEL_FLUSH_REMOTE ? oriel_epoch_admit(window, rank)
                                                             : status;
}

oriel_status_t oriel_epoch_flush(oriel_window_t *window, int rank, oriel_flush_level_t level)
{
    oriel_status_t status = prepare_flush(window, rank, level);
    if (status == ORIEL_OK) {
        status = oriel_target_flush(oriel_window_target(window, rank), level);
    }
    return status == ORIEL_OK ? oriel_epoch_end_flush(window, level) : status;
}

oriel_status_t oriel_epoch_flush_all(oriel_window_t *window, oriel_flush_level_t level)
{
    oriel_status_t status = oriel_epoch_check_passive(window, -1);
    if (status == ORIEL_OK) {
        status = oriel_targets_flush(oriel_window_targets(window), level);
    }
    return status == ORIEL_OK ? oriel_epoch_end_flush(window, level) : status;
}

oriel_status_t oriel_epoch_request_flush(oriel_window_t *window, int rank,
                                         oriel_request_t **request_p)
{
    oriel_target_t *target = oriel_window_target(window, rank);
    if (oriel_port_is_revoked(oriel_window_port(window))) {
        /* There will be no request to say that the buffers are free. */
        return oriel_target_flush(target, ORIEL_FLUSH_LOCAL);
    }
    oriel_status_t status = prepare_flush(window, rank, ORIEL_FLUSH_REMOTE);
    if (status == ORIEL_OK) {
        status = oriel_target_request_flush(target, request_p);
    }
    if (status == ORIEL_OK && *request_p == NULL) {
        return oriel_epoch_end_flush(window, ORIEL_FLUSH_REMOTE);
    }
    atomic_thread_fence(memory_order_seq_cst);
    return status;
}
