#include "progress.h"

#include "mpi/context.h"
#include "serve.h"

/* Most waits for a message end within so many tests, and polling Oriel would only delay them. */
enum { QUICK_TESTS = 16 };

atomic_size_t layer_windows_to_serve;

void layer_serve_until(int (*done)(void *arg), void *arg)
{
    for (int test = 0; test < QUICK_TESTS; test++) {
        if (done(arg)) {
            return;
        }
    }
    (void)oriel_progress_until(osc_context, done, arg);
}

typedef struct request_test {
    MPI_Request *request;
    MPI_Status *status;
    int result;
} request_test_t;

static int test_request(void *arg)
{
    request_test_t *test = arg;
    int done = 0;
    test->result = HOST(Test)(test->request, &done, test->status);
    return done || test->result != MPI_SUCCESS;
}

int layer_wait_for_host(MPI_Request *request, MPI_Status *status)
{
    request_test_t test = {.request = request, .status = status};
    layer_serve_until(test_request, &test);
    return test.result;
}

typedef struct probe {
    int source;
    int tag;
    MPI_Comm comm;
    MPI_Status *status;
    int result;
} probe_t;

static int test_probe(void *arg)
{
    probe_t *probe = arg;
    int found = 0;
    probe->result = PMPI_Iprobe(probe->source, probe->tag, probe->comm, &found, probe->status);
    return found || probe->result != MPI_SUCCESS;
}

SERVE(Probe, int source, int tag, MPI_Comm comm, MPI_Status *status)
{
    if (!layer_should_serve()) {
        return HOST(Probe)(source, tag, comm, status);
    }
    probe_t probe = {.source = source, .tag = tag, .comm = comm, .status = status};
    layer_serve_until(test_probe, &probe);
    return probe.result;
}
