/* Requests in every wait and test call, among the host's own and null ones. */
#include "harness.h"

#include <string.h>

enum { SLOTS = 9, INTS = 20000, BYTES = 4 * INTS * sizeof(int) };

typedef struct batch {
    MPI_Request requests[SLOTS];
    MPI_Status statuses[SLOTS]; /* Of the requests that have ended, each with its MPI_ERROR. */
} batch_t;

static batch_t empty_batch(void)
{
    batch_t batch = {0};
    for (int i = 0; i < SLOTS; i++) {
        batch.requests[i] = MPI_REQUEST_NULL;
    }
    return batch;
}

static int count_open(const batch_t *b)
{
    int count = 0;
    for (int i = 0; i < SLOTS; i++) {
        count += b->requests[i] != MPI_REQUEST_NULL;
    }
    return count;
}

static int first_open(const batch_t *b)
{
    int index = 0;
    while (b->requests[index] == MPI_REQUEST_NULL) {
        index++;
    }
    return index;
}

static void note_end(batch_t *b, int index, const MPI_Status *status, int code)
{
    CHECK(index >= 0 && index < SLOTS && b->requests[index] == MPI_REQUEST_NULL);
    b->statuses[index] = *status;
    b->statuses[index].MPI_ERROR = code;
}

/* The code of one request, from a call that completes several and returned @p code. */
static int code_among(int code, const MPI_Status *status)
{
    CHECK(code == MPI_SUCCESS || class_of(code) == MPI_ERR_IN_STATUS);
    return code == MPI_SUCCESS ? code : status->MPI_ERROR;
}

/* Each step makes one call, which blocks or not, on a batch that has an open request. */
typedef void step_t(batch_t *b, bool blocks);

static void step_one(batch_t *b, bool blocks)
{
    MPI_Status status;
    int index = first_open(b);
    int done = 1;
    int code = blocks ? MPI_Wait(&b->requests[index], &status)
                      : MPI_Test(&b->requests[index], &done, &status);
    if (done) {
        note_end(b, index, &status, code);
    }
}

static void step_any(batch_t *b, bool blocks)
{
    MPI_Status status;
    int index = -1;
    int done = 1;
    int open = count_open(b);
    int code = blocks ? MPI_Waitany(SLOTS, b->requests, &index, &status)
                      : MPI_Testany(SLOTS, b->requests, &index, &done, &status);
    CHECK_EQUAL(count_open(b), open - (done != 0));
    if (done) {
        note_end(b, index, &status, code);
    } else {
        CHECK_EQUAL(index, MPI_UNDEFINED);
    }
}

static void step_some(batch_t *b, bool blocks)
{
    MPI_Status statuses[SLOTS];
    int indices[SLOTS];
    int count = -1;
    int open = count_open(b);
    int code =
        (blocks ? MPI_Waitsome : MPI_Testsome)(SLOTS, b->requests, &count, indices, statuses);
    CHECK(count >= blocks && count_open(b) == open - count);
    for (int i = 0; i < count; i++) {
        note_end(b, indices[i], &statuses[i], code_among(code, &statuses[i]));
    }
}

static void step_all(batch_t *b, bool blocks)
{
    const batch_t before = *b;
    MPI_Status statuses[SLOTS];
    int done = 1;
    int code = blocks ? MPI_Waitall(SLOTS, b->requests, statuses)
                      : MPI_Testall(SLOTS, b->requests, &done, statuses);
    CHECK(code != MPI_SUCCESS || count_open(b) == (done ? 0 : count_open(&before)));
    for (int i = 0; i < SLOTS; i++) {
        if (b->requests[i] != before.requests[i]) {
            note_end(b, i, &statuses[i], code_among(code, &statuses[i]));
        }
    }
}

static step_t *const steps[] = {step_one, step_any, step_some, step_all};

/* A way is a step, and whether it blocks. */
enum { WAYS = 2 * COUNT_OF(steps) };

static void finish(batch_t *b, int way)
{
    while (count_open(b) > 0) {
        steps[way / 2](b, way % 2);
    }
}

/* Large enough to be still under way when their calls return. */
static int fetched[2][INTS];
static int sent[INTS];
static int received;

enum { RECEIVE = 2 };

/* Reads quarters 0 and 1 of the right neighbour, and writes @p round to 2 and 3. */
static batch_t start_batch(const fixture_t *f, int round)
{
    const MPI_Aint part = BYTES / 4;
    int to = f->right;
    MPI_Aint at = f->starts[to];
    int *cells = f->base;
    for (int i = 0; i < INTS; i++) {
        cells[i] = cells[INTS + i] = sent[i] = round;
    }
    fixture_settle(f);

    batch_t b = empty_batch();
    MPI_Request *r = b.requests;
    MPI_Rget(fetched[0], INTS, MPI_INT, to, at, INTS, MPI_INT, f->win, &r[1]);
    MPI_Irecv(&received, 1, MPI_INT, f->left, MPI_ANY_TAG, f->comm, &r[RECEIVE]);
    MPI_Rget_accumulate(NULL, 0, MPI_INT, fetched[1], INTS, MPI_INT, to, at + part, INTS, MPI_INT,
                        MPI_NO_OP, f->win, &r[4]);
    MPI_Rput(sent, INTS, MPI_INT, to, at + 2 * part, INTS, MPI_INT, f->win, &r[5]);
    MPI_Raccumulate(sent, INTS, MPI_INT, to, at + 3 * part, INTS, MPI_INT, MPI_REPLACE, f->win,
                    &r[7]);
    MPI_Rput(sent, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, f->win, &r[8]);
    return b;
}

static void check_fetched(int round)
{
    for (int i = 0; i < INTS; i++) {
        CHECK(fetched[0][i] == round && fetched[1][i] == round);
    }
}

static void send_round(const fixture_t *f, batch_t *b, int round)
{
    MPI_Isend(sent, 1, MPI_INT, f->right, round, f->comm, &b->requests[6]);
}

static void check_batch(const fixture_t *f, const batch_t *b, int round)
{
    check_fetched(round);
    const MPI_Status *status = &b->statuses[RECEIVE];
    CHECK(received == round && status->MPI_SOURCE == f->left && status->MPI_TAG == round);
    for (int i = 0; i < SLOTS; i++) {
        CHECK_EQUAL(b->statuses[i].MPI_ERROR, MPI_SUCCESS);
    }
    memset(sent, 0, sizeof(sent));
    fixture_settle(f);
    for (int i = 2 * INTS; i < 4 * INTS; i++) {
        CHECK_EQUAL(((int *)f->base)[i], round);
    }
}

static void every_wait_and_test(const fixture_t *f)
{
    for (int way = 0; way < WAYS; way++) {
        describe("way %d, flavor %d", way, f->flavor);
        batch_t b = start_batch(f, 1 + way);
        send_round(f, &b, 1 + way);
        finish(&b, way);
        check_batch(f, &b, 1 + way);
    }
}

/* The message is sent only once all other requests have ended, so no call may wait for it. */
static void some_end_before_the_rest(const fixture_t *f)
{
    for (int way = 2; way < 6; way++) {
        describe("way %d, flavor %d", way, f->flavor);
        batch_t b = start_batch(f, way);
        const int open = count_open(&b);
        step_all(&b, false);
        CHECK_EQUAL(count_open(&b), open);
        while (count_open(&b) > 1) {
            steps[way / 2](&b, way % 2);
        }
        check_fetched(way);
        MPI_Barrier(f->comm);
        send_round(f, &b, way);
        finish(&b, way);
        check_batch(f, &b, way);
    }
}

/* Each says whether all requests have ended, and frees none. */
static bool look_at_each(const batch_t *b)
{
    int done = 1;
    for (int i = 0; done && i < SLOTS; i++) {
        MPI_Request_get_status(b->requests[i], &done, MPI_STATUS_IGNORE);
    }
    return done;
}

#if MPI_VERSION * 10 + MPI_SUBVERSION >= 41
static bool look_at_all(const batch_t *b)
{
    batch_t copy = *b;
    int done = 0;
    MPI_Request_get_status_all(SLOTS, copy.requests, &done, copy.statuses);
    return done;
}

static void strike_off(batch_t *b, int index)
{
    CHECK(index >= 0 && index < SLOTS && b->requests[index] != MPI_REQUEST_NULL);
    b->requests[index] = MPI_REQUEST_NULL;
}

/* A host need make no progress while it has ended requests to report, so these are struck off. */
static bool look_at_some(const batch_t *b)
{
    batch_t rest = *b;
    int count = 1;
    while (count > 0 && count_open(&rest) > 0) {
        int indices[SLOTS];
        MPI_Request_get_status_some(SLOTS, rest.requests, &count, indices, rest.statuses);
        for (int i = 0; i < count; i++) {
            strike_off(&rest, indices[i]);
        }
    }
    return count > 0;
}

static bool look_at_any(const batch_t *b)
{
    batch_t rest = *b;
    int done = 1;
    while (done && count_open(&rest) > 0) {
        int index = -1;
        MPI_Request_get_status_any(SLOTS, rest.requests, &index, &done, MPI_STATUS_IGNORE);
        if (done) {
            strike_off(&rest, index);
        }
    }
    return done;
}
#endif

static void status_without_freeing(const fixture_t *f)
{
    bool (*const looks[])(const batch_t *) = {
        look_at_each,
#if MPI_VERSION * 10 + MPI_SUBVERSION >= 41
        look_at_all,
        look_at_some,
        look_at_any,
#endif
    };
    for (int i = 0; i < (int)COUNT_OF(looks); i++) {
        describe("look %d, flavor %d", i, f->flavor);
        const int round = 100 + i;
        batch_t b = start_batch(f, round);
        CHECK(!looks[i](&b));
        MPI_Barrier(f->comm);
        send_round(f, &b, round);
        while (!looks[i](&b)) {
        }
        check_fetched(round);
        step_all(&b, false);
        CHECK_EQUAL(count_open(&b), 0);
        check_batch(f, &b, round);
    }
}

/* Only a dynamic window's target on another node leaves the failure to the request. */
static void a_request_fails(const fixture_t *world)
{
    enum { FAILING = 3 };
    fixture_t f = fixture_open(world->comm, MPI_WIN_FLAVOR_DYNAMIC, sizeof(int));
    MPI_Win_set_errhandler(f.win, MPI_ERRORS_RETURN);
    MPI_Win_lock_all(0, f.win);
    for (int way = 0; way < WAYS; way++) {
        describe("way %d", way);
        int lost = 0;
        batch_t b = empty_batch();
        MPI_Irecv(&received, 1, MPI_INT, f.left, 0, f.comm, &b.requests[RECEIVE]);
        int code = MPI_Rget(&lost, 1, MPI_INT, f.right, f.starts[f.right] + 64, 1, MPI_INT, f.win,
                            &b.requests[FAILING]);
        if (code != MPI_SUCCESS) {
            b.requests[FAILING] = MPI_REQUEST_NULL;
            b.statuses[FAILING].MPI_ERROR = code;
        }
        MPI_Send(&way, 1, MPI_INT, f.right, 0, f.comm);
        finish(&b, way);
        CHECK_CLASS(b.statuses[FAILING].MPI_ERROR, MPI_ERR_RMA_RANGE);
        CHECK(b.statuses[RECEIVE].MPI_ERROR == MPI_SUCCESS && received == way);
    }
    MPI_Win_flush_all(f.win); /* It may report the refusals once more. */
    CHECK_CLASS(MPI_Win_unlock_all(f.win), MPI_SUCCESS);
    fixture_close(&f);
}

/* MPICH treats a list in batches of 64, and only the first here has unusual requests. */
static void long_lists(const fixture_t *f)
{
    enum { LENGTH = 100 };
    for (int blocks = 0; blocks < 2; blocks++) {
        MPI_Request requests[LENGTH];
        int inbox[LENGTH] = {0};
        const int one = 1;
        for (int i = 0; i < 2; i++) {
            MPI_Rget(fetched[i], INTS, MPI_INT, f->right, f->starts[f->right], INTS, MPI_INT,
                     f->win, &requests[i]);
        }
        for (int i = 2; i < LENGTH; i += 2) {
            MPI_Irecv(&inbox[i], 1, MPI_INT, f->left, i, f->comm, &requests[i]);
            MPI_Isend(&one, 1, MPI_INT, f->right, i, f->comm, &requests[i + 1]);
        }
        MPI_Status *volatile ignored = MPI_STATUSES_IGNORE; /* gcc takes it for an empty array */
        for (int done = blocks; !done;) {
            MPI_Testall(LENGTH, requests, &done, ignored);
        }
        MPI_Waitall(LENGTH, requests, ignored);
        for (int i = 0; i < LENGTH; i += 2) {
            CHECK(requests[i] == MPI_REQUEST_NULL && inbox[i] == (i > 0));
        }
    }
}

/* An open window changes nothing about the host's own requests and errors. */
static void the_hosts_own(const fixture_t *f)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_SELF, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Status status = {0};
    const int two[2] = {1, 2};
    MPI_Isend(two, 2, MPI_INT, 0, 0, comm, &request);
    CHECK_CLASS(MPI_Recv(&received, 1, MPI_INT, 0, 0, comm, &status), MPI_ERR_TRUNCATE);
    MPI_Wait(&request, &status);

    int index = 0;
    MPI_Recv_init(&received, 1, MPI_INT, 0, 0, comm, &request);
    status.MPI_TAG = 77;
    MPI_Waitany(1, &request, &index, &status);
    CHECK(index == MPI_UNDEFINED && status.MPI_TAG == MPI_ANY_TAG);
    MPI_Request_free(&request);
#if MPI_VERSION >= 4
    MPI_Allreduce_init(two, &received, 1, MPI_INT, MPI_SUM, f->comm, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    MPI_Waitall(1, &request, &status);
    CHECK_EQUAL(received, f->size);
    MPI_Request_free(&request);
#endif
    MPI_Comm_free(&comm);
    MPI_Barrier(f->comm);
}

/* One rank lets the duplication get ahead, and the others do not. */
static void start_duplication(MPI_Comm comm, MPI_Comm *copy_p, MPI_Request *request_p)
{
    int rank = 0;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_idup(comm, copy_p, request_p);
    for (int found = 0, polls = 0; rank == 0 && polls < 1000; polls++) {
        MPI_Iprobe(0, 0, comm, &found, MPI_STATUS_IGNORE);
    }
}

/* The first round has the communicator's first window. */
static void calls_during_duplication(const fixture_t *world)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_dup(world->comm, &comm);
    for (int round = 0; round < 3; round++) {
        MPI_Comm copy = MPI_COMM_NULL;
        MPI_Request request = MPI_REQUEST_NULL;
        start_duplication(comm, &copy, &request);
        if (round == 2) {
            CHECK_CLASS(MPI_Barrier(comm), MPI_SUCCESS);
        }
        fixture_t f = fixture_open(comm, MPI_WIN_FLAVOR_ALLOCATE, 1);
        CHECK_CLASS(MPI_Barrier(comm), MPI_SUCCESS);
        CHECK_CLASS(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_SUCCESS);
        fixture_close(&f);
        MPI_Comm_free(&copy);
    }
    MPI_Comm_free(&comm);
}

const test_case_t wait_cases[] = {
    {"long_lists", long_lists, BYTES, true},
    {"the_hosts_own", the_hosts_own, sizeof(int), false},
    {"every_wait_and_test", every_wait_and_test, BYTES, true},
    {"some_end_before_the_rest", some_end_before_the_rest, BYTES, true},
    {"status_without_freeing", status_without_freeing, BYTES, true},
    {"calls_during_duplication", calls_during_duplication, 0, false},
    {"a_request_fails", a_request_fails, 0, false},
    {0},
};
