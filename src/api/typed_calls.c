/* The public calls that take datatypes, with and without a request. */
#include "api/typed.h"

#include <oriel/request.h>
#include <oriel/rma.h>

static oriel_status_t start(oriel_window_t *window, const char *name, const oriel_call_t *call)
{
    oriel_call_begin(name);
    return oriel_window_blame(window, name, oriel_call_start(window, call, NULL));
}

static oriel_status_t request(oriel_window_t *window, const char *name, const oriel_call_t *call,
                              oriel_request_t **request_p)
{
    oriel_call_begin(name);
    oriel_status_t status = request_p == NULL ? oriel_fail_null("request_p")
                                              : oriel_call_start(window, call, request_p);
    /* As in a local flush: an access that finished at once leaves no request to wait for. */
    atomic_thread_fence(memory_order_acq_rel);
    return oriel_window_blame(window, name, status);
}

oriel_status_t oriel_put_typed(oriel_window_t *window, const void *source, size_t source_count,
                               const oriel_datatype_t *source_type, int target, ptrdiff_t disp,
                               size_t target_count, const oriel_datatype_t *target_type)
{
    const oriel_call_t call = {.kind = ORIEL_ACCESS_PUT,
                               .source = {source, source_count, source_type},
                               .target = {NULL, target_count, target_type},
                               .rank = target,
                               .disp = disp};
    return start(window, __func__, &call);
}

oriel_status_t oriel_get_typed(oriel_window_t *window, void *result, size_t result_count,
                               const oriel_datatype_t *result_type, int target, ptrdiff_t disp,
                               size_t target_count, const oriel_datatype_t *target_type)
{
    const oriel_call_t call = {.kind = ORIEL_ACCESS_GET,
                               .result = {result, result_count, result_type},
                               .target = {NULL, target_count, target_type},
                               .rank = target,
                               .disp = disp};
    return start(window, __func__, &call);
}

oriel_status_t oriel_accumulate_typed(oriel_window_t *window, const void *source,
                                      size_t source_count, const oriel_datatype_t *source_type,
                                      int target, ptrdiff_t disp, size_t target_count,
                                      const oriel_datatype_t *target_type, oriel_op_t op)
{
    const oriel_call_t call = {.kind = ORIEL_ACCESS_ACCUMULATE,
                               .op = op,
                               .source = {source, source_count, source_type},
                               .target = {NULL, target_count, target_type},
                               .rank = target,
                               .disp = disp};
    return start(window, __func__, &call);
}

oriel_status_t oriel_get_accumulate_typed(oriel_window_t *window, const void *source,
                                          size_t source_count, const oriel_datatype_t *source_type,
                                          void *result, size_t result_count,
                                          const oriel_datatype_t *result_type, int target,
                                          ptrdiff_t disp, size_t target_count,
                                          const oriel_datatype_t *target_type, oriel_op_t op)
{
    const oriel_call_t call = {.kind = ORIEL_ACCESS_FETCH,
                               .op = op,
                               .source = {source, source_count, source_type},
                               .result = {result, result_count, result_type},
                               .target = {NULL, target_count, target_type},
                               .rank = target,
                               .disp = disp};
    return start(window, __func__, &call);
}

oriel_status_t oriel_rput(oriel_window_t *window, const void *source, size_t source_count,
                          const oriel_datatype_t *source_type, int target, ptrdiff_t disp,
                          size_t target_count, const oriel_datatype_t *target_type,
                          oriel_request_t **request_p)
{
    const oriel_call_t call = {.kind = ORIEL_ACCESS_PUT,
                               .source = {source, source_count, source_type},
                               .target = {NULL, target_count, target_type},
                               .rank = target,
                               .disp = disp};
    return request(window, __func__, &call, request_p);
}

oriel_status_t oriel_rget(oriel_window_t *window, void *result, size_t result_count,
                          const oriel_datatype_t *result_type, int target, ptrdiff_t disp,
                          size_t target_count, const oriel_datatype_t *target_type,
                          oriel_request_t **request_p)
{
    const oriel_call_t call = {.kind = ORIEL_ACCESS_GET,
                               .result = {result, result_count, result_type},
                               .target = {NULL, target_count, target_type},
                               .rank = target,
                               .disp = disp};
    return request(window, __func__, &call, request_p);
}

oriel_status_t oriel_raccumulate(oriel_window_t *window, const void *source, size_t source_count,
                                 const oriel_datatype_t *source_type, int target, ptrdiff_t disp,
                                 size_t target_count, const oriel_datatype_t *target_type,
                                 oriel_op_t op, oriel_request_t **request_p)
{
    const oriel_call_t call = {.kind = ORIEL_ACCESS_ACCUMULATE,
                               .op = op,
                               .source = {source, source_count, source_type},
                               .target = {NULL, target_count, target_type},
                               .rank = target,
                               .disp = disp};
    return request(window, __func__, &call, request_p);
}

oriel_status_t oriel_rget_accumulate(oriel_window_t *window, const void *source,
                                     size_t source_count, const oriel_datatype_t *source_type,
                                     void *result, size_t result_count,
                                     const oriel_datatype_t *result_type, int target,
                                     ptrdiff_t disp, size_t target_count,
                                     const oriel_datatype_t *target_type, oriel_op_t op,
                                     oriel_request_t **request_p)
{
    const oriel_call_t call = {.kind = ORIEL_ACCESS_FETCH,
                               .op = op,
                               .source = {source, source_count, source_type},
                               .result = {result, result_count, result_type},
                               .target = {NULL, target_count, target_type},
                               .rank = target,
                               .disp = disp};
    return request(window, __func__, &call, request_p);
}
