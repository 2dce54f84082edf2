/**
 * @defgroup oriel-sync Epochs and completion
 *
 * Fence, post/start/complete/wait, locks and flushes.
 *
 * A call that the window's present epoch does not allow returns ORIEL_ERR_SYNC and changes nothing.
 * A call returns ORIEL_ERR_ARGUMENT for an assertion that it does not accept. Epochs and locks
 * belong to the rank, not to the thread that opened them.
 *
 * @see @ref oriel "oriel(3)"
 * @{
 */
#ifndef ORIEL_SYNC_H
#define ORIEL_SYNC_H

#include <oriel/status.h>
#include <oriel/window.h>

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Assertions that let a call do less work. They mean what MPI's do, and 0 is always valid. */
enum oriel_assert {
    ORIEL_MODE_NOCHECK = 1 << 0,   /**< No lock conflicts; or the matching post has been made. */
    ORIEL_MODE_NOSTORE = 1 << 1,   /**< No local store to the window since it was synchronised. */
    ORIEL_MODE_NOPUT = 1 << 2,     /**< Nobody updates this rank's memory in the coming epoch. */
    ORIEL_MODE_NOPRECEDE = 1 << 3, /**< The fence completes no operation. All ranks or none. */
    ORIEL_MODE_NOSUCCEED = 1 << 4, /**< No operation follows the fence. All ranks or none. */
    /** NOPRECEDE from a host that does not trust it. Only the race checker takes note. */
    ORIEL_MODE_MAYBE_NOPRECEDE = 1 << 5
};

/** The type of a lock, which decides who else may hold it at the same time. */
typedef enum oriel_lock_type {
    ORIEL_LOCK_SHARED = 1,   /**< Any rank that holds it shared. */
    ORIEL_LOCK_EXCLUSIVE = 2 /**< Nobody. */
} oriel_lock_type_t;

/**
 * @brief Complete all operations since the last fence, and allow access to every rank. Collective.
 *
 * The new epoch begins with its first operation, so a lock or start may follow instead. An exposure
 * epoch from oriel_post() stays open.
 *
 * @param asserts  NOSTORE, NOPUT, NOPRECEDE, NOSUCCEED, MAYBE_NOPRECEDE.
 */
oriel_status_t oriel_fence(oriel_window_t *window, unsigned asserts);

/**
 * @brief Expose this rank's memory to the @p count ranks in @p origins.
 *
 * The call does not wait for those ranks, except when it must first connect to one that has no
 * progress thread.
 *
 * @param asserts  NOSTORE, NOPUT, and NOCHECK if every matching start gives it too.
 * @retval ORIEL_ERR_RANK  A rank is not in the window's group, or is listed twice.
 */
oriel_status_t oriel_post(oriel_window_t *window, const int *origins, size_t count,
                          unsigned asserts);

/**
 * @brief Open an access epoch on the @p count ranks in @p targets, waiting until each has posted.
 *
 * @param asserts  NOCHECK, if every matching post gives it too.
 * @retval ORIEL_ERR_RANK  A rank is not in the window's group, or is listed twice.
 */
oriel_status_t oriel_start(oriel_window_t *window, const int *targets, size_t count,
                           unsigned asserts);

/** @brief End the epoch of oriel_start(). Its operations are then complete at this rank. */
oriel_status_t oriel_complete(oriel_window_t *window);

/** @brief End the epoch of oriel_post(), once every origin has completed and its data is here. */
oriel_status_t oriel_wait(oriel_window_t *window);

/** @brief Non-blocking oriel_wait(): set @p done_p to whether the epoch has ended. */
oriel_status_t oriel_test(oriel_window_t *window, int *done_p);

/**
 * @brief Open an access epoch on @p target, under its lock. Several targets may be locked at once.
 *
 * The lock is granted in the order in which it was requested. It is held on return if the caller
 * can load and store the target's memory. Otherwise it may be taken as late as the first access, a
 * flush of that target, or this thread's next lock.
 *
 * @param asserts  NOCHECK.
 * @retval ORIEL_ERR_SYNC  This rank has already locked @p target, or gave the hint `no_locks`.
 */
oriel_status_t oriel_lock(oriel_window_t *window, oriel_lock_type_t type, int target,
                          unsigned asserts);

/** @brief Complete all operations on @p target, locally and remotely, and release its lock. */
oriel_status_t oriel_unlock(oriel_window_t *window, int target);

/**
 * @brief Open an access epoch on every rank, under shared locks. Not collective.
 *
 * Once the call holds the lock on one target, it overtakes exclusive requests queued at the other
 * targets, because two lock-alls could otherwise deadlock. A target on another node is locked at
 * its first access, not in rank order. So while other ranks use lock-all, a rank that holds an
 * exclusive lock must not wait for a second lock.
 *
 * @param asserts  NOCHECK.
 */
oriel_status_t oriel_lock_all(oriel_window_t *window, unsigned asserts);

/** @brief Complete all operations, locally and remotely, and end the lock-all epoch. */
oriel_status_t oriel_unlock_all(oriel_window_t *window);

/**
 * @brief Complete all operations on @p target, locally and remotely.
 *
 * Needs a lock on @p target or a lock-all epoch.
 */
oriel_status_t oriel_flush(oriel_window_t *window, int target);

/** @brief oriel_flush() of every target. */
oriel_status_t oriel_flush_all(oriel_window_t *window);

/** @brief Like oriel_flush(), but only locally: sources may be reused and results are ready. */
oriel_status_t oriel_flush_local(oriel_window_t *window, int target);

/** @brief oriel_flush_local() of every target. */
oriel_status_t oriel_flush_local_all(oriel_window_t *window);

/**
 * @brief End whichever epochs this rank has open, so that it may free the window. Not collective.
 *
 * All this rank's operations are then complete, locally and remotely, and its locks are released.
 * An epoch of oriel_post() ends without waiting for its origins, so only oriel_window_free() may
 * follow that. The epochs have ended even if an operation is reported to have failed.
 */
oriel_status_t oriel_end_epochs(oriel_window_t *window);

/**
 * @brief Order the caller's loads and stores to window memory against other ranks' accesses.
 *
 * The counterpart of `MPI_Win_sync`. It is legal at any time.
 */
oriel_status_t oriel_sync(oriel_window_t *window);

#ifdef __cplusplus
}
#endif

#endif
/** @} */
