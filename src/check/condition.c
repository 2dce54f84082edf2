/* A rank that has seen a counter, a notice or a word follows the ranks that have changed it. */
#include "epoch/condition.h"

#include "base/sanitizer.h"
#include "check/claim.h"
#include "check/clock.h"
#include "check/courier.h"
#include "check/sync.h"

/* Rank 0 keeps the clocks of the ranks that may have stored to a shared window. */
static void follow_stores(oriel_watch_t *watch)
{
    oriel_turn_begin(watch->checker);
    oriel_queue_t *queue = oriel_queue_of(watch, 0);
    if (queue != NULL) {
        oriel_courier_meet(queue, 0, ORIEL_POINT(ORIEL_POINT_SYNC));
        oriel_courier_deliver(watch->checker, false);
    } else {
        oriel_clock_take_in(watch->checker, NULL, 0);
    }
    oriel_turn_end(watch->checker);
}

static void follow(oriel_window_t *window, const oriel_condition_t *condition)
{
    oriel_watch_t *watch = oriel_window_watch(window);
    if (condition->kind == ORIEL_CONDITION_COUNTERS) {
        const oriel_totals_t *totals = &condition->totals;
        oriel_clock_take_in_counter(watch, totals->counters[*totals->index_p],
                                    totals->values[*totals->index_p]);
    } else if (condition->kind == ORIEL_CONDITION_NOTICE) {
        oriel_clock_take_in_points(watch, ORIEL_POINT(ORIEL_POINT_NOTICE));
    } else {
        if (oriel_window_flavor(window) == ORIEL_FLAVOR_SHARED) {
            follow_stores(watch);
        }
        const oriel_range_t word = oriel_word_range(&condition->bound.word);
        oriel_clock_take_in_points(watch,
                                   oriel_points_of_flags(word) | ORIEL_POINT(ORIEL_POINT_SYNC));
    }
}

/* Ends a call that has paused the sanitizer. */
static oriel_status_t end(const oriel_window_t *window, oriel_status_t status)
{
    oriel_findings_publish(oriel_window_watch(window)->checker);
    oriel_sanitizer_resume();
    return status;
}

oriel_status_t oriel_checked_test_counter(oriel_window_t *window, unsigned counter,
                                          uint64_t *value_p)
{
    oriel_sanitizer_pause();
    oriel_status_t status = oriel_epoch_test_counter(window, counter, value_p);
    if (status == ORIEL_OK) {
        oriel_clock_take_in_counter(oriel_window_watch(window), counter, *value_p);
    }
    return end(window, status);
}

oriel_status_t oriel_checked_test_condition(oriel_window_t *window, oriel_condition_t *condition,
                                            int *found_p)
{
    oriel_sanitizer_pause();
    oriel_status_t status = oriel_epoch_test_condition(window, condition, found_p);
    if (status == ORIEL_OK && *found_p) {
        follow(window, condition);
    }
    return end(window, status);
}

oriel_status_t oriel_checked_await_condition(oriel_window_t *window, oriel_condition_t *condition)
{
    oriel_sanitizer_pause();
    oriel_status_t status = oriel_epoch_await_condition(window, condition);
    if (status == ORIEL_OK) {
        follow(window, condition);
    }
    return end(window, status);
}
