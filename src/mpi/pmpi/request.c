#include "request.h"

#include "grequest.h"
#include "mpi/context.h"
#include "raise.h"
#include "shadow.h"

#include <stdlib.h>
#include <string.h>

atomic_size_t layer_request_count;
atomic_bool layer_has_had_requests;

static osc_handles_t requests;

static bool remember(layer_request_t *request)
{
    bool added = osc_handles_add(&requests, OSC_KEY(request->handle), request);
    layer_request_count += added;
    atomic_store_explicit(&layer_has_had_requests, true, memory_order_relaxed);
    return added;
}

/* This comes before the host may give the handle to another request. */
static void forget(const layer_request_t *request)
{
    osc_handles_remove(&requests, OSC_KEY(request->handle));
    layer_request_count--;
}

static void destroy(layer_request_t *request)
{
    free(request->cause);
    free(request);
}

static bool track(MPI_Win win, oriel_request_t *started, MPI_Request *request_p)
{
    layer_request_t *request = malloc(sizeof(*request));
    if (request == NULL || layer_grequest_start(request_p) != MPI_SUCCESS) {
        free(request);
        return false;
    }
    *request = (layer_request_t){.oriel = started, .handle = *request_p, .win = win};
    if (!remember(request)) {
        (void)PMPI_Grequest_complete(*request_p);
        (void)HOST(Request_free)(request_p);
        free(request);
        return false;
    }
    return true;
}

int layer_request_adopt(MPI_Win win, oriel_request_t *started, MPI_Request *request_p)
{
    if (started != NULL && request_p != NULL && track(win, started, request_p)) {
        return MPI_SUCCESS;
    }
    int result = osc_result(oriel_request_wait(started));
    if (request_p == NULL) {
        return osc_fail(MPI_ERR_ARG, "there is no place for the request");
    }
    *request_p = MPI_REQUEST_NULL;
    /* The host makes no finished request more cheaply than this. */
    if (result == MPI_SUCCESS &&
        PMPI_Isend(NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, layer_self, request_p) != MPI_SUCCESS) {
        return osc_fail(MPI_ERR_NO_MEM, "there is no memory for a request");
    }
    return result;
}

bool layer_requests_are_among(int count, const MPI_Request *handles)
{
    for (int i = 0; i < count && handles != NULL && layer_has_requests(); i++) {
        if (osc_handles_find(&requests, OSC_KEY(handles[i])) != NULL) {
            return true;
        }
    }
    return false;
}

/* Returns whether it has finished. */
static bool finish(layer_request_t *request, bool wait)
{
    if (request->oriel == NULL) {
        return true;
    }
    int done = 1;
    oriel_status_t status =
        wait ? oriel_request_wait(request->oriel) : oriel_request_test(request->oriel, &done);
    if (!done) {
        return false;
    }
    request->oriel = NULL;
    if (status != ORIEL_OK) {
        request->error_class = osc_fail_as(status);
        request->cause = strdup(osc_cause());
    }
    (void)PMPI_Grequest_complete(request->handle);
    return true;
}

layer_request_t *layer_requests_settle(int count, const MPI_Request *handles, bool wait)
{
    layer_request_t *failed = NULL;
    layer_request_t **end = &failed;
    for (int i = 0; i < count && handles != NULL && layer_has_requests(); i++) {
        layer_request_t *request = osc_handles_find(&requests, OSC_KEY(handles[i]));
        if (request == NULL || !finish(request, wait)) {
            continue;
        }
        forget(request);
        if (request->error_class == MPI_SUCCESS) {
            destroy(request);
        } else {
            request->index = i;
            request->next = NULL;
            *end = request;
            end = &request->next;
        }
    }
    return failed;
}

/* The window may have been freed since. */
int layer_requests_raise(layer_request_t *failed, int error_class)
{
    MPI_Win win = failed->win;
    osc_set_cause("%s", failed->cause != NULL ? failed->cause : "an operation has failed");
    for (layer_request_t *next = NULL; failed != NULL; failed = next) {
        next = failed->next;
        destroy(failed);
    }
    if (osc_handles_find(&layer_windows, OSC_KEY(win)) != NULL) {
        return layer_raise_on_window(win, error_class);
    }
    return osc_has_world() ? layer_raise_on_comm(MPI_COMM_WORLD, error_class) : error_class;
}

void layer_requests_put_back(layer_request_t *failed)
{
    for (layer_request_t *next = NULL; failed != NULL; failed = next) {
        next = failed->next;
        failed->next = NULL;
        if (!remember(failed)) {
            (void)layer_requests_raise(failed, failed->error_class);
        }
    }
}

static void ignore(void *arg, oriel_status_t status)
{
    (void)arg;
    (void)status;
}

/* The standard forbids it, but hosts allow it. The end of the epoch completes the operation. */
SERVE(Request_free, MPI_Request *request_p)
{
    layer_request_t *request = request_p != NULL && layer_has_requests()
                                   ? osc_handles_find(&requests, OSC_KEY(*request_p))
                                   : NULL;
    if (request != NULL) {
        forget(request);
        if (request->oriel != NULL) {
            (void)oriel_request_on_finish(request->oriel, ignore, NULL);
            (void)PMPI_Grequest_complete(request->handle);
        }
        destroy(request);
    }
    return HOST(Request_free)(request_p);
}
