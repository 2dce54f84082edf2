/* The request forms. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>

enum { ROWS = 20000, MANY = 100000 };

/* Every other int on both sides. No flush comes between a wait and the use of its buffer. */
static void wait_means_done(const fixture_t *f)
{
    static int buffer[ROWS][2];
    static int operands[ROWS][2];
    MPI_Datatype column = MPI_DATATYPE_NULL;
    MPI_Type_vector(ROWS, 1, 2, MPI_INT, &column);
    MPI_Type_commit(&column);
    MPI_Aint disp = f->starts[f->right];
    MPI_Request request = MPI_REQUEST_NULL;
    for (int i = 0; i < ROWS; i++) {
        buffer[i][0] = operands[i][0] = i;
    }

    MPI_Rput(buffer, 1, column, f->right, disp, 1, column, f->win, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    memset(buffer, 0, sizeof(buffer));
    MPI_Win_flush(f->right, f->win);

    MPI_Rget_accumulate(operands, 1, column, buffer, 1, column, f->right, disp, 1, column, MPI_SUM,
                        f->win, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(memcmp(buffer, operands, sizeof(buffer)) == 0);

    MPI_Raccumulate(buffer, 1, column, f->right, disp, 1, column, MPI_SUM, f->win, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    memset(buffer, 0, sizeof(buffer));
    MPI_Win_flush(f->right, f->win);

    MPI_Rget(buffer, 1, column, f->right, disp, 1, column, f->win, &request);
    for (int done = 0; !done;) {
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    }
    CHECK(request == MPI_REQUEST_NULL);
    for (int i = 0; i < ROWS; i++) {
        CHECK(buffer[i][0] == 3 * i && buffer[i][1] == 0);
    }
    MPI_Type_free(&column);
}

static void mixed_with_messages(const fixture_t *f)
{
    *(int *)f->base = 10 + f->rank;
    fixture_settle(f);
    int received = -1;
    int fetched[2] = {0};
    MPI_Request requests[5];
    MPI_Status statuses[5] = {0};
    MPI_Aint disp = f->starts[f->right];
    MPI_Irecv(&received, 1, MPI_INT, f->left, 0, f->comm, &requests[0]);
    MPI_Rget(&fetched[0], 1, MPI_INT, f->right, disp, 1, MPI_INT, f->win, &requests[1]);
    MPI_Isend(&f->rank, 1, MPI_INT, f->right, 0, f->comm, &requests[2]);
    MPI_Rget(&fetched[1], 1, MPI_INT, f->right, disp, 1, MPI_INT, f->win, &requests[3]);
    MPI_Ibarrier(f->comm, &requests[4]);
    CHECK(REQUEST_FROM_INT(REQUEST_TO_INT(requests[1])) == requests[1]);

    int first = MPI_UNDEFINED;
    MPI_Waitany(5, requests, &first, MPI_STATUS_IGNORE);
    CHECK(first != MPI_UNDEFINED);
    MPI_Waitall(5, requests, statuses);
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        CHECK(requests[i] == MPI_REQUEST_NULL && statuses[i].MPI_ERROR == MPI_SUCCESS);
    }
    CHECK(received == f->left && fetched[0] == 10 + f->right && fetched[1] == fetched[0]);
}

static void check_open_requests(const fixture_t *f, int count)
{
    static MPI_Request requests[MANY];
    static int values[MANY];
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < count; i++) {
            MPI_Aint disp = f->starts[f->right] + (MPI_Aint)sizeof(int) * i;
            values[i] = pass == 0 ? count + i : 0;
            if (pass == 0) {
                MPI_Rput(&values[i], 1, MPI_INT, f->right, disp, 1, MPI_INT, f->win, &requests[i]);
            } else {
                MPI_Rget(&values[i], 1, MPI_INT, f->right, disp, 1, MPI_INT, f->win, &requests[i]);
            }
        }
        MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
        MPI_Win_flush(f->right, f->win);
    }
    for (int i = 0; i < count; i++) {
        CHECK_EQUAL(values[i], count + i);
    }
}

static void many_open_requests(const fixture_t *f)
{
    for (int count = 254; count <= 257; count++) {
        check_open_requests(f, count);
    }
    if (f->flavor == MPI_WIN_FLAVOR_ALLOCATE) {
        check_open_requests(f, MANY);
    }
}

static void requests_outlive_window(const fixture_t *world)
{
    fixture_t f = fixture_open(world->comm, MPI_WIN_FLAVOR_ALLOCATE, sizeof(int));
    int fetched[2] = {0};
    MPI_Request requests[2];
    *(int *)f.base = 7;
    MPI_Win_lock_all(0, f.win);
    fixture_settle(&f);
    MPI_Rget(&fetched[0], 1, MPI_INT, f.right, 0, 1, MPI_INT, f.win, &requests[0]);
    MPI_Rget(&fetched[1], 1, MPI_INT, f.right, 0, 1, MPI_INT, f.win, &requests[1]);
    MPI_Request_free(&requests[1]);
    MPI_Win_unlock_all(f.win);
    fixture_close(&f);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    CHECK(fetched[0] == 7 && fetched[1] == 7);
}

const test_case_t request_cases[] = {
    {"wait_means_done", wait_means_done, sizeof(int[ROWS][2]), true},
    {"mixed_with_messages", mixed_with_messages, 16, true},
    {"many_open_requests", many_open_requests, sizeof(int) * MANY, true},
    {"requests_outlive_window", requests_outlive_window, 0, false},
    {0},
};
