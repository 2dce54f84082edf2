/* The public calls that make an access and notify its target. */
#include "epoch/notify.h"

#include "api/typed.h"

static oriel_notice_t notice_of(const oriel_window_t *window, const oriel_access_t *access,
                                uint64_t tag)
{
    const oriel_range_t range = access->end > 0 ? oriel_access_range(access) : (oriel_range_t){0};
    return (oriel_notice_t){.source = oriel_window_rank(window),
                            .is_get =
                                access->kind == ORIEL_ACCESS_GET || access->op == ORIEL_OP_NO_OP,
                            .tag = tag,
                            .offset = (ptrdiff_t)range.low,
                            .length = range.high - range.low};
}

static oriel_status_t check_notification(oriel_notify_by_t by, uint64_t tag)
{
    if (by != ORIEL_BY_COUNTER && by != ORIEL_BY_NOTICE) {
        return oriel_fail(ORIEL_ERR_ARGUMENT, "%d is not a way to notify", (int)by);
    }
    return by == ORIEL_BY_COUNTER ? oriel_counter_check(tag) : ORIEL_OK;
}

/*
 * A short source has been copied, or has been flushed for the signal. UCX may send a longer one
 * from where it lies, so a call that frees it waits for that, once the signal is on its way.
 */
static oriel_status_t access_and_notify(oriel_window_t *window, oriel_access_t *access, int rank,
                                        ptrdiff_t disp, oriel_notify_by_t by, uint64_t tag)
{
    oriel_request_t *request = NULL;
    access->notified = true;
    if (access->frees_source && !oriel_access_goes_with_signal(access)) {
        access->request_p = &request;
    }
    oriel_status_t status = check_notification(by, tag);
    if (status == ORIEL_OK) {
        status = oriel_access_start(window, rank, disp, access);
    }
    access->request_p = NULL;
    if (status == ORIEL_OK) {
        const oriel_signal_t signal = {.kind = by == ORIEL_BY_COUNTER ? ORIEL_SIGNAL_COUNTER
                                                                      : ORIEL_SIGNAL_NOTICE,
                                       .after_data = true,
                                       .notice = notice_of(window, access, tag),
                                       .access = access};
        status = oriel_notify(window, rank, &signal);
    }
    if (request != NULL) {
        oriel_request_await(request);
        oriel_keep_first(&status, oriel_request_conclude(request));
    }
    return status;
}

static oriel_status_t notify_bytes(oriel_window_t *window, const char *name,
                                   oriel_access_kind_t kind, const void *buffer, size_t size,
                                   int target, ptrdiff_t disp, oriel_notify_by_t by, uint64_t tag)
{
    oriel_call_begin(name);
    oriel_access_t access;
    oriel_status_t status = oriel_access_of_bytes(&access, kind, buffer, size, target);
    if (status == ORIEL_OK) {
        status = access_and_notify(window, &access, target, disp, by, tag);
    }
    return oriel_window_blame(window, name, status);
}

static oriel_status_t notify_typed(oriel_window_t *window, const char *name,
                                   const oriel_call_t *call, oriel_notify_by_t by, uint64_t tag)
{
    oriel_call_begin(name);
    oriel_access_t access;
    oriel_status_t status = oriel_call_translate(window, call, &access);
    if (status == ORIEL_OK) {
        access.frees_source = !oriel_access_fetches(&access);
        status = access_and_notify(window, &access, call->rank, call->disp, by, tag);
    }
    return oriel_window_blame(window, name, status);
}

oriel_status_t oriel_put_count(oriel_window_t *window, const void *source, size_t size, int target,
                               ptrdiff_t disp, unsigned counter)
{
    return notify_bytes(window, __func__, ORIEL_ACCESS_PUT, source, size, target, disp,
                        ORIEL_BY_COUNTER, counter);
}

oriel_status_t oriel_get_count(oriel_window_t *window, void *result, size_t size, int target,
                               ptrdiff_t disp, unsigned counter)
{
    return notify_bytes(window, __func__, ORIEL_ACCESS_GET, result, size, target, disp,
                        ORIEL_BY_COUNTER, counter);
}

oriel_status_t oriel_put_notify(oriel_window_t *window, const void *source, size_t size, int target,
                                ptrdiff_t disp, uint64_t tag)
{
    return notify_bytes(window, __func__, ORIEL_ACCESS_PUT, source, size, target, disp,
                        ORIEL_BY_NOTICE, tag);
}

oriel_status_t oriel_get_notify(oriel_window_t *window, void *result, size_t size, int target,
                                ptrdiff_t disp, uint64_t tag)
{
    return notify_bytes(window, __func__, ORIEL_ACCESS_GET, result, size, target, disp,
                        ORIEL_BY_NOTICE, tag);
}

oriel_status_t oriel_put_typed_notify(oriel_window_t *window, const void *source,
                                      size_t source_count, const oriel_datatype_t *source_type,
                                      int target, ptrdiff_t disp, size_t target_count,
                                      const oriel_datatype_t *target_type, oriel_notify_by_t by,
                                      uint64_t tag)
{
    const oriel_call_t call = {.kind = ORIEL_ACCESS_PUT,
                               .source = {source, source_count, source_type},
                               .target = {NULL, target_count, target_type},
                               .rank = target,
                               .disp = disp};
    return notify_typed(window, __func__, &call, by, tag);
}

oriel_status_t oriel_get_typed_notify(oriel_window_t *window, void *result, size_t result_count,
                                      const oriel_datatype_t *result_type, int target,
                                      ptrdiff_t disp, size_t target_count,
                                      const oriel_datatype_t *target_type, oriel_notify_by_t by,
                                      uint64_t tag)
{
    const oriel_call_t call = {.kind = ORIEL_ACCESS_GET,
                               .result = {result, result_count, result_type},
                               .target = {NULL, target_count, target_type},
                               .rank = target,
                               .disp = disp};
    return notify_typed(window, __func__, &call, by, tag);
}

oriel_status_t oriel_accumulate_typed_notify(oriel_window_t *window, const void *source,
                                             size_t source_count,
                                             const oriel_datatype_t *source_type, int target,
                                             ptrdiff_t disp, size_t target_count,
                                             const oriel_datatype_t *target_type, oriel_op_t op,
                                             oriel_notify_by_t by, uint64_t tag)
{
    const oriel_call_t call = {.kind = ORIEL_ACCESS_ACCUMULATE,
                               .op = op,
                               .source = {source, source_count, source_type},
                               .target = {NULL, target_count, target_type},
                               .rank = target,
                               .disp = disp};
    return notify_typed(window, __func__, &call, by, tag);
}

oriel_status_t oriel_get_accumulate_typed_notify(
    oriel_window_t *window, const void *source, size_t source_count,
    const oriel_datatype_t *source_type, void *result, size_t result_count,
    const oriel_datatype_t *result_type, int target, ptrdiff_t disp, size_t target_count,
    const oriel_datatype_t *target_type, oriel_op_t op, oriel_notify_by_t by, uint64_t tag)
{
    const oriel_call_t call = {.kind = ORIEL_ACCESS_FETCH,
                               .op = op,
                               .source = {source, source_count, source_type},
                               .result = {result, result_count, result_type},
                               .target = {NULL, target_count, target_type},
                               .rank = target,
                               .disp = disp};
    return notify_typed(window, __func__, &call, by, tag);
}
