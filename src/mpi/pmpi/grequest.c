#include "grequest.h"

#include "serve.h"

_Atomic MPI_Request layer_idle_request = MPI_REQUEST_NULL;

static int describe(void *arg, MPI_Status *status)
{
    (void)arg;
    status->MPI_SOURCE = MPI_ANY_SOURCE;
    status->MPI_TAG = MPI_ANY_TAG;
    (void)PMPI_Status_set_cancelled(status, 0);
    return PMPI_Status_set_elements(status, MPI_BYTE, 0);
}

static int release(void *arg)
{
    (void)arg;
    return MPI_SUCCESS;
}

/* The operation cannot be called back, so it completes as if no one had asked. */
static int cancel(void *arg, int complete)
{
    (void)arg;
    (void)complete;
    return MPI_SUCCESS;
}

int layer_grequest_start(MPI_Request *request_p)
{
    return PMPI_Grequest_start(describe, release, cancel, NULL, request_p);
}

int layer_idle_request_open(void)
{
    MPI_Request request = layer_idle_request;
    int result = request == MPI_REQUEST_NULL ? layer_grequest_start(&request) : MPI_SUCCESS;
    if (result == MPI_SUCCESS) {
        layer_idle_request = request;
    }
    return result;
}

void layer_idle_request_close(void)
{
    MPI_Request request = atomic_exchange(&layer_idle_request, MPI_REQUEST_NULL);
    (void)PMPI_Grequest_complete(request);
    (void)HOST(Wait)(&request, MPI_STATUS_IGNORE);
}

void layer_progress_host(void *arg)
{
    (void)arg;
    MPI_Request request = layer_idle_request;
    int done = 0;
    if (request != MPI_REQUEST_NULL) {
        (void)HOST(Request_get_status)(request, &done, MPI_STATUS_IGNORE);
    }
}
