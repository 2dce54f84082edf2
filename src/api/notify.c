/* The public calls of notified access. */
#include "epoch/notify.h"

#include "api/access.h"
#include "check/sync.h"

static oriel_status_t check_counter(uint64_t counter)
{
    if (counter >= ORIEL_COUNTER_COUNT) {
        return oriel_fail(ORIEL_ERR_ARGUMENT, "there is no counter %u; they are 0 to %d",
                          (unsigned)counter, ORIEL_COUNTER_COUNT - 1);
    }
    return ORIEL_OK;
}

static oriel_status_t access_and_notify(oriel_window_t *window, const char *call,
                                        const void *buffer, int rank, ptrdiff_t disp,
                                        oriel_signal_kind_t kind, oriel_notice_t notice)
{
    oriel_call_begin(call);
    oriel_access_t access;
    oriel_status_t status = kind == ORIEL_SIGNAL_COUNTER ? check_counter(notice.tag) : ORIEL_OK;
    if (status == ORIEL_OK) {
        status = oriel_access_of_bytes(&access, notice.is_get ? ORIEL_ACCESS_GET : ORIEL_ACCESS_PUT,
                                       buffer, notice.length, rank);
    }
    if (status == ORIEL_OK) {
        access.notified = true;
        status = oriel_access_start(window, rank, disp, &access);
    }
    if (status == ORIEL_OK) {
        notice.source = oriel_window_rank(window);
        notice.offset = access.offset;
        status = oriel_notify(window, rank, &(oriel_signal_t){kind, true, 0, notice});
    }
    return oriel_window_blame(window, call, status);
}

oriel_status_t oriel_put_count(oriel_window_t *window, const void *source, size_t size, int target,
                               ptrdiff_t disp, unsigned counter)
{
    return access_and_notify(window, __func__, source, target, disp, ORIEL_SIGNAL_COUNTER,
                             (oriel_notice_t){.tag = counter, .length = size});
}

oriel_status_t oriel_get_count(oriel_window_t *window, void *result, size_t size, int target,
                               ptrdiff_t disp, unsigned counter)
{
    return access_and_notify(window, __func__, result, target, disp, ORIEL_SIGNAL_COUNTER,
                             (oriel_notice_t){.is_get = 1, .tag = counter, .length = size});
}

oriel_status_t oriel_put_notify(oriel_window_t *window, const void *source, size_t size, int target,
                                ptrdiff_t disp, uint64_t tag)
{
    return access_and_notify(window, __func__, source, target, disp, ORIEL_SIGNAL_NOTICE,
                             (oriel_notice_t){.tag = tag, .length = size});
}

oriel_status_t oriel_get_notify(oriel_window_t *window, void *result, size_t size, int target,
                                ptrdiff_t disp, uint64_t tag)
{
    return access_and_notify(window, __func__, result, target, disp, ORIEL_SIGNAL_NOTICE,
                             (oriel_notice_t){.is_get = 1, .tag = tag, .length = size});
}

oriel_status_t oriel_counter_test(oriel_window_t *window, unsigned counter, uint64_t *value_p)
{
    oriel_status_t status = oriel_window_admit(window, 0);
    if (oriel_is_admitted(status) && (value_p == NULL || counter >= ORIEL_COUNTER_COUNT)) {
        status = value_p != NULL ? check_counter(counter) : oriel_fail_null("value_p");
    }
    return oriel_window_blame(window, __func__,
                              ORIEL_MAKE(status, notify, test_counter, window, counter, value_p));
}

oriel_status_t oriel_counter_wait(oriel_window_t *window, unsigned counter, uint64_t value)
{
    oriel_call_begin(__func__);
    oriel_status_t status = oriel_window_admit(window, 0);
    if (oriel_is_admitted(status) && counter >= ORIEL_COUNTER_COUNT) {
        status = check_counter(counter);
    }
    return oriel_window_blame(window, __func__,
                              ORIEL_MAKE(status, notify, await_counter, window, counter, value));
}

oriel_status_t oriel_notice_test(oriel_window_t *window, oriel_notice_t *notice_p, int *found_p)
{
    oriel_status_t status = window == NULL || notice_p == NULL || found_p == NULL
                                ? oriel_fail_null("window, notice_p or found_p")
                                : oriel_window_admit(window, 0);
    return oriel_window_blame(window, __func__,
                              ORIEL_MAKE(status, notify, test_queue, window, notice_p, found_p));
}

oriel_status_t oriel_notice_wait(oriel_window_t *window, oriel_notice_t *notice_p)
{
    oriel_call_begin(__func__);
    oriel_status_t status = window == NULL || notice_p == NULL
                                ? oriel_fail_null("window or notice_p")
                                : oriel_window_admit(window, 0);
    return oriel_window_blame(window, __func__,
                              ORIEL_MAKE(status, notify, await_queue, window, notice_p));
}
