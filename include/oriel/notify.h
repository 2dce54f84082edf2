/**
 * @defgroup oriel-notify Notified access
 *
 * Puts and gets that notify their target, through a counter or a queue of notices.
 *
 * These calls need an access epoch and complete at the origin as oriel_put() and oriel_get() do,
 * but the target is notified without a flush. Once the target has been notified of a put, its loads
 * see the data; once it has been notified of a get, it may overwrite the data. An access of size 0
 * sends only the notification, and an access that fails its checks sends none. The target needs no
 * epoch to receive notifications.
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

/**
 * @brief What a target learns of one access. Callers allocate it, so no release will add fields.
 */
typedef struct oriel_notice {
    int source;       /**< The origin's rank. */
    int is_get;       /**< 1 if the bytes were read, 0 if they were written. */
    uint64_t tag;     /**< As the origin gave it. */
    ptrdiff_t offset; /**< Bytes from the start of the target's memory; 0 if length is 0. */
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
 * target's hint `oriel_notices` says. No notice is dropped: while the queue is full, this call or a
 * later one on that target blocks, and so does any call that would complete the access. Two ranks
 * therefore deadlock if each fills the other's queue before it reads its own.
 */
oriel_status_t oriel_put_notify(oriel_window_t *window, const void *source, size_t size, int target,
                                ptrdiff_t disp, uint64_t tag);

/** @brief oriel_get(), and then add a notice to the queue of @p target. */
oriel_status_t oriel_get_notify(oriel_window_t *window, void *result, size_t size, int target,
                                ptrdiff_t disp, uint64_t tag);

/**
 * @brief Take the oldest notice from this rank's queue, driving progress once if there is none.
 *
 * @param notice_p  Unchanged if the queue is empty.
 * @param found_p   Set to 1 if a notice was taken, and otherwise to 0.
 */
oriel_status_t oriel_notice_test(oriel_window_t *window, oriel_notice_t *notice_p, int *found_p);

/** @brief Wait for a notice, and take it. */
oriel_status_t oriel_notice_wait(oriel_window_t *window, oriel_notice_t *notice_p);

#ifdef __cplusplus
}
#endif

#endif
/** @} */
