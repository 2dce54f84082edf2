/*
 * The calls that wait for requests or test them. Hosts' tests of several requests have faults that
 * their waits lack, so such a wait stays the host's unless Oriel's requests need a loop.
 */
#include "progress.h"
#include "request.h"
#include "serve.h"

#include <stdlib.h>

static inline layer_request_t *settle(const char *call, int count, const MPI_Request *requests,
                                      bool wait)
{
    if (!layer_has_requests()) {
        return NULL;
    }
    layer_call = call;
    return layer_requests_settle(count, requests, wait);
}

/* After a call of the host's that has completed the one request. */
static int end_one(layer_request_t *failed, int result)
{
    return failed != NULL ? layer_requests_raise(failed, failed->error_class) : result;
}

/* After one that has completed all @p count. */
static int end_all(layer_request_t *failed, int result, int count, MPI_Status *statuses)
{
    if (failed == NULL) {
        return result;
    }
    if (statuses != MPI_STATUSES_IGNORE) {
        for (int i = 0; i < count && result == MPI_SUCCESS; i++) {
            statuses[i].MPI_ERROR = MPI_SUCCESS;
        }
        for (const layer_request_t *request = failed; request != NULL; request = request->next) {
            statuses[request->index].MPI_ERROR = request->error_class;
        }
    }
    return layer_requests_raise(failed, MPI_ERR_IN_STATUS);
}

/* Completes only the first of the @p failed, and returns its index. */
static int take_first(layer_request_t *failed, MPI_Request *requests, MPI_Status *status)
{
    layer_requests_put_back(failed->next);
    failed->next = NULL;
    (void)HOST(Wait)(&requests[failed->index], status);
    return failed->index;
}

/* The arguments of a call on several requests. */
typedef struct test {
    const char *call;
    int count;
    MPI_Request *requests;
    int *indices;
    MPI_Status *statuses;
    int *done_p; /* a flag, or the number of indices */
    int result;
} test_t;

static int test_any(void *arg)
{
    test_t *t = arg;
    layer_request_t *failed = settle(t->call, t->count, t->requests, false);
    if (failed == NULL) {
        t->result = HOST(Testany)(t->count, t->requests, t->indices, t->done_p, t->statuses);
        return t->result != MPI_SUCCESS || *t->done_p;
    }
    *t->indices = take_first(failed, t->requests, t->statuses);
    *t->done_p = 1;
    t->result = end_one(failed, MPI_SUCCESS);
    return 1;
}

static int test_some(void *arg)
{
    test_t *t = arg;
    layer_request_t *failed = settle(t->call, t->count, t->requests, false);
    if (failed == NULL) {
        t->result = HOST(Testsome)(t->count, t->requests, t->done_p, t->indices, t->statuses);
        return t->result != MPI_SUCCESS || *t->done_p != 0;
    }
    bool ignored = t->statuses == MPI_STATUSES_IGNORE;
    *t->indices = take_first(failed, t->requests, ignored ? MPI_STATUS_IGNORE : t->statuses);
    *t->done_p = 1;
    failed->index = 0;
    t->result = end_all(failed, MPI_SUCCESS, 1, t->statuses);
    return 1;
}

SERVE(Wait, MPI_Request *request_p, MPI_Status *status)
{
    layer_request_t *failed = settle(THIS_CALL, 1, request_p, true);
    return end_one(failed, layer_should_serve() ? layer_wait_for_host(request_p, status)
                                                : HOST(Wait)(request_p, status));
}

SERVE(Test, MPI_Request *request_p, int *done_p, MPI_Status *status)
{
    layer_request_t *failed = settle(THIS_CALL, 1, request_p, false);
    return end_one(failed, HOST(Test)(request_p, done_p, status));
}

SERVE(Waitall, int count, MPI_Request requests[], MPI_Status statuses[])
{
    layer_request_t *failed = settle(THIS_CALL, count, requests, true);
    return end_all(failed, HOST(Waitall)(count, requests, statuses), count, statuses);
}

/* Unless it has statuses to fill, MPICH 4.0 aborts on a long list with a generalized request. */
static int test_all_in_host(int count, MPI_Request *requests, int *done_p, MPI_Status *statuses)
{
    MPI_Status *spare = statuses == MPI_STATUSES_IGNORE && count > 0 && layer_has_had_requests
                            ? calloc((size_t)count, sizeof(*spare))
                            : NULL;
    int result = HOST(Testall)(count, requests, done_p, spare != NULL ? spare : statuses);
    free(spare);
    return result;
}

SERVE(Testall, int count, MPI_Request requests[], int *done_p, MPI_Status statuses[])
{
    layer_request_t *failed = settle(THIS_CALL, count, requests, false);
    int result = test_all_in_host(count, requests, done_p, statuses);
    if (result == MPI_SUCCESS && !*done_p) {
        layer_requests_put_back(failed);
        return MPI_SUCCESS;
    }
    return end_all(failed, result, count, statuses);
}

SERVE(Waitany, int count, MPI_Request requests[], int *index_p, MPI_Status *status)
{
    if (!layer_requests_are_among(count, requests)) {
        return HOST(Waitany)(count, requests, index_p, status);
    }
    int done = 0;
    test_t test = {THIS_CALL, count, requests, index_p, status, &done, MPI_SUCCESS};
    layer_serve_until(test_any, &test);
    return test.result;
}

SERVE(Testany, int count, MPI_Request requests[], int *index_p, int *done_p, MPI_Status *status)
{
    test_t test = {THIS_CALL, count, requests, index_p, status, done_p, MPI_SUCCESS};
    (void)test_any(&test);
    return test.result;
}

SERVE(Waitsome, int count, MPI_Request requests[], int *done_count_p, int indices[],
      MPI_Status statuses[])
{
    if (!layer_requests_are_among(count, requests)) {
        return HOST(Waitsome)(count, requests, done_count_p, indices, statuses);
    }
    test_t test = {THIS_CALL, count, requests, indices, statuses, done_count_p, MPI_SUCCESS};
    layer_serve_until(test_some, &test);
    return test.result;
}

SERVE(Testsome, int count, MPI_Request requests[], int *done_count_p, int indices[],
      MPI_Status statuses[])
{
    test_t test = {THIS_CALL, count, requests, indices, statuses, done_count_p, MPI_SUCCESS};
    (void)test_some(&test);
    return test.result;
}

/* These leave the requests as they are, so a failure is reported by the call that completes it. */

SERVE(Request_get_status, MPI_Request request, int *done_p, MPI_Status *status)
{
    layer_requests_put_back(settle(THIS_CALL, 1, &request, false));
    return HOST(Request_get_status)(request, done_p, status);
}

SERVE(Request_get_status_all, int count, const MPI_Request requests[], int *done_p,
      MPI_Status statuses[])
{
    layer_requests_put_back(settle(THIS_CALL, count, requests, false));
    return HOST(Request_get_status_all)(count, requests, done_p, statuses);
}

SERVE(Request_get_status_any, int count, const MPI_Request requests[], int *index_p, int *done_p,
      MPI_Status *status)
{
    layer_requests_put_back(settle(THIS_CALL, count, requests, false));
    return HOST(Request_get_status_any)(count, requests, index_p, done_p, status);
}

SERVE(Request_get_status_some, int count, const MPI_Request requests[], int *done_count_p,
      int indices[], MPI_Status statuses[])
{
    layer_requests_put_back(settle(THIS_CALL, count, requests, false));
    return HOST(Request_get_status_some)(count, requests, done_count_p, indices, statuses);
}
