/**
 * @defgroup oriel-notify Notified access
 *
 * Puts and gets that tell their target, through a counter or a queue of notices.
 *
 * These calls need an access epoch and complete at the origin as oriel_put() and oriel_get() do,
 * but the target is told with no flush. Once it has been told of a put, its loads see the data;
 * once it has been told of a get, it may overwrite the data. A size of 0 only tells. An access that
 * is refused tells nothing. The target needs no epoch to be told.
 *
 * @see @ref oriel "oriel(3)"
 * @{
 */
#ifndef ORIEL_NOTIFY_H
#define ORIEL_NOTIFY_H

#include <oriel/status.h>
#include <oriel/window.h>

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** How many counters each rank of a window has. They start at 0. Later releases may have more. */
#define ORIEL_COUNTER_COUNT 32

/** @brief What a target learns of one access. Callers allocate it, so it will never grow. */
typedef struct oriel_notice {
    int source;       /**< The origin's rank. */
    int is_get;       /**< 1 if the bytes were read, 0 if they were written. */
    uint64_t tag;     /**< As the origin gave it. */
    ptrdiff_t offset; /**< In bytes from the start of the target's memory; 0 if the length is. */
    size_t length;    /**< In bytes. */
} oriel_notice_t;

/**
 * @brief oriel_put(), and then add 1 to a counter of @p target.
 *
 * @retval ORIEL_ERR_ARGUMENT  @p counter is not below ORIEL_COUNTER_COUNT.
 */
oriel_status_t oriel_put_count(oriel_window_t *window, const void *source, size_t size, int target,
                               ptrdiff_t disp, unsigned counter);

/** @brief oriel_get(), and then add 1 to a counter of @p target. */
oriel_status_t oriel_get_count(oriel_window_t *window, void *result, size_t size, int target,
                               ptrdiff_t disp, unsigned counter);

/** @brief Drive progress once, and read one of this rank's counters. */
oriel_status_t oriel_counter_test(oriel_window_t *window, unsigned counter, uint64_t *value_p);

/** @brief Wait until one of this rank's counters is at least @p value. */
oriel_status_t oriel_counter_wait(oriel_window_t *window, unsigned counter, uint64_t value);

/**
 * @brief oriel_put(), and then add a notice to the queue of @p target.
 *
 * The notices of one origin arrive in the order of its calls. The queue holds as many as the
 * target's hint `oriel_notices` says. None is ever dropped: while the queue is full, this call or a
 * later one on that target waits, and so does whatever completes them. Two ranks that fill each
 * other's queues before taking from their own therefore wait for ever.
 */
oriel_status_t oriel_put_notify(oriel_window_t *window, const void *source, size_t size, int target,
                                ptrdiff_t disp, uint64_t tag);

/** @brief oriel_get(), and then add a notice to the queue of @p target. */
oriel_status_t oriel_get_notify(oriel_window_t *window, void *result, size_t size, int target,
                                ptrdiff_t disp, uint64_t tag);

/**
 * @brief Take the oldest notice from this rank's queue, driving progress once if there is none.
 *
 * @param notice_p  Left alone if there is none.
 * @param found_p   Set to 1 or 0.
 */
oriel_status_t oriel_notice_test(oriel_window_t *window, oriel_notice_t *notice_p, int *found_p);

/** @brief Wait for a notice, and take it. */
oriel_status_t oriel_notice_wait(oriel_window_t *window, oriel_notice_t *notice_p);

#ifdef __cplusplus
}
#endif

#endif
/** @} */
