/* Notified access: telling a target of a put or get, and the target's waiting for that. */
#ifndef ORIEL_EPOCH_NOTIFY_H
#define ORIEL_EPOCH_NOTIFY_H

#include "epoch/epoch.h"

/* Sends the signal so that it takes effect after the access that has just been started. */
oriel_status_t oriel_notify(oriel_window_t *window, int rank, const oriel_signal_t *signal);

oriel_status_t oriel_notify_test_counter(oriel_window_t *window, unsigned counter,
                                         uint64_t *value_p);
oriel_status_t oriel_notify_await_counter(oriel_window_t *window, unsigned counter, uint64_t value);

oriel_status_t oriel_notify_test_queue(oriel_window_t *window, oriel_notice_t *notice_p,
                                       int *found_p);
oriel_status_t oriel_notify_await_queue(oriel_window_t *window, oriel_notice_t *notice_p);

#endif
