/**
 * @defgroup oriel-rma Put, get and accumulate
 *
 * Reading, writing and updating another rank's memory.
 *
 * Each call starts an operation, and needs an access epoch on its target. Do not modify its source
 * or read its result until a local flush or the end of the epoch. The target has the data after a
 * flush or unlock, or once the target's own epoch has ended.
 *
 * Accesses to different bytes are not ordered. One origin's accesses to the same bytes of a window
 * keep their order, except that two gets may be reordered, and that two puts on the RDMA path, or
 * NIC atomics with `accumulate_ordering=none`, are only as ordered as UCX makes them.
 *
 * A call that fails its checks writes nothing. The one error that is reported later, by the next
 * call that completes the access, is an access to unattached memory of a dynamic window on another
 * node. In all calls, `target` and `disp` have the same meaning and errors as in oriel_put().
 *
 * @see @ref oriel "oriel(3)"
 * @{
 */
#ifndef ORIEL_RMA_H
#define ORIEL_RMA_H

#include <oriel/datatype.h>
#include <oriel/status.h>
#include <oriel/window.h>

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * @brief Start a copy of @p size bytes from @p source into the window of @p target.
 *
 * @param source  May be NULL if there is nothing to move.
 * @param target  A rank in the window's group.
 * @param disp    Offset into the target's memory, in the target's displacement units.
 *
 * @retval ORIEL_ERR_RANK   @p target is not in the group.
 * @retval ORIEL_ERR_SYNC   No epoch gives access to @p target.
 * @retval ORIEL_ERR_RANGE  The bytes are not all in the target's memory.
 */
oriel_status_t oriel_put(oriel_window_t *window, const void *source, size_t size, int target,
                         ptrdiff_t disp);

/** @brief Start a copy of @p size bytes from the window of @p target into @p result. */
oriel_status_t oriel_get(oriel_window_t *window, void *result, size_t size, int target,
                         ptrdiff_t disp);

/**
 * @brief Start combining @p count elements from @p source into the window of @p target.
 *
 * Accumulates, get-accumulates and compare-and-swaps are atomic per element against each other,
 * from any rank and at any alignment. Those from one origin to one element take effect in the order
 * of the calls.
 *
 * @retval ORIEL_ERR_TYPE  @p element is unknown.
 * @retval ORIEL_ERR_OP    @p op does not apply to @p element.
 */
oriel_status_t oriel_accumulate(oriel_window_t *window, const void *source, size_t count,
                                oriel_element_t element, oriel_op_t op, int target, ptrdiff_t disp);

/**
 * @brief Like oriel_accumulate(), and fetch the elements' earlier values into @p result.
 *
 * ORIEL_OP_NO_OP ignores @p source.
 */
oriel_status_t oriel_get_accumulate(oriel_window_t *window, const void *source, void *result,
                                    size_t count, oriel_element_t element, oriel_op_t op,
                                    int target, ptrdiff_t disp);

/** @brief oriel_get_accumulate() of one element. */
oriel_status_t oriel_fetch_and_op(oriel_window_t *window, const void *source, void *result,
                                  oriel_element_t element, oriel_op_t op, int target,
                                  ptrdiff_t disp);

/**
 * @brief Fetch one element into @p result, and replace the target's copy by @p source if it equals
 * @p expected.
 *
 * It compares bits, so 0.0 differs from -0.0, and a NaN equals itself.
 *
 * @retval ORIEL_ERR_OP  @p element may have unused bytes: it is made of `long double`, or is a pair
 *                       with padding.
 */
oriel_status_t oriel_compare_and_swap(oriel_window_t *window, const void *source,
                                      const void *expected, void *result, oriel_element_t element,
                                      int target, ptrdiff_t disp);

/**
 * @brief oriel_put() with a datatype on each side.
 *
 * In every call with datatypes, the sending side decides how much moves, and the receiving
 * side may be larger; only the target's items that are reached must lie in its window. A buffer may
 * be NULL if its datatype holds absolute addresses. Put and get move bytes and do not compare
 * element types.
 *
 * @retval ORIEL_ERR_TRUNCATE  The receiving side is too small.
 */
oriel_status_t oriel_put_typed(oriel_window_t *window, const void *source, size_t source_count,
                               const oriel_datatype_t *source_type, int target, ptrdiff_t disp,
                               size_t target_count, const oriel_datatype_t *target_type);

/** @brief oriel_get() with a datatype on each side. */
oriel_status_t oriel_get_typed(oriel_window_t *window, void *result, size_t result_count,
                               const oriel_datatype_t *result_type, int target, ptrdiff_t disp,
                               size_t target_count, const oriel_datatype_t *target_type);

/**
 * @brief oriel_accumulate() with a datatype on each side.
 *
 * A buffer that is only copied, namely a result or the source of ORIEL_OP_REPLACE, may be made of
 * ORIEL_BYTE instead of the target's element type. If such a source ends partway through an
 * element, the call is atomic only per byte.
 *
 * @retval ORIEL_ERR_TYPE  Apart from that case, the datatypes are not all made of the same element
 *                         type.
 */
oriel_status_t oriel_accumulate_typed(oriel_window_t *window, const void *source,
                                      size_t source_count, const oriel_datatype_t *source_type,
                                      int target, ptrdiff_t disp, size_t target_count,
                                      const oriel_datatype_t *target_type, oriel_op_t op);

/**
 * @brief oriel_get_accumulate() with a datatype on each side.
 *
 * All the target's elements are fetched, but only as many are updated as the source holds.
 * ORIEL_OP_NO_OP ignores all three source arguments.
 */
oriel_status_t oriel_get_accumulate_typed(oriel_window_t *window, const void *source,
                                          size_t source_count, const oriel_datatype_t *source_type,
                                          void *result, size_t result_count,
                                          const oriel_datatype_t *result_type, int target,
                                          ptrdiff_t disp, size_t target_count,
                                          const oriel_datatype_t *target_type, oriel_op_t op);

#ifdef __cplusplus
}
#endif

#endif
/** @} */
