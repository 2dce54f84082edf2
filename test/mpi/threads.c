/* MPI_THREAD_MULTIPLE. */
#include "harness.h"

#include <pthread.h>

enum { THREADS = 8, ROUNDS = 20 };

typedef struct worker {
    pthread_t thread;
    int index;
    const fixture_t *fixture;
    MPI_Comm comm;
    MPI_Datatype shared_type;
} worker_t;

static void run_workers(const fixture_t *f, void *(*work)(void *))
{
    MPI_Datatype shared_type = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(2, MPI_INT, &shared_type);
    MPI_Type_commit(&shared_type);
    worker_t workers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (worker_t){.index = i, .fixture = f, .shared_type = shared_type};
        MPI_Comm_dup(f->comm, &workers[i].comm);
    }
    for (int i = 0; i < THREADS; i++) {
        CHECK_EQUAL(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        CHECK_EQUAL(pthread_join(workers[i].thread, NULL), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        MPI_Comm_free(&workers[i].comm);
    }
    MPI_Type_free(&shared_type);
}

/* Cells 0 and 1 are counters, and each thread has one cell after those. */
static void *access_window(void *arg)
{
    const worker_t *worker = arg;
    const fixture_t *f = worker->fixture;
    MPI_Aint start = f->starts[f->right];
    const int ones[] = {1, 1};
    for (int round = 1; round <= ROUNDS; round++) {
        MPI_Datatype own = MPI_DATATYPE_NULL;
        MPI_Type_create_indexed_block(1, 1, (int[]){2 + worker->index}, MPI_INT, &own);
        MPI_Type_commit(&own);
        int ticket = 0;
        int fetched = 0;
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Accumulate(ones, 2, MPI_INT, 0, f->starts[0], 1, worker->shared_type, MPI_SUM, f->win);
        MPI_Fetch_and_op(ones, &ticket, MPI_INT, 0, f->starts[0], MPI_SUM, f->win);
        MPI_Put(&round, 1, MPI_INT, f->right, start, 1, own, f->win);
        MPI_Win_flush_all(f->win);
        MPI_Rget(&fetched, 1, MPI_INT, f->right, start, 1, own, f->win, &request);
        MPI_Type_free(&own);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK_EQUAL(fetched, round);
        CHECK(ticket >= 2 * round - 1);
    }
    return NULL;
}

static void threads_share_epoch(const fixture_t *f)
{
    run_workers(f, access_window);
    fixture_settle(f);
    if (f->rank == 0) {
        CHECK_EQUAL(((int *)f->base)[0], 2 * ROUNDS * THREADS * f->size);
        CHECK_EQUAL(((int *)f->base)[1], ROUNDS * THREADS * f->size);
    }
}

enum { SHAPES = 300 };

/* Each thread evicts the conversions of the others, while they use them. */
static void *get_with_fresh_types(void *arg)
{
    const worker_t *worker = arg;
    const fixture_t *f = worker->fixture;
    for (int round = 0; round < 10 * SHAPES; round++) {
        int stride = 1 + (round + 37 * worker->index) % SHAPES;
        int fetched[2] = {0};
        MPI_Datatype type = MPI_DATATYPE_NULL;
        MPI_Type_vector(2, 1, stride, MPI_INT, &type);
        MPI_Type_commit(&type);
        MPI_Get(fetched, 2, MPI_INT, f->rank, f->starts[f->rank], 1, type, f->win);
        MPI_Type_free(&type);
        MPI_Win_flush(f->rank, f->win);
        CHECK_EQUAL(fetched[1], stride);
    }
    return NULL;
}

static void threads_make_types(const fixture_t *f)
{
    for (int i = 0; i <= SHAPES; i++) {
        ((int *)f->base)[i] = i;
    }
    fixture_settle(f);
    run_workers(f, get_with_fresh_types);
}

static void *make_window(void *arg)
{
    const worker_t *worker = arg;
    fixture_t f = fixture_open(worker->comm, flavors[worker->index % FLAVOR_COUNT], sizeof(int));
    MPI_Win_fence(0, f.win);
    MPI_Put(&worker->index, 1, MPI_INT, f.right, f.starts[f.right], 1, MPI_INT, f.win);
    MPI_Win_fence(0, f.win);
    CHECK_EQUAL(*(int *)f.base, worker->index);
    fixture_close(&f);
    return NULL;
}

/* Run alone, its threads also race to open the context. */
static void threads_make_windows(const fixture_t *world)
{
    run_workers(world, make_window);
}

const test_case_t thread_cases[] = {
    {"threads_share_epoch", threads_share_epoch, sizeof(int[2 + THREADS]), true},
    {"threads_make_types", threads_make_types, sizeof(int[1 + SHAPES]), true},
    {"threads_make_windows", threads_make_windows, 0, false},
    {0},
};
