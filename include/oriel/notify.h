/**
 * @defgroup oriel-notify Notified access
 *
 * Operations that notify their target, through a counter or a queue of notices, and the ways in
 * which a rank waits for other ranks' operations.
 *
 * A notified access needs an access epoch, but no flush. The target is notified once the access has
 * taken effect there, as have all that the origin had started on that target and window before. The
 * target's loads then see what was written, and it may overwrite what was read. An access of size 0
 * sends only the notification, and an access that fails its checks sends none.
 *
 * The source of oriel_put_typed_notify() or oriel_accumulate_typed_notify() may be changed or freed
 * as soon as the call returns. The other calls use their buffers until a local flush or the end of
 * the epoch, as oriel_put() and oriel_get() do.
 *
 * The calls that wait and test need no epoch.
 *
 * @see @ref oriel "oriel(3)"
 * @{
 */
#ifndef ORIEL_NOTIFY_H
#define ORIEL_NOTIFY_H

#include <oriel/datatype.h>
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
 *
 * If the target's datatype has gaps, `offset` and `length` reach from the lowest to the highest
 * byte of the items that were accessed, and so include the gaps.
 */
typedef struct oriel_notice {
    int source;       /**< The origin's rank. */
    int is_get;       /**< 1 if the bytes were only read, 0 if they were written. */
    uint64_t tag;     /**< As the origin gave it. */
    ptrdiff_t offset; /**< Bytes from the start of the target's memory; 0 if length is 0. */
    size_t length;    /**< In bytes. */
} oriel_notice_t;

/** How an access with datatypes notifies its target. */
typedef enum oriel_notify_by {
    ORIEL_BY_COUNTER = 0, /**< It adds 1 to the counter whose number is the tag. */
    ORIEL_BY_NOTICE = 1   /**< It adds a notice with the tag to the queue. */
} oriel_notify_by_t;

/** What a word has to be, compared with a value. */
typedef enum oriel_comparison {
    ORIEL_CMP_EQ = 0, /**< Equal to it. */
    ORIEL_CMP_NE = 1, /**< Other than it. */
    ORIEL_CMP_GT = 2, /**< Greater than it. */
    ORIEL_CMP_GE = 3, /**< At least it. */
    ORIEL_CMP_LT = 4, /**< Less than it. */
    ORIEL_CMP_LE = 5  /**< At most it. */
} oriel_comparison_t;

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
 * @brief Wait until, for some `i` below @p count, the counter `counters[i]` is at least
 * `values[i]`.
 *
 * If several are, it picks the counter that this call and oriel_counter_test_any() have picked
 * least recently, so none is starved. It takes nothing from the counter: raise `values[i]` before
 * the next call, or the same entry can be returned again, to any thread. A value of UINT64_MAX
 * leaves its entry out.
 *
 * @param index_p  Set to `i`.
 *
 * @retval ORIEL_ERR_ARGUMENT  @p count is 0, every entry is left out, or a counter is not below
 *                             ORIEL_COUNTER_COUNT.
 */
oriel_status_t oriel_counter_wait_any(oriel_window_t *window, const unsigned *counters,
                                      const uint64_t *values, size_t count, size_t *index_p);

/**
 * @brief oriel_counter_wait_any(), but drive progress only once if no counter is at its value.
 *
 * It accepts a list whose entries are all left out.
 *
 * @param index_p  Unchanged if there is none.
 * @param found_p  Set to 1 if there is one, and otherwise to 0.
 */
oriel_status_t oriel_counter_test_any(oriel_window_t *window, const unsigned *counters,
                                      const uint64_t *values, size_t count, size_t *index_p,
                                      int *found_p);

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

/**
 * @brief oriel_put_typed(), and then notify @p target as oriel_put_count() or oriel_put_notify()
 * does.
 *
 * Unlike those, it frees its source before it returns. Above 64 KiB it may therefore wait until the
 * data has been sent, and so for a target without a progress thread to call Oriel.
 *
 * @param tag  The counter's number, or the notice's tag.
 *
 * @retval ORIEL_ERR_ARGUMENT  @p by is unknown, or the counter is not below ORIEL_COUNTER_COUNT.
 */
oriel_status_t oriel_put_typed_notify(oriel_window_t *window, const void *source,
                                      size_t source_count, const oriel_datatype_t *source_type,
                                      int target, ptrdiff_t disp, size_t target_count,
                                      const oriel_datatype_t *target_type, oriel_notify_by_t by,
                                      uint64_t tag);

/** @brief oriel_get_typed(), with a notification as in oriel_put_typed_notify(). */
oriel_status_t oriel_get_typed_notify(oriel_window_t *window, void *result, size_t result_count,
                                      const oriel_datatype_t *result_type, int target,
                                      ptrdiff_t disp, size_t target_count,
                                      const oriel_datatype_t *target_type, oriel_notify_by_t by,
                                      uint64_t tag);

/** @brief oriel_accumulate_typed(); notifies and frees its source as oriel_put_typed_notify(). */
oriel_status_t oriel_accumulate_typed_notify(oriel_window_t *window, const void *source,
                                             size_t source_count,
                                             const oriel_datatype_t *source_type, int target,
                                             ptrdiff_t disp, size_t target_count,
                                             const oriel_datatype_t *target_type, oriel_op_t op,
                                             oriel_notify_by_t by, uint64_t tag);

/** @brief oriel_get_accumulate_typed(), with a notification as in oriel_put_typed_notify(). */
oriel_status_t oriel_get_accumulate_typed_notify(
    oriel_window_t *window, const void *source, size_t source_count,
    const oriel_datatype_t *source_type, void *result, size_t result_count,
    const oriel_datatype_t *result_type, int target, ptrdiff_t disp, size_t target_count,
    const oriel_datatype_t *target_type, oriel_op_t op, oriel_notify_by_t by, uint64_t tag);

/**
 * @brief Wait until a word of this rank's own memory compares with @p value as @p comparison says,
 * like OpenSHMEM's `shmem_wait_until`.
 *
 * Any operation or store may change the word. The call reads it atomically against accumulates, but
 * may see a part of a put, and may miss a value that does not last. Afterwards, this thread's loads
 * see what the word's writer had completed before it began that write.
 *
 * @param disp     Where the word is, in this rank's displacement units.
 * @param element  The type of the word, of @p value and of @p result.
 * @param result   Gets the word as it met the condition. May be NULL.
 *
 * @retval ORIEL_ERR_TYPE      @p element is not an integer of 32 or 64 bits.
 * @retval ORIEL_ERR_RANGE     The word is not in this rank's memory.
 * @retval ORIEL_ERR_ARGUMENT  @p comparison is unknown, or the word's address is not a multiple of
 *                             its size.
 */
oriel_status_t oriel_word_wait(oriel_window_t *window, ptrdiff_t disp, oriel_element_t element,
                               oriel_comparison_t comparison, const void *value, void *result);

/**
 * @brief oriel_word_wait(), but drive progress only once if the word does not meet the condition,
 * like OpenSHMEM's `shmem_test`.
 *
 * @param result   Unchanged if it does not. May be NULL.
 * @param found_p  Set to 1 if it does, and otherwise to 0.
 */
oriel_status_t oriel_word_test(oriel_window_t *window, ptrdiff_t disp, oriel_element_t element,
                               oriel_comparison_t comparison, const void *value, void *result,
                               int *found_p);

#ifdef __cplusplus
}
#endif

#endif
/** @} */
