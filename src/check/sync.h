/*
 * The synchronisation calls of a checked window. Each does what its namesake in epoch/ does, and
 * also completes the operations that are held, and passes clocks on.
 */
#ifndef ORIEL_CHECK_SYNC_H
#define ORIEL_CHECK_SYNC_H

#include "epoch/condition.h"
#include "path/path.h"

#include <oriel/window.h>

oriel_status_t oriel_checked_fence(oriel_window_t *window, unsigned asserts);
oriel_status_t oriel_checked_post(oriel_window_t *window, const int *origins, int count,
                                  unsigned asserts);
oriel_status_t oriel_checked_start(oriel_window_t *window, const int *targets, int count,
                                   unsigned asserts);
oriel_status_t oriel_checked_complete(oriel_window_t *window);
oriel_status_t oriel_checked_wait(oriel_window_t *window);
oriel_status_t oriel_checked_test(oriel_window_t *window, int *done_p);

oriel_status_t oriel_checked_lock(oriel_window_t *window, int rank, oriel_lock_mode_t mode,
                                  unsigned asserts);
oriel_status_t oriel_checked_unlock(oriel_window_t *window, int rank);
oriel_status_t oriel_checked_lock_all(oriel_window_t *window, unsigned asserts);
oriel_status_t oriel_checked_unlock_all(oriel_window_t *window);
oriel_status_t oriel_checked_flush(oriel_window_t *window, int rank, oriel_flush_level_t level);
oriel_status_t oriel_checked_flush_all(oriel_window_t *window, oriel_flush_level_t level);
oriel_status_t oriel_checked_request_flush(oriel_window_t *window, int rank,
                                           oriel_request_t **request_p);
oriel_status_t oriel_checked_end_all(oriel_window_t *window);

oriel_status_t oriel_checked_test_counter(oriel_window_t *window, unsigned counter,
                                          uint64_t *value_p);
oriel_status_t oriel_checked_test_condition(oriel_window_t *window, oriel_condition_t *condition,
                                            int *found_p);
oriel_status_t oriel_checked_await_condition(oriel_window_t *window, oriel_condition_t *condition);

/* This one only follows oriel_sync(). */
void oriel_checked_sync(oriel_window_t *window);

#endif
