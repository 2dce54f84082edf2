#include "progress.h"

#include "mpi/context.h"
#include "mpi/error.h"
#include "serve.h"

#include <pthread.h>

/* Most waits for a message end within so many tests, and polling Oriel would only delay them. */
enum { QUICK_TESTS = 16 };

atomic_size_t layer_windows_to_serve;

static pthread_mutex_t keyval_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int barrier_keyval = MPI_KEYVAL_INVALID;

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

static int copy_mark(MPI_Comm comm, int keyval, void *arg, void *value, void *copy_p, int *copied_p)
{
    (void)comm;
    (void)keyval;
    (void)arg;
    *(void **)copy_p = value;
    *copied_p = 1;
    return MPI_SUCCESS;
}

static bool is_marked(MPI_Comm comm)
{
    int keyval = barrier_keyval;
    void *value = NULL;
    int found = 0;
    return keyval != MPI_KEYVAL_INVALID && comm != MPI_COMM_NULL &&
           PMPI_Comm_get_attr(comm, keyval, &value, &found) == MPI_SUCCESS && found;
}

int layer_serve_in_barriers(MPI_Comm comm)
{
    if (is_marked(comm)) {
        return MPI_SUCCESS;
    }
    pthread_mutex_lock(&keyval_lock);
    int keyval = barrier_keyval;
    if (keyval == MPI_KEYVAL_INVALID &&
        PMPI_Comm_create_keyval(copy_mark, MPI_COMM_NULL_DELETE_FN, &keyval, NULL) == MPI_SUCCESS) {
        barrier_keyval = keyval;
    }
    pthread_mutex_unlock(&keyval_lock);
    return PMPI_Comm_set_attr(comm, barrier_keyval, NULL) == MPI_SUCCESS
               ? MPI_SUCCESS
               : osc_fail(MPI_ERR_NO_MEM, "there is no memory for a communicator's attribute");
}

void layer_forget_barriers(void)
{
    barrier_keyval = MPI_KEYVAL_INVALID;
}

SERVE(Barrier, MPI_Comm comm)
{
    if (!is_marked(comm)) {
        return HOST(Barrier)(comm);
    }
    MPI_Request request = MPI_REQUEST_NULL;
    int result = PMPI_Ibarrier(comm, &request);
    return result == MPI_SUCCESS ? layer_wait_for_host(&request, MPI_STATUS_IGNORE) : result;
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

static int await_message(int source, int tag, MPI_Comm comm, MPI_Status *status)
{
    probe_t probe = {.source = source, .tag = tag, .comm = comm, .status = status};
    layer_serve_until(test_probe, &probe);
    return probe.result;
}

SERVE(Probe, int source, int tag, MPI_Comm comm, MPI_Status *status)
{
    return layer_should_serve() ? await_message(source, tag, comm, status)
                                : HOST(Probe)(source, tag, comm, status);
}

/* The receive stays the host's, since MPICH gives the errors of a request to another handler. */
SERVE(Recv, void *buffer, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
      MPI_Status *status)
{
    int result =
        layer_should_serve() ? await_message(source, tag, comm, MPI_STATUS_IGNORE) : MPI_SUCCESS;
    return result == MPI_SUCCESS ? HOST(Recv)(buffer, count, datatype, source, tag, comm, status)
                                 : result;
}
