/* What the public calls on a window share: the first checks, and the end of a call that failed. */
#ifndef ORIEL_API_CHECK_H
#define ORIEL_API_CHECK_H

#include "window/window.h"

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

/* Refuses a NULL window, and a rank that is not in it. */
static inline oriel_status_t oriel_window_check(const oriel_window_t *window, int rank)
{
    if (window == NULL) {
        return oriel_fail_null("window");
    }
    return oriel_window_has_rank(window, rank) ? ORIEL_OK
                                               : oriel_fail_rank(rank, oriel_window_size(window));
}

#endif
