/* Arguments that Open MPI checks on the component's behalf, and that a layer must check itself. */
#include "harness.h"

#include <string.h>

enum { BYTES = 16, UNTOUCHED = -7 };

typedef enum call {
    PUT,
    GET,
    RPUT,
    RGET,
    ACCUMULATE,
    RACCUMULATE,
    GET_ACCUMULATE,
    RGET_ACCUMULATE,
    FETCH_AND_OP,
    COMPARE_AND_SWAP,
    CALL_COUNT
} call_t;

typedef struct operands {
    int count;
    MPI_Datatype type;
    int rank;
    MPI_Aint disp;
    MPI_Op op;
    MPI_Win win;
} operands_t;

static int start(call_t call, operands_t o, int *in, int *out, MPI_Request *request)
{
    int n = o.count;
    MPI_Datatype t = o.type;
    switch (call) {
    case PUT:
        return MPI_Put(in, n, t, o.rank, o.disp, n, t, o.win);
    case GET:
        return MPI_Get(out, n, t, o.rank, o.disp, n, t, o.win);
    case RPUT:
        return MPI_Rput(in, n, t, o.rank, o.disp, n, t, o.win, request);
    case RGET:
        return MPI_Rget(out, n, t, o.rank, o.disp, n, t, o.win, request);
    case ACCUMULATE:
        return MPI_Accumulate(in, n, t, o.rank, o.disp, n, t, o.op, o.win);
    case RACCUMULATE:
        return MPI_Raccumulate(in, n, t, o.rank, o.disp, n, t, o.op, o.win, request);
    case GET_ACCUMULATE:
        return MPI_Get_accumulate(in, n, t, out, n, t, o.rank, o.disp, n, t, o.op, o.win);
    case RGET_ACCUMULATE:
        return MPI_Rget_accumulate(in, n, t, out, n, t, o.rank, o.disp, n, t, o.op, o.win, request);
    case FETCH_AND_OP:
        return MPI_Fetch_and_op(in, out, t, o.rank, o.disp, o.op, o.win);
    default:
        return MPI_Compare_and_swap(in, in, out, t, o.rank, o.disp, o.win);
    }
}

/* Each call from @p first to @p last gives that class, and fetches nothing. */
static void expect(int error_class, operands_t operands, call_t first, call_t last)
{
    for (call_t call = first; call <= last; call++) {
        int in = 1;
        int out = UNTOUCHED;
        MPI_Request request = MPI_REQUEST_NULL;
        describe("call %d", call);
        CHECK_CLASS(start(call, operands, &in, &out, &request), error_class);
        if (error_class == MPI_SUCCESS) {
            CHECK_CLASS(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_SUCCESS);
        }
        CHECK_EQUAL(out, UNTOUCHED);
    }
}

static operands_t good_operands(const fixture_t *f)
{
    return (operands_t){1, MPI_INT, f->right, f->starts[f->right], MPI_SUM, f->win};
}

static void check_untouched(const fixture_t *f)
{
    static const char zeros[BYTES];
    fixture_settle(f);
    CHECK(memcmp(f->base, zeros, BYTES) == 0);
}

/* The signature is MPI's. */
// NOLINTNEXTLINE(readability-non-const-parameter)
static void combine_nothing(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)in, (void)inout, (void)count, (void)type;
}

static void bad_accesses(const fixture_t *f)
{
    MPI_Win_set_errhandler(f->win, MPI_ERRORS_RETURN);
    operands_t o = good_operands(f);
    o.count = -1;
    expect(MPI_ERR_COUNT, o, PUT, RGET_ACCUMULATE);

    o = good_operands(f);
    o.type = MPI_DATATYPE_NULL;
    expect(MPI_ERR_TYPE, o, PUT, COMPARE_AND_SWAP);

    o = good_operands(f);
    o.rank = f->size;
    expect(MPI_ERR_RANK, o, PUT, COMPARE_AND_SWAP);
    o.rank = -100;
    expect(MPI_ERR_RANK, o, PUT, COMPARE_AND_SWAP);

    o = good_operands(f);
    o.disp = -1;
    if (f->flavor != MPI_WIN_FLAVOR_DYNAMIC) {
        expect(MPI_ERR_DISP, o, PUT, COMPARE_AND_SWAP);
    }

    o = good_operands(f);
    o.op = MPI_OP_NULL;
    expect(MPI_ERR_OP, o, ACCUMULATE, FETCH_AND_OP);
    o.op = MPI_NO_OP;
    expect(MPI_ERR_OP, o, ACCUMULATE, RACCUMULATE);
    MPI_Op_create(combine_nothing, 1, &o.op);
    expect(MPI_ERR_OP, o, ACCUMULATE, FETCH_AND_OP);
    MPI_Op_free(&o.op);
    check_untouched(f);
}

static void bad_synchronisation(const fixture_t *f)
{
    const int no_such_mode = 1 << 20;
    MPI_Win win = f->win;
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    CHECK_CLASS(MPI_Win_lock(12345, 0, 0, win), MPI_ERR_LOCKTYPE);
    CHECK_CLASS(MPI_Win_lock(MPI_LOCK_SHARED, f->size, 0, win), MPI_ERR_RANK);
    CHECK_CLASS(MPI_Win_unlock(f->size, win), MPI_ERR_RANK);
    CHECK_CLASS(MPI_Win_lock(MPI_LOCK_SHARED, 0, no_such_mode, win), MPI_ERR_ASSERT);
    CHECK_CLASS(MPI_Win_lock(MPI_LOCK_SHARED, 0, MPI_MODE_NOPUT, win), MPI_ERR_ASSERT);
    CHECK_CLASS(MPI_Win_lock_all(no_such_mode, win), MPI_ERR_ASSERT);
    CHECK_CLASS(MPI_Win_fence(no_such_mode, win), MPI_ERR_ASSERT);
    CHECK_CLASS(MPI_Win_post(MPI_GROUP_EMPTY, no_such_mode, win), MPI_ERR_ASSERT);
    CHECK_CLASS(MPI_Win_start(MPI_GROUP_EMPTY, no_such_mode, win), MPI_ERR_ASSERT);
    if (through_layer()) { /* Open MPI takes the null group for an empty one. */
        CHECK_CLASS(MPI_Win_post(MPI_GROUP_NULL, 0, win), MPI_ERR_GROUP);
        CHECK_CLASS(MPI_Win_start(MPI_GROUP_NULL, 0, win), MPI_ERR_GROUP);
    }

    /* None of them has opened an epoch. */
    CHECK_CLASS(MPI_Win_lock_all(0, win), MPI_SUCCESS);
    CHECK_CLASS(MPI_Win_unlock_all(win), MPI_SUCCESS);
}

static void null_window(const fixture_t *world)
{
    (void)world;
    MPI_Win win = MPI_WIN_NULL;
    MPI_Group group = MPI_GROUP_NULL;
    int flag = 0;
    void *value = NULL;
    set_last_resort(MPI_ERRORS_RETURN);
    expect(MPI_ERR_WIN, (operands_t){1, MPI_INT, 0, 0, MPI_SUM, win}, PUT, COMPARE_AND_SWAP);
    const int codes[] = {
        MPI_Win_fence(0, win),
        MPI_Win_post(MPI_GROUP_EMPTY, 0, win),
        MPI_Win_start(MPI_GROUP_EMPTY, 0, win),
        MPI_Win_complete(win),
        MPI_Win_wait(win),
        MPI_Win_test(win, &flag),
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win),
        MPI_Win_unlock(0, win),
        MPI_Win_lock_all(0, win),
        MPI_Win_unlock_all(win),
        MPI_Win_flush(0, win),
        MPI_Win_flush_all(win),
        MPI_Win_flush_local(0, win),
        MPI_Win_flush_local_all(win),
        MPI_Win_sync(win),
        MPI_Win_attach(win, &flag, sizeof(flag)),
        MPI_Win_detach(win, &flag),
        MPI_Win_get_group(win, &group),
        MPI_Win_get_attr(win, MPI_WIN_BASE, &value, &flag),
        MPI_Win_set_name(win, "none"),
        MPI_Win_free(&win),
    };
    set_last_resort(MPI_ERRORS_ARE_FATAL);
    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        describe("call %zu on the null window", i);
        CHECK_CLASS(codes[i], MPI_ERR_WIN);
    }
}

static void check_creation_fails(MPI_Comm comm, MPI_Aint size, int unit, int error_class)
{
    char own[BYTES];
    void *base = NULL;
    MPI_Win win = MPI_WIN_NULL;
    CHECK_CLASS(MPI_Win_create(own, size, unit, MPI_INFO_NULL, comm, &win), error_class);
    CHECK_CLASS(MPI_Win_allocate(size, unit, MPI_INFO_NULL, comm, &base, &win), error_class);
    CHECK_CLASS(MPI_Win_allocate_shared(size, unit, MPI_INFO_NULL, comm, &base, &win), error_class);
}

static void bad_creations(const fixture_t *world)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_dup(world->comm, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    check_creation_fails(comm, -1, 1, MPI_ERR_SIZE);
    if (through_layer()) { /* Open MPI checks the unit in MPI_Win_create alone. */
        check_creation_fails(comm, BYTES, 0, MPI_ERR_DISP);
        check_creation_fails(comm, BYTES, -1, MPI_ERR_DISP);
    }
    set_last_resort(MPI_ERRORS_RETURN);
    check_creation_fails(MPI_COMM_NULL, BYTES, 1, MPI_ERR_COMM);
    set_last_resort(MPI_ERRORS_ARE_FATAL);

    fixture_t f = fixture_open(comm, MPI_WIN_FLAVOR_ALLOCATE, BYTES);
    fixture_close(&f);
    MPI_Comm_free(&comm);
}

static void intercommunicator(const fixture_t *world)
{
    if (world->size == 1) {
        return;
    }
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm bridge = MPI_COMM_NULL;
    MPI_Comm_split(world->comm, world->rank % 2, 0, &half);
    MPI_Intercomm_create(half, 0, world->comm, 1 - world->rank % 2, 0, &bridge);
    MPI_Comm_set_errhandler(bridge, MPI_ERRORS_RETURN);
    MPI_Win win = MPI_WIN_NULL;
    check_creation_fails(bridge, BYTES, 1, MPI_ERR_COMM);
    CHECK_CLASS(MPI_Win_create_dynamic(MPI_INFO_NULL, bridge, &win), MPI_ERR_COMM);
    MPI_Comm_free(&bridge);
    MPI_Comm_free(&half);
}

static void null_rank(const fixture_t *f)
{
    operands_t o = good_operands(f);
    o.rank = MPI_PROC_NULL;
    o.disp = 1000;
    MPI_Win_fence(0, f->win);
    expect(MPI_SUCCESS, o, PUT, COMPARE_AND_SWAP);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, f->win);

    MPI_Win_start(MPI_GROUP_EMPTY, 0, f->win);
    expect(MPI_SUCCESS, o, PUT, COMPARE_AND_SWAP);
    MPI_Win_complete(f->win);

    if (through_layer()) { /* Open MPI refuses this lock before the component sees it. */
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, MPI_PROC_NULL, 0, f->win);
        expect(MPI_SUCCESS, o, PUT, COMPARE_AND_SWAP);
        MPI_Win_flush_local(MPI_PROC_NULL, f->win);
        MPI_Win_flush(MPI_PROC_NULL, f->win);
        MPI_Win_unlock(MPI_PROC_NULL, f->win);
    }

    MPI_Win_lock_all(0, f->win);
    expect(MPI_SUCCESS, o, PUT, COMPARE_AND_SWAP);
    check_untouched(f);
    MPI_Win_unlock_all(f->win);
}

const test_case_t argument_cases[] = {
    {"bad_accesses", bad_accesses, BYTES, true},
    {"bad_synchronisation", bad_synchronisation, BYTES, false},
    {"null_window", null_window, 0, false},
    {"bad_creations", bad_creations, 0, false},
    {"intercommunicator", intercommunicator, 0, false},
    {"null_rank", null_rank, BYTES, false},
    {0},
};
