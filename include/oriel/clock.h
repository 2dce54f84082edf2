/**
 * @defgroup oriel-clock Telling the race checker of a host's order
 *
 * With the setting `check`, Oriel reports accesses that nothing orders. A host's messages and
 * collectives order accesses too, but Oriel cannot see them. A host that sets
 * oriel_context_params_t::passes_clocks therefore sends a *clock* along with each. A clock is an
 * array of numbers below 2 to the power of 63, and two are combined by taking the maximum of each.
 *
 * @see @ref oriel "oriel(3)"
 * @{
 */
#ifndef ORIEL_CLOCK_H
#define ORIEL_CLOCK_H

#include <oriel/context.h>
#include <oriel/group.h>

#ifdef __cplusplus
extern "C" {
#endif

/** @brief How many numbers a clock has, the same on all ranks of a job; 0 without `check`. */
size_t oriel_clock_length(const oriel_context_t *context);

/**
 * @brief Write a clock that stands for all that this rank has completed or acquired so far.
 *
 * Call it before a call of the host's that other ranks may wait for. It may wait for the progress
 * threads of this rank's targets, and may print findings.
 *
 * @retval ORIEL_ERR_SETTING  The context does not have the setting `check`.
 */
oriel_status_t oriel_clock_release(oriel_context_t *context, uint64_t *clock);

/**
 * @brief Order what this rank does from now on after all that @p clock stands for.
 *
 * Call it after a call of the host's that has waited for other ranks. It waits only if it has a
 * finding to print.
 *
 * @param clock  NULL if that call has no clock. From then on this rank, and those that hear from
 *               it, report only what no call of the host's could have ordered.
 * @retval ORIEL_ERR_SETTING  The context does not have the setting `check`.
 */
oriel_status_t oriel_clock_acquire(oriel_context_t *context, const uint64_t *clock);

/**
 * @brief Fetch the last clock that @p rank has released, and acquire it.
 *
 * It is for order that no message carries, as from the posting of a receive to the end of a
 * synchronous send. It waits for that rank's progress thread.
 *
 * @retval ORIEL_ERR_SETTING  The context does not have the setting `check`.
 */
oriel_status_t oriel_clock_acquire_from(oriel_group_t *group, int rank);

#ifdef __cplusplus
}
#endif

#endif
/** @} */
