/* Telling a target of an access. condition.h has the target's side. */
#ifndef ORIEL_EPOCH_NOTIFY_H
#define ORIEL_EPOCH_NOTIFY_H

#include "path/flush.h"
#include "window/window.h"

/* Sends the signal so that it takes effect after the accesses that have been started on `rank`. */
static inline oriel_status_t oriel_notify(oriel_window_t *window, int rank,
                                          const oriel_signal_t *signal)
{
    oriel_target_t *target = oriel_window_target(window, rank);
    oriel_status_t status = oriel_target_open(target);
    if (status == ORIEL_OK) {
        status = oriel_target_flush(target, ORIEL_FLUSH_BEFORE_SIGNAL);
    }
    return status == ORIEL_OK ? oriel_target_signal(target, signal) : status;
}

#endif
