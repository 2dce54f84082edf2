/**
 * @defgroup oriel-request Requests
 *
 * Requests let you wait for the local completion of a single operation, as with `MPI_Rput`.
 *
 * @see @ref oriel "oriel(3)"
 * @{
 */
#ifndef ORIEL_REQUEST_H
#define ORIEL_REQUEST_H

#include <oriel/datatype.h>
#include <oriel/status.h>
#include <oriel/window.h>

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * A request is finished when its source may be reused and its result has arrived; the target may
 * not have the data yet. NULL stands for a request that has finished, and the calls that take one
 * accept it. Any number may be open, and one may outlive its epoch and its window.
 */
typedef struct oriel_request oriel_request_t;

/**
 * @brief oriel_put_typed() with a request, which is NULL if it finished within the call.
 *
 * Unlike `MPI_Rput`, it is legal in every access epoch, including those of a fence or a start.
 */
oriel_status_t oriel_rput(oriel_window_t *window, const void *source, size_t source_count,
                          const oriel_datatype_t *source_type, int target, ptrdiff_t disp,
                          size_t target_count, const oriel_datatype_t *target_type,
                          oriel_request_t **request_p);

/** @brief oriel_get_typed() with a request, as in oriel_rput(). */
oriel_status_t oriel_rget(oriel_window_t *window, void *result, size_t result_count,
                          const oriel_datatype_t *result_type, int target, ptrdiff_t disp,
                          size_t target_count, const oriel_datatype_t *target_type,
                          oriel_request_t **request_p);

/** @brief oriel_accumulate_typed() with a request, as in oriel_rput(). */
oriel_status_t oriel_raccumulate(oriel_window_t *window, const void *source, size_t source_count,
                                 const oriel_datatype_t *source_type, int target, ptrdiff_t disp,
                                 size_t target_count, const oriel_datatype_t *target_type,
                                 oriel_op_t op, oriel_request_t **request_p);

/** @brief oriel_get_accumulate_typed() with a request, as in oriel_rput(). */
oriel_status_t oriel_rget_accumulate(oriel_window_t *window, const void *source,
                                     size_t source_count, const oriel_datatype_t *source_type,
                                     void *result, size_t result_count,
                                     const oriel_datatype_t *result_type, int target,
                                     ptrdiff_t disp, size_t target_count,
                                     const oriel_datatype_t *target_type, oriel_op_t op,
                                     oriel_request_t **request_p);

/**
 * @brief oriel_flush() with a request, which is NULL if it finished within the call.
 *
 * The request finishes when the operations on @p target that were started before this call are
 * complete at both origin and target. An access that the target refused is still reported by the
 * next flush or unlock.
 *
 * @retval ORIEL_ERR_SYNC  No lock or lock-all epoch is open on @p target.
 */
oriel_status_t oriel_rflush(oriel_window_t *window, int target, oriel_request_t **request_p);

/**
 * @brief Drive progress once and tell whether @p request has finished; if so, it is freed.
 *
 * @param done_p  Set to 1 if the request has finished, even with an error, and otherwise to 0.
 * @return The status of the operation once it has finished, and ORIEL_OK before.
 */
oriel_status_t oriel_request_test(oriel_request_t *request, int *done_p);

/** @brief Wait until @p request has finished, free it, and return the operation's status. */
oriel_status_t oriel_request_wait(oriel_request_t *request);

/**
 * @brief Have Oriel call @p callback once when @p request finishes, instead of waiting for it.
 *
 * Oriel takes over the request, so do not use it again. The callback runs on an application thread
 * with no Oriel lock held: within this call if the request has finished, and otherwise within
 * oriel_progress() or a call that waits. It must not block. If @p status is an error,
 * oriel_last_error() gives the cause.
 */
oriel_status_t oriel_request_on_finish(oriel_request_t *request,
                                       void (*callback)(void *arg, oriel_status_t status),
                                       void *arg);

#ifdef __cplusplus
}
#endif

#endif
/** @} */
