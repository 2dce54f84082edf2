/* The public calls on requests. */
#include "base/error.h"
#include "net/wait.h"

oriel_status_t oriel_request_test(oriel_request_t *request, int *done_p)
{
    if (done_p == NULL) {
        return oriel_blame(__func__, oriel_fail_null("done_p"));
    }
    if (request != NULL && !oriel_request_is_finished(request)) {
        oriel_lane_glance(oriel_request_lane(request));
    }
    *done_p = request == NULL || oriel_request_is_finished(request);
    return request != NULL && *done_p ? oriel_blame(__func__, oriel_request_conclude(request))
                                      : ORIEL_OK;
}

oriel_status_t oriel_request_wait(oriel_request_t *request)
{
    if (request == NULL) {
        return ORIEL_OK;
    }
    oriel_call_begin(__func__);
    oriel_request_await(request);
    return oriel_blame(__func__, oriel_request_conclude(request));
}

oriel_status_t oriel_request_on_finish(oriel_request_t *request,
                                       void (*callback)(void *arg, oriel_status_t status),
                                       void *arg)
{
    if (callback == NULL) {
        return oriel_blame(__func__, oriel_fail_null("callback"));
    }
    if (request == NULL) {
        callback(arg, ORIEL_OK);
    } else {
        oriel_request_set_callback(request, callback, arg);
    }
    return ORIEL_OK;
}
