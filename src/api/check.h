/* What the public calls on a window share: the first checks, and the end of a call that failed. */
#ifndef ORIEL_API_CHECK_H
#define ORIEL_API_CHECK_H

#include "window/window.h"

#include <inttypes.h>

ORIEL_COLD void oriel_window_prefix_error(const oriel_window_t *window, const char *call);

/* If `status` is a failure, puts the call, the window and this rank in front of its message. */
static inline oriel_status_t oriel_window_blame(const oriel_window_t *window, const char *call,
                                                oriel_status_t status)
{
    if (ORIEL_UNLIKELY(status != ORIEL_OK)) {
        oriel_window_prefix_error(window, call);
    }
    return status;
}

static inline oriel_status_t oriel_element_check(oriel_element_t element)
{
    return (unsigned)element < ORIEL_ELEMENT_COUNT
               ? ORIEL_OK
               : oriel_fail(ORIEL_ERR_TYPE, "%d is not an element type", (int)element);
}

static inline oriel_status_t oriel_counter_check(uint64_t counter)
{
    if (counter >= ORIEL_COUNTER_COUNT) {
        return oriel_fail(ORIEL_ERR_ARGUMENT, "there is no counter %" PRIu64 "; they are 0 to %d",
                          counter, ORIEL_COUNTER_COUNT - 1);
    }
    return ORIEL_OK;
}

/* Refuses a NULL window, and a rank that is not in it. */
static inline oriel_status_t oriel_window_check(const oriel_window_t *window, int rank)
{
    if (window == NULL) {
        return oriel_fail_null("window");
    }
    return oriel_window_has_rank(window, rank) ? ORIEL_OK
                                               : oriel_fail_rank(rank, oriel_window_size(window));
}

/* The same for a call that the race checker may have to make, for which it gives that status. */
static ORIEL_INLINE oriel_status_t oriel_window_admit(const oriel_window_t *window, int rank)
{
    if (ORIEL_LIKELY(window != NULL && oriel_window_has_unchecked_rank(window, rank))) {
        return ORIEL_OK;
    }
    oriel_status_t status = oriel_window_check(window, rank);
    return status != ORIEL_OK ? status : ORIEL_FOR_CHECKER;
}

static ORIEL_INLINE bool oriel_is_admitted(oriel_status_t status)
{
    return ORIEL_LIKELY(status == ORIEL_OK) || status == ORIEL_FOR_CHECKER;
}

/* Makes the call oriel_LAYER_CALL() or the race checker's, as `status` says, or yields a failure.
 */
#define ORIEL_MAKE(status, layer, call, ...)                                                       \
    (ORIEL_LIKELY((status) == ORIEL_OK) ? oriel_##layer##_##call(__VA_ARGS__)                      \
     : (status) == ORIEL_FOR_CHECKER    ? oriel_checked_##call(__VA_ARGS__)                        \
                                        : (status))

#endif
