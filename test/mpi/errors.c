/* Each mistake gets its MPI class through the right handler, and leaves the window usable. */
#include "harness.h"

#include <string.h>

enum { BYTES = 64 };

static int handled_class;

/* The signature is MPI's. */
// NOLINTNEXTLINE(readability-non-const-parameter)
static void note_error(MPI_Win *win, int *code, ...)
{
    (void)win;
    handled_class = class_of(*code);
}

static void check_untouched(const fixture_t *f)
{
    static const char zeros[BYTES];
    fixture_settle(f);
    CHECK(memcmp(f->base, zeros, BYTES) == 0);
}

static void out_of_range(const fixture_t *f)
{
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Win_create_errhandler(note_error, &handler);
    MPI_Win_set_errhandler(f->win, handler);
    MPI_Errhandler_free(&handler);

    /* A dynamic window's target may be the first to know. */
    int values[2] = {1, 1};
    MPI_Aint disp = f->starts[f->right] + BYTES - (MPI_Aint)sizeof(int);
    handled_class = MPI_SUCCESS;
    int code = MPI_Put(values, 2, MPI_INT, f->right, disp, 2, MPI_INT, f->win);
    if (code == MPI_SUCCESS && f->flavor == MPI_WIN_FLAVOR_DYNAMIC) {
        code = MPI_Win_flush(f->right, f->win);
    }
    CHECK_CLASS(code, MPI_ERR_RMA_RANGE);
    CHECK_EQUAL(handled_class, MPI_ERR_RMA_RANGE);

    MPI_Request request = MPI_REQUEST_NULL;
    handled_class = MPI_SUCCESS;
    code = MPI_Rget(values, 2, MPI_INT, f->right, disp, 2, MPI_INT, f->win, &request);
    if (code == MPI_SUCCESS && f->flavor == MPI_WIN_FLAVOR_DYNAMIC) {
        code = MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    CHECK_CLASS(code, MPI_ERR_RMA_RANGE);
    CHECK_EQUAL(handled_class, MPI_ERR_RMA_RANGE);
    check_untouched(f);
}

static void bad_operands(const fixture_t *f)
{
    MPI_Win win = f->win;
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    const long double in[2] = {1.0L, 1.0L};
    long double out[2];
    int to = f->right;
    MPI_Aint at = f->starts[to];
    CHECK_CLASS(MPI_Put(in, 2, MPI_INT, to, at, 1, MPI_INT, win), MPI_ERR_TRUNCATE);
    CHECK_CLASS(MPI_Put(NULL, 1, MPI_INT, to, at, 1, MPI_INT, win), MPI_ERR_BUFFER);
    CHECK_CLASS(MPI_Fetch_and_op(in, out, MPI_DOUBLE, to, at, MPI_BAND, win), MPI_ERR_OP);
    CHECK_CLASS(MPI_Fetch_and_op(in, out, MPI_INT, to, at, MPI_OP_NULL, win), MPI_ERR_OP);
    CHECK_CLASS(MPI_Compare_and_swap(in, in, out, MPI_LONG_DOUBLE, to, at, win), MPI_ERR_TYPE);
    CHECK_CLASS(MPI_Compare_and_swap(in, in, out, MPI_SHORT_INT, to, at, win), MPI_ERR_TYPE);
    MPI_Datatype spaced = MPI_DATATYPE_NULL;
    MPI_Type_vector(2, 1, 2, MPI_INT, &spaced);
    MPI_Type_commit(&spaced);
    CHECK_CLASS(MPI_Compare_and_swap(in, in, out, spaced, to, at, win), MPI_ERR_TYPE);
    MPI_Type_free(&spaced);
    CHECK_CLASS(MPI_Win_flush(f->size, win), MPI_ERR_RANK);
    CHECK_CLASS(MPI_Fetch_and_op(in, out, MPI_2REAL, to, at, MPI_SUM, win), MPI_ERR_OP);
    check_untouched(f);
}

static void outside_epoch(const fixture_t *f)
{
    MPI_Win win = f->win;
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    int value = 1;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Aint at = f->starts[0];
    CHECK_CLASS(MPI_Put(&value, 1, MPI_INT, 0, at, 1, MPI_INT, win), MPI_ERR_RMA_SYNC);
    CHECK_CLASS(MPI_Rget(&value, 1, MPI_INT, 0, at, 1, MPI_INT, win, &request), MPI_ERR_RMA_SYNC);
    CHECK_CLASS(MPI_Win_flush(0, win), MPI_ERR_RMA_SYNC);
    CHECK_CLASS(MPI_Win_flush_local(0, win), MPI_ERR_RMA_SYNC);
    CHECK_CLASS(MPI_Win_unlock(0, win), MPI_ERR_RMA_SYNC);
    CHECK_CLASS(MPI_Win_unlock_all(win), MPI_ERR_RMA_SYNC);
    CHECK_CLASS(MPI_Win_complete(win), MPI_ERR_RMA_SYNC);
    CHECK_CLASS(MPI_Win_wait(win), MPI_ERR_RMA_SYNC);
    CHECK_CLASS(MPI_Win_test(win, &value), MPI_ERR_RMA_SYNC);

    CHECK_CLASS(MPI_Win_lock_all(0, win), MPI_SUCCESS);
    CHECK_CLASS(MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win), MPI_ERR_RMA_SYNC);
    CHECK_CLASS(MPI_Win_fence(0, win), MPI_ERR_RMA_SYNC);
    check_untouched(f);
    CHECK_CLASS(MPI_Win_unlock_all(win), MPI_SUCCESS);
}

/* A target on another node is the first to know, and nothing but the free asks for its word. */
static void free_reports_a_late_failure(const fixture_t *world)
{
    fixture_t f = fixture_open(world->comm, MPI_WIN_FLAVOR_DYNAMIC, BYTES);
    MPI_Win win = f.win;
    int handle = WIN_TO_INT(win);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    MPI_Win_lock_all(0, win);
    int code = MPI_Put(&f.rank, 1, MPI_INT, f.right, f.starts[f.right] + BYTES, 1, MPI_INT, win);
    CHECK_CLASS(code != MPI_SUCCESS ? code : MPI_Win_free(&win), MPI_ERR_RMA_RANGE);
    CHECK(win == f.win && WIN_FROM_INT(handle) == win);
    check_served(win);
    fixture_close(&f);
}

static void attach_and_flavor(const fixture_t *f)
{
    MPI_Win win = f->win;
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    char other[8];
    if (f->flavor != MPI_WIN_FLAVOR_DYNAMIC) {
        CHECK_CLASS(MPI_Win_attach(win, other, sizeof(other)), MPI_ERR_RMA_FLAVOR);
        CHECK_CLASS(MPI_Win_detach(win, other), MPI_ERR_RMA_FLAVOR);
        return;
    }
    CHECK_CLASS(MPI_Win_attach(win, (char *)f->base + 1, 1), MPI_ERR_RMA_ATTACH);
    CHECK_CLASS(MPI_Win_attach(win, other, -1), MPI_ERR_SIZE);
    CHECK_CLASS(MPI_Win_detach(win, other), MPI_ERR_RMA_ATTACH);
    MPI_Aint size = 0;
    int unit = 0;
    void *base = NULL;
    CHECK_CLASS(MPI_Win_shared_query(win, 0, &size, &unit, &base), MPI_ERR_RMA_FLAVOR);
}

static void group_outside_window(const fixture_t *world)
{
    fixture_t f = fixture_open(MPI_COMM_SELF, MPI_WIN_FLAVOR_ALLOCATE, BYTES);
    MPI_Win_set_errhandler(f.win, MPI_ERRORS_RETURN);
    MPI_Group all = MPI_GROUP_NULL;
    MPI_Comm_group(world->comm, &all);
    if (world->size > 1) {
        CHECK_CLASS(MPI_Win_post(all, 0, f.win), MPI_ERR_GROUP);
        CHECK_CLASS(MPI_Win_start(all, 0, f.win), MPI_ERR_GROUP);
    }
    MPI_Group_free(&all);
    fixture_close(&f);
}

/* Only the last rank asks for too much. Open MPI passes the class on for shared windows alone. */
static void creation_fails_on_all(const fixture_t *world)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_dup(world->comm, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    MPI_Aint size = world->rank == world->size - 1 ? (MPI_Aint)1 << 50 : BYTES;
    void *base = NULL;
    MPI_Win win = MPI_WIN_NULL;
    CHECK_CLASS(MPI_Win_allocate(size, 1, MPI_INFO_NULL, comm, &base, &win),
                creation_class(MPI_ERR_NO_MEM));
    CHECK_CLASS(MPI_Win_allocate_shared(size, 1, MPI_INFO_NULL, comm, &base, &win), MPI_ERR_NO_MEM);

    fixture_t f = fixture_open(comm, MPI_WIN_FLAVOR_ALLOCATE, BYTES);
    fixture_close(&f);
    MPI_Comm_free(&comm);
}

const test_case_t error_cases[] = {
    {"out_of_range", out_of_range, BYTES, true},
    {"bad_operands", bad_operands, BYTES, true},
    {"outside_epoch", outside_epoch, BYTES, false},
    {"free_reports_a_late_failure", free_reports_a_late_failure, 0, false},
    {"attach_and_flavor", attach_and_flavor, BYTES, false},
    {"group_outside_window", group_outside_window, 0, false},
    {"creation_fails_on_all", creation_fails_on_all, 0, false},
    {0},
};
