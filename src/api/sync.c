/* The public calls that synchronise. */
#include "check/sync.h"
#include "api/access.h"
#include "epoch/active.h"
#include "epoch/departure.h"
#include "epoch/passive.h"
#include "path/direct/direct.h"

#include <oriel/request.h>
#include <oriel/sync.h>

/* Begins a call that may wait. It refuses a bad window, rank or assert. */
static ORIEL_INLINE oriel_status_t begin(const char *call, const oriel_window_t *window, int rank,
                                         unsigned asserts, unsigned allowed)
{
    oriel_call_begin(call);
    oriel_status_t status = oriel_window_admit(window, rank);
    if (oriel_is_admitted(status) && (asserts & ~allowed) != 0) {
        return oriel_fail(ORIEL_ERR_ARGUMENT, "the call does not take the asserts 0x%x",
                          asserts & ~allowed);
    }
    return status;
}

typedef oriel_status_t (*opener_t)(oriel_window_t *window, const int *ranks, int count,
                                   unsigned asserts);

static ORIEL_INLINE oriel_status_t open_on(opener_t open, oriel_window_t *window, const int *ranks,
                                           size_t count, unsigned asserts)
{
    oriel_status_t status = oriel_ranks_check(ranks, count, oriel_window_size(window));
    return status == ORIEL_OK ? open(window, ranks, (int)count, asserts) : status;
}

oriel_status_t oriel_fence(oriel_window_t *window, unsigned asserts)
{
    oriel_status_t status = begin(__func__, window, 0, asserts,
                                  ORIEL_MODE_NOSTORE | ORIEL_MODE_NOPUT | ORIEL_MODE_NOPRECEDE |
                                      ORIEL_MODE_NOSUCCEED | ORIEL_MODE_MAYBE_NOPRECEDE);
    return oriel_window_blame(window, __func__, ORIEL_MAKE(status, epoch, fence, window, asserts));
}

oriel_status_t oriel_post(oriel_window_t *window, const int *origins, size_t count,
                          unsigned asserts)
{
    oriel_status_t status = begin(__func__, window, 0, asserts,
                                  ORIEL_MODE_NOCHECK | ORIEL_MODE_NOSTORE | ORIEL_MODE_NOPUT);
    if (ORIEL_LIKELY(status == ORIEL_OK)) {
        status = open_on(oriel_epoch_post, window, origins, count, asserts);
    } else if (status == ORIEL_FOR_CHECKER) {
        status = open_on(oriel_checked_post, window, origins, count, asserts);
    }
    return oriel_window_blame(window, __func__, status);
}

oriel_status_t oriel_start(oriel_window_t *window, const int *targets, size_t count,
                           unsigned asserts)
{
    oriel_status_t status = begin(__func__, window, 0, asserts, ORIEL_MODE_NOCHECK);
    if (ORIEL_LIKELY(status == ORIEL_OK)) {
        status = open_on(oriel_epoch_start, window, targets, count, asserts);
    } else if (status == ORIEL_FOR_CHECKER) {
        status = open_on(oriel_checked_start, window, targets, count, asserts);
    }
    return oriel_window_blame(window, __func__, status);
}

oriel_status_t oriel_complete(oriel_window_t *window)
{
    oriel_status_t status = begin(__func__, window, 0, 0, 0);
    return oriel_window_blame(window, __func__, ORIEL_MAKE(status, epoch, complete, window));
}

oriel_status_t oriel_wait(oriel_window_t *window)
{
    oriel_status_t status = begin(__func__, window, 0, 0, 0);
    return oriel_window_blame(window, __func__, ORIEL_MAKE(status, epoch, wait, window));
}

oriel_status_t oriel_test(oriel_window_t *window, int *done_p)
{
    oriel_status_t status =
        done_p != NULL ? oriel_window_admit(window, 0) : oriel_fail_null("done_p");
    return oriel_window_blame(window, __func__, ORIEL_MAKE(status, epoch, test, window, done_p));
}

static ORIEL_INLINE bool is_lock_type(oriel_lock_type_t type)
{
    return type == ORIEL_LOCK_SHARED || type == ORIEL_LOCK_EXCLUSIVE;
}

static ORIEL_INLINE oriel_lock_mode_t mode_of(oriel_lock_type_t type)
{
    return type == ORIEL_LOCK_SHARED ? ORIEL_LOCK_MODE_SHARED : ORIEL_LOCK_MODE_EXCLUSIVE;
}

static ORIEL_INLINE bool has_short_cut(const oriel_window_t *window, int rank)
{
    return ORIEL_LIKELY(window != NULL && oriel_window_has_rank(window, rank)) &&
           oriel_direct_has_short_cut(oriel_window_target_as_is(window, rank));
}

static ORIEL_NOINLINE oriel_status_t lock_slowly(oriel_window_t *window, oriel_lock_type_t type,
                                                 int rank, unsigned asserts)
{
    oriel_status_t status = begin("oriel_lock", window, rank, asserts, ORIEL_MODE_NOCHECK);
    if (oriel_is_admitted(status) && !is_lock_type(type)) {
        status = oriel_fail(ORIEL_ERR_ARGUMENT, "%d is not a type of lock", (int)type);
    }
    return oriel_window_blame(
        window, "oriel_lock",
        ORIEL_MAKE(status, epoch, lock, window, rank, mode_of(type), asserts));
}

oriel_status_t oriel_lock(oriel_window_t *window, oriel_lock_type_t type, int target,
                          unsigned asserts)
{
    return asserts == 0 && is_lock_type(type) && has_short_cut(window, target) &&
                   oriel_epoch_try_lock(window, target, mode_of(type), oriel_direct_try_lock)
               ? ORIEL_OK
               : lock_slowly(window, type, target, asserts);
}

static ORIEL_NOINLINE oriel_status_t unlock_slowly(oriel_window_t *window, int rank)
{
    oriel_status_t status = begin("oriel_unlock", window, rank, 0, 0);
    return oriel_window_blame(window, "oriel_unlock",
                              ORIEL_MAKE(status, epoch, unlock, window, rank));
}

oriel_status_t oriel_unlock(oriel_window_t *window, int target)
{
    return has_short_cut(window, target) &&
                   oriel_epoch_try_unlock(window, target, oriel_direct_try_unlock)
               ? oriel_pace_sync(oriel_window_net(window))
               : unlock_slowly(window, target);
}

oriel_status_t oriel_lock_all(oriel_window_t *window, unsigned asserts)
{
    oriel_status_t status = begin(__func__, window, 0, asserts, ORIEL_MODE_NOCHECK);
    return oriel_window_blame(window, __func__,
                              ORIEL_MAKE(status, epoch, lock_all, window, asserts));
}

oriel_status_t oriel_unlock_all(oriel_window_t *window)
{
    oriel_status_t status = begin(__func__, window, 0, 0, 0);
    return oriel_window_blame(window, __func__, ORIEL_MAKE(status, epoch, unlock_all, window));
}

oriel_status_t oriel_end_epochs(oriel_window_t *window)
{
    oriel_status_t status = begin(__func__, window, 0, 0, 0);
    return oriel_window_blame(window, __func__, ORIEL_MAKE(status, epoch, end_all, window));
}

static ORIEL_NOINLINE oriel_status_t flush_slowly(oriel_window_t *window, int rank,
                                                  oriel_flush_level_t level, const char *call)
{
    oriel_status_t status = begin(call, window, rank, 0, 0);
    return oriel_window_blame(window, call, ORIEL_MAKE(status, epoch, flush, window, rank, level));
}

/* The short cut for a flush with nothing outstanding. It makes put and flush 7 ns instead of 15. */
static ORIEL_INLINE oriel_status_t flush(oriel_window_t *window, int rank,
                                         oriel_flush_level_t level, const char *call)
{
    return oriel_window_allows(window, rank, ORIEL_MAY_FLUSH) &&
                   ORIEL_LIKELY(oriel_targets_need_no_flush(oriel_window_targets(window), rank))
               ? oriel_epoch_end_flush(window, level)
               : flush_slowly(window, rank, level, call);
}

oriel_status_t oriel_flush(oriel_window_t *window, int target)
{
    return flush(window, target, ORIEL_FLUSH_REMOTE, __func__);
}

oriel_status_t oriel_flush_local(oriel_window_t *window, int target)
{
    return flush(window, target, ORIEL_FLUSH_LOCAL, __func__);
}

static oriel_status_t flush_all(oriel_window_t *window, oriel_flush_level_t level, const char *call)
{
    oriel_status_t status = begin(call, window, 0, 0, 0);
    return oriel_window_blame(window, call, ORIEL_MAKE(status, epoch, flush_all, window, level));
}

oriel_status_t oriel_flush_all(oriel_window_t *window)
{
    return flush_all(window, ORIEL_FLUSH_REMOTE, __func__);
}

oriel_status_t oriel_flush_local_all(oriel_window_t *window)
{
    return flush_all(window, ORIEL_FLUSH_LOCAL, __func__);
}

oriel_status_t oriel_rflush(oriel_window_t *window, int target, oriel_request_t **request_p)
{
    oriel_status_t status =
        request_p != NULL ? begin(__func__, window, target, 0, 0) : oriel_fail_null("request_p");
    return oriel_window_blame(window, __func__,
                              ORIEL_MAKE(status, epoch, request_flush, window, target, request_p));
}

/* A window that has been revoked has a wrapper, as one that is checked does. */
static ORIEL_NOINLINE oriel_status_t sync_wrapped(oriel_window_t *window)
{
    if (oriel_window_watch(window) != NULL) {
        oriel_call_begin("oriel_sync");
        oriel_checked_sync(window);
    }
    return oriel_window_blame(window, "oriel_sync", oriel_port_check(oriel_window_port(window)));
}

oriel_status_t oriel_sync(oriel_window_t *window)
{
    if (window == NULL) {
        return oriel_blame(__func__, oriel_fail_null("window"));
    }
    oriel_epoch_end_flush(window, ORIEL_FLUSH_REMOTE);
    return ORIEL_UNLIKELY(oriel_targets_are_wrapped(oriel_window_targets(window)))
               ? sync_wrapped(window)
               : ORIEL_OK;
}
