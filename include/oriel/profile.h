/**
 * @defgroup oriel-profile The profile
 *
 * Counters of this rank's operations and waiting time on a window. Oriel keeps them only if the
 * setting `profile` (`ORIEL_PROFILE`) is on.
 *
 * @see @ref oriel "oriel(3)"
 * @{
 */
#ifndef ORIEL_PROFILE_H
#define ORIEL_PROFILE_H

#include <oriel/status.h>
#include <oriel/window.h>

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Kinds of operation. */
typedef enum oriel_traffic {
    ORIEL_TRAFFIC_PUT = 0,             /**< Puts. Each kind includes notified ones. */
    ORIEL_TRAFFIC_GET = 1,             /**< Gets. */
    ORIEL_TRAFFIC_ACCUMULATE = 2,      /**< Accumulates that fetch nothing. */
    ORIEL_TRAFFIC_GET_ACCUMULATE = 3,  /**< Get-accumulates and fetch-and-ops. */
    ORIEL_TRAFFIC_COMPARE_AND_SWAP = 4 /**< Compare-and-swaps, successful or not. */
} oriel_traffic_t;

/** What a wait was for. */
typedef enum oriel_cause {
    ORIEL_CAUSE_FLUSH = 0,     /**< The completion of operations or of a request. */
    ORIEL_CAUSE_FENCE = 1,     /**< Other ranks to reach a fence or a free. */
    ORIEL_CAUSE_POST = 2,      /**< Targets to post. */
    ORIEL_CAUSE_COMPLETE = 3,  /**< Origins to complete. */
    ORIEL_CAUSE_LOCK = 4,      /**< A lock's grant. */
    ORIEL_CAUSE_ATOMICITY = 5, /**< Another accumulate on nearby memory to end. */
    ORIEL_CAUSE_NOTICE = 6,    /**< A counter, a notice or a word. */
    ORIEL_CAUSE_ROOM = 7       /**< Room for an operation, at the origin or at the target. */
} oriel_cause_t;

/**
 * @brief Count this rank's operations of one kind that took one path, and their bytes.
 *
 * Operations that move no data are not counted.
 *
 * @retval ORIEL_ERR_SETTING   The setting `profile` is off; this holds for all three calls.
 * @retval ORIEL_ERR_ARGUMENT  There is no such kind or path.
 */
oriel_status_t oriel_profile_traffic(oriel_window_t *window, oriel_traffic_t kind,
                                     oriel_path_t path, uint64_t *operations_p, uint64_t *bytes_p);

/** @brief Count this rank's operations on @p target, and their bytes. */
oriel_status_t oriel_profile_target(oriel_window_t *window, int target, uint64_t *operations_p,
                                    uint64_t *bytes_p);

/** @brief Get the time spent waiting for @p cause, summed over this rank's threads. */
oriel_status_t oriel_profile_waited(oriel_window_t *window, oriel_cause_t cause,
                                    uint64_t *nanoseconds_p);

#ifdef __cplusplus
}
#endif

#endif
/** @} */
