/* A target that has been notified follows the origins of all notifications that have arrived. */
#include "epoch/notify.h"

#include "base/sanitizer.h"
#include "check/claim.h"
#include "check/clock.h"
#include "check/sync.h"

/* Ends a call that has paused the sanitizer. */
static oriel_status_t follow(oriel_window_t *window, oriel_status_t status, unsigned point)
{
    if (status == ORIEL_OK) {
        oriel_clock_take_in_points(oriel_window_watch(window), ORIEL_POINT(point));
        oriel_findings_publish(oriel_window_watch(window)->checker);
    }
    oriel_sanitizer_resume();
    return status;
}

oriel_status_t oriel_checked_test_counter(oriel_window_t *window, unsigned counter,
                                          uint64_t *value_p)
{
    oriel_sanitizer_pause();
    return follow(window, oriel_notify_test_counter(window, counter, value_p),
                  ORIEL_POINT_COUNTERS + counter);
}

oriel_status_t oriel_checked_await_counter(oriel_window_t *window, unsigned counter, uint64_t value)
{
    oriel_sanitizer_pause();
    return follow(window, oriel_notify_await_counter(window, counter, value),
                  ORIEL_POINT_COUNTERS + counter);
}

oriel_status_t oriel_checked_test_queue(oriel_window_t *window, oriel_notice_t *notice_p,
                                        int *found_p)
{
    oriel_sanitizer_pause();
    return follow(window, oriel_notify_test_queue(window, notice_p, found_p), ORIEL_POINT_NOTICE);
}

oriel_status_t oriel_checked_await_queue(oriel_window_t *window, oriel_notice_t *notice_p)
{
    oriel_sanitizer_pause();
    return follow(window, oriel_notify_await_queue(window, notice_p), ORIEL_POINT_NOTICE);
}
