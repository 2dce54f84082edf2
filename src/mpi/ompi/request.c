#include "request.h"

#include "module.h"
#include "report.h"

/* Guards each module's list of requests, and the window that a request names. */
static opal_mutex_t owner_lock = OPAL_MUTEX_STATIC_INIT;

/* Open MPI takes the errors of a request without a window to the handler of MPI_COMM_WORLD. */
static void disown(ompi_request_t *request)
{
    if (request->req_type == OMPI_REQUEST_WIN) {
        opal_list_remove_item(&osc_module_of(request->req_mpi_object.win)->requests,
                              &request->super.super);
        request->req_type = OMPI_REQUEST_NOOP;
        request->req_mpi_object.win = NULL;
    }
}

void osc_request_disown_all(osc_module_t *module)
{
    OPAL_THREAD_LOCK(&owner_lock);
    while (!opal_list_is_empty(&module->requests)) {
        disown((ompi_request_t *)opal_list_get_first(&module->requests));
    }
    OPAL_THREAD_UNLOCK(&owner_lock);
}

static int request_free(ompi_request_t **request_p)
{
    ompi_request_t *request = *request_p;
    OPAL_THREAD_LOCK(&owner_lock);
    disown(request);
    OPAL_THREAD_UNLOCK(&owner_lock);
    OMPI_REQUEST_FINI(request);
    OBJ_RELEASE(request);
    *request_p = MPI_REQUEST_NULL;
    return MPI_SUCCESS;
}

/* The operation cannot be called back, so it completes as if no one had asked. */
static int request_cancel(ompi_request_t *request, int complete)
{
    (void)request;
    (void)complete;
    return MPI_SUCCESS;
}

static int report_failure(const ompi_request_t *request, oriel_status_t status)
{
    OPAL_THREAD_LOCK(&owner_lock);
    int error_class = request->req_type == OMPI_REQUEST_WIN
                          ? osc_report_on_window(request->req_mpi_object.win, osc_fail_as(status))
                          : osc_report(MPI_ERRORS_ARE_FATAL, osc_fail_as(status));
    OPAL_THREAD_UNLOCK(&owner_lock);
    return error_class;
}

/* Oriel calls this on application threads only, as Open MPI's completion needs. */
static void finish(void *arg, oriel_status_t status)
{
    ompi_request_t *request = arg;
    if (status != ORIEL_OK) {
        request->req_status.MPI_ERROR = report_failure(request, status);
    }
    (void)ompi_request_complete(request, true);
    OBJ_RELEASE(request);
}

int osc_request_adopt(ompi_win_t *win, oriel_request_t *started, ompi_request_t **request_p)
{
    *request_p = &ompi_request_empty;
    if (started == NULL) {
        return MPI_SUCCESS;
    }
    ompi_request_t *request = OBJ_NEW(ompi_request_t);
    if (request == NULL) {
        return osc_result(oriel_request_wait(started));
    }
    OMPI_REQUEST_INIT(request, false);
    request->req_type = OMPI_REQUEST_WIN;
    request->req_state = OMPI_REQUEST_ACTIVE;
    request->req_status = ompi_request_empty.req_status;
    request->req_mpi_object.win = win;
    request->req_free = request_free;
    request->req_cancel = request_cancel;

    OPAL_THREAD_LOCK(&owner_lock);
    opal_list_append(&osc_module_of(win)->requests, &request->super.super);
    OPAL_THREAD_UNLOCK(&owner_lock);

    /* One reference for the program and one for finish(), which may go in either order. */
    OBJ_RETAIN(request);
    *request_p = request;
    return osc_result(oriel_request_on_finish(started, finish, request));
}
