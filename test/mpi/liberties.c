/* What the standard forbids, but Open MPI's own components accept and programs therefore do. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Enough that a transfer is still under way when its call returns. */
enum { INTS = 30000, BYTES = INTS * sizeof(int) };

typedef enum epoch { FENCE, START, LOCKS, LOCK_ALL, EPOCH_COUNT } epoch_t;

static MPI_Group everyone(const fixture_t *f)
{
    MPI_Group group = MPI_GROUP_NULL;
    MPI_Win_get_group(f->win, &group);
    return group;
}

static void post_to_all(const fixture_t *f)
{
    MPI_Group all = everyone(f);
    MPI_Win_post(all, 0, f->win);
    MPI_Group_free(&all);
}

static void open_epoch(const fixture_t *f, epoch_t epoch)
{
    MPI_Barrier(f->comm);
    if (epoch == FENCE) {
        MPI_Win_fence(0, f->win);
    } else if (epoch == START) {
        post_to_all(f);
        MPI_Group all = everyone(f);
        MPI_Win_start(all, 0, f->win);
        MPI_Group_free(&all);
    } else if (epoch == LOCK_ALL) {
        MPI_Win_lock_all(0, f->win);
    }
    for (int rank = 0; epoch == LOCKS && rank < f->size; rank++) {
        MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, f->win);
    }
}

static void fill(int *values, int count, int rank)
{
    for (int i = 0; i < count; i++) {
        values[i] = rank * INTS + i;
    }
}

static void check_filled(const int *values, int count, int rank)
{
    for (int i = 0; i < count; i++) {
        CHECK_EQUAL(values[i], rank * INTS + i);
    }
}

static void requests_in_epoch(const fixture_t *f, epoch_t epoch)
{
    enum { PART = INTS / 4 };
    static int buffers[4][PART];
    int *cells = f->base;
    memset(cells, 0, BYTES);
    fill(&cells[0], PART, f->rank);
    fill(&cells[PART], PART, f->rank);
    fill(buffers[2], PART, f->rank);
    fill(buffers[3], PART, f->rank);
    const MPI_Aint part = PART * sizeof(int);
    MPI_Aint at = f->starts[f->right];
    MPI_Request requests[4];

    open_epoch(f, epoch);
    MPI_Rget(buffers[0], PART, MPI_INT, f->right, at, PART, MPI_INT, f->win, &requests[0]);
    MPI_Rget_accumulate(NULL, 0, MPI_INT, buffers[1], PART, MPI_INT, f->right, at + part, PART,
                        MPI_INT, MPI_NO_OP, f->win, &requests[1]);
    MPI_Rput(buffers[2], PART, MPI_INT, f->right, at + 2 * part, PART, MPI_INT, f->win,
             &requests[2]);
    MPI_Raccumulate(buffers[3], PART, MPI_INT, f->right, at + 3 * part, PART, MPI_INT, MPI_SUM,
                    f->win, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    check_filled(buffers[0], PART, f->right);
    check_filled(buffers[1], PART, f->right);
    memset(buffers, 0, sizeof(buffers));
    if (epoch == FENCE) {
        MPI_Win_fence(0, f->win);
    } else {
        MPI_Win_complete(f->win);
        MPI_Win_wait(f->win);
    }
    check_filled(&cells[2 * PART], PART, f->left);
    check_filled(&cells[3 * PART], PART, f->left);
}

static void requests_in_active_epochs(const fixture_t *f)
{
    requests_in_epoch(f, FENCE);
    requests_in_epoch(f, START);
}

/* With @p completes, the origins end their epoch but no target waits for them. */
static void free_in_epoch(MPI_Comm comm, int flavor, epoch_t epoch, bool completes)
{
    enum { HALF = INTS / 2 };
    static int sent[HALF];
    static int fetched[HALF];
    describe("a free in epoch %d, flavor %d", epoch, flavor);
    fixture_t f = fixture_open(comm, flavor, BYTES);
    fill(f.base, HALF, f.rank);
    fill(sent, HALF, f.rank);
    memset(fetched, 0, sizeof(fetched));
    MPI_Aint at = f.starts[f.right];
    open_epoch(&f, epoch);
    MPI_Get(fetched, HALF, MPI_INT, f.right, at, HALF, MPI_INT, f.win);
    MPI_Accumulate(sent, HALF, MPI_INT, f.right, at + BYTES / 2, HALF, MPI_INT, MPI_SUM, f.win);
    if (completes) {
        MPI_Win_complete(f.win);
    }
    MPI_Win_free(&f.win);
    check_filled(fetched, HALF, f.right);
    if (flavor == MPI_WIN_FLAVOR_CREATE || flavor == MPI_WIN_FLAVOR_DYNAMIC) {
        check_filled((int *)f.base + HALF, HALF, f.left);
        free(f.base);
    }
    free(f.starts);
}

static void free_ends_the_epoch(const fixture_t *world)
{
    for (size_t i = 0; i < FLAVOR_COUNT; i++) {
        for (epoch_t epoch = 0; epoch < EPOCH_COUNT; epoch++) {
            free_in_epoch(world->comm, flavors[i], epoch, false);
        }
        free_in_epoch(world->comm, flavors[i], START, true);
    }
}

/* Each rank gets the lock only once its holder has gone on to free the window. */
static void free_hands_the_lock_on(const fixture_t *f)
{
    const int one = 1;
    int turn = -1;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, f->win);
    MPI_Fetch_and_op(&one, &turn, MPI_INT, 0, f->starts[0], MPI_SUM, f->win);
    MPI_Win_flush(0, f->win);
    CHECK(turn >= 0 && turn < f->size);
}

/* No start ever answers the post, which is still open when the window is freed. */
static void fences_beside_a_post(const fixture_t *f)
{
    post_to_all(f);
    MPI_Win_fence(0, f->win);
    MPI_Put(&f->rank, 1, MPI_INT, f->right, f->starts[f->right], 1, MPI_INT, f->win);
    MPI_Win_fence(0, f->win);
    CHECK_EQUAL(*(int *)f->base, f->left);
}

static void false_noprecede(const fixture_t *f)
{
    static int sent[INTS];
    const int both = MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED;
    const int modes[] = {MPI_MODE_NOPRECEDE, both, f->rank == 0 ? both : 0};
    for (int round = 0; round < (int)COUNT_OF(modes); round++) {
        fill(sent, INTS, f->rank + round);
        MPI_Win_fence(0, f->win);
        MPI_Put(sent, INTS, MPI_INT, f->right, f->starts[f->right], INTS, MPI_INT, f->win);
        MPI_Win_fence(modes[round], f->win);
        check_filled(f->base, INTS, f->left + round);
    }
}

static void flush_of_an_unlocked_rank(const fixture_t *f)
{
    int fetched = -1;
    MPI_Win_lock(MPI_LOCK_SHARED, f->right, 0, f->win);
    MPI_Get(&fetched, 1, MPI_INT, f->right, f->starts[f->right], 1, MPI_INT, f->win);
    for (int rank = 0; rank < f->size; rank++) {
        MPI_Win_flush_local(rank, f->win);
        MPI_Win_flush(rank, f->win);
    }
    CHECK_EQUAL(fetched, 0);
    MPI_Win_unlock(f->right, f->win);
}

static void counts_that_differ(const fixture_t *f)
{
    const int sent[2] = {7, 8};
    int fetched = -1;
    MPI_Datatype spaced = MPI_DATATYPE_NULL;
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced);
    MPI_Type_commit(&spaced);
    MPI_Aint at = f->starts[f->right];
    MPI_Put(sent, 1, MPI_INT, f->right, at, 0, MPI_INT, f->win);
    MPI_Get(&fetched, 0, MPI_INT, f->right, at, 1, MPI_INT, f->win);
    MPI_Put(sent, 1, MPI_INT, f->right, at + 8, 1000, MPI_INT, f->win);
    MPI_Accumulate(sent, 2, MPI_INT, f->right, at + 4, 1000, spaced, MPI_SUM, f->win);
    MPI_Type_free(&spaced);
    fixture_settle(f);
    CHECK_EQUAL(fetched, -1);
    CHECK(memcmp(f->base, (int[]){0, 7, 7, 8}, 4 * sizeof(int)) == 0);
}

static void copied_sides_of_other_types(const fixture_t *f)
{
    const int sent[3] = {5, -1, 6};
    const int one = 1;
    int fetched[4] = {-1, -1, -1, -1};
    MPI_Datatype spaced = MPI_DATATYPE_NULL;
    MPI_Type_vector(2, 1, 2, MPI_UNSIGNED, &spaced);
    MPI_Type_commit(&spaced);
    int to = f->right;
    MPI_Aint at = f->starts[to];
    MPI_Accumulate(sent, 1, spaced, to, at, 2, MPI_FLOAT, MPI_REPLACE, f->win);
    MPI_Win_flush(to, f->win);
    MPI_Get_accumulate(&one, 1, MPI_INT, &fetched[1], sizeof(int), MPI_BYTE, to, at, 1, MPI_INT,
                       MPI_SUM, f->win);
    MPI_Win_flush(to, f->win);
    MPI_Get_accumulate(NULL, 0, MPI_INT, fetched, 1, spaced, to, at, 1, MPI_DOUBLE, MPI_NO_OP,
                       f->win);
    MPI_Accumulate("abcde", 5, MPI_CHAR, to, at + 8, 2, MPI_INT, MPI_REPLACE, f->win);
    MPI_Type_free(&spaced);
    fixture_settle(f);
    CHECK(memcmp(fetched, (int[]){6, 5, 6, -1}, sizeof(fetched)) == 0);
    CHECK(memcmp((char *)f->base + 8, "abcde\0\0", 8) == 0);
}

enum { WIDEST = 32 };

static void swap_bits(const fixture_t *f, MPI_Datatype type)
{
    static const char zeros[WIDEST];
    int size = 0;
    MPI_Type_size(type, &size);
    char fresh[WIDEST] = {0};
    char almost_zeros[WIDEST] = {0};
    char fetched[3][WIDEST] = {{0}};
    memset(fresh, 0xFF, (size_t)size); /* a NaN, where the type has them */
    almost_zeros[size - 1] = (char)0x80;
    memset(f->base, 0, WIDEST);
    fixture_settle(f);

    MPI_Aint at = f->starts[f->right];
    MPI_Compare_and_swap(fresh, almost_zeros, fetched[0], type, f->right, at, f->win);
    MPI_Compare_and_swap(fresh, zeros, fetched[1], type, f->right, at, f->win);
    MPI_Compare_and_swap(almost_zeros, fresh, fetched[2], type, f->right, at, f->win);
    fixture_settle(f);
    CHECK(memcmp(fetched[0], zeros, WIDEST) == 0 && memcmp(fetched[1], zeros, WIDEST) == 0);
    CHECK(memcmp(fetched[2], fresh, WIDEST) == 0 && memcmp(f->base, almost_zeros, WIDEST) == 0);
}

static void swaps_of_other_types(const fixture_t *f)
{
    MPI_Datatype two_words = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(2, MPI_INT64_T, &two_words);
    MPI_Type_commit(&two_words);
    const MPI_Datatype types[] = {MPI_FLOAT,
                                  MPI_DOUBLE,
                                  MPI_REAL16,
                                  MPI_C_DOUBLE_COMPLEX,
                                  MPI_COMPLEX32,
                                  MPI_2INT,
                                  MPI_2DOUBLE_PRECISION,
                                  two_words};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (has_type(types[i])) {
            swap_bits(f, types[i]);
        }
    }
    MPI_Type_free(&two_words);
}

/* An empty array has the address of the one that follows it. */
static void empty_regions(const fixture_t *world)
{
    fixture_t f = fixture_open(world->comm, MPI_WIN_FLAVOR_DYNAMIC, sizeof(int));
    MPI_Win_attach(f.win, f.base, 0);
    MPI_Win_attach(f.win, f.base, 0);
    MPI_Win_detach(f.win, f.base);
    MPI_Win_fence(0, f.win);
    MPI_Put(&f.rank, 1, MPI_INT, f.right, f.starts[f.right], 1, MPI_INT, f.win);
    MPI_Win_fence(0, f.win);
    CHECK_EQUAL(*(int *)f.base, f.left);
    MPI_Win_set_errhandler(f.win, MPI_ERRORS_RETURN);
    CHECK_CLASS(MPI_Win_detach(f.win, &f), MPI_ERR_RMA_ATTACH);
    for (int i = 0; i < 3; i++) {
        CHECK_CLASS(MPI_Win_detach(f.win, f.base), i < 2 ? MPI_SUCCESS : MPI_ERR_RMA_ATTACH);
    }
    fixture_close(&f);
}

/* Only the last rank gives the hint. Returns the class, and in @p said what was printed. */
static int allocate_with(MPI_Comm comm, const char *key, const char *value, char said[static 256])
{
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    MPI_Info info = MPI_INFO_NULL;
    MPI_Info_create(&info);
    MPI_Info_set(info, "accumulate_ops", "same_op");
    if (rank == size - 1) {
        MPI_Info_set(info, key, value);
    }

    int ends[2];
    int terminal = dup(STDERR_FILENO);
    CHECK(pipe(ends) == 0 && dup2(ends[1], STDERR_FILENO) >= 0);
    void *base = NULL;
    MPI_Win win = MPI_WIN_NULL;
    int code = MPI_Win_allocate(8 + rank, 1 + rank, info, comm, &base, &win);
    CHECK(dup2(terminal, STDERR_FILENO) >= 0 && close(terminal) == 0 && close(ends[1]) == 0);
    memset(said, 0, 256);
    CHECK(read(ends[0], said, 255) >= 0 && close(ends[0]) == 0);

    MPI_Info_free(&info);
    if (code == MPI_SUCCESS) {
        CHECK(has_info(win, "accumulate_ops", "same_op") && has_info(win, "same_size", "false"));
        MPI_Win_free(&win);
    }
    return class_of(code);
}

static void wrong_hints_are_ignored(const fixture_t *world)
{
    static const char *const hints[][2] = {{"no_locks", "perhaps"},
                                           {"accumulate_ordering", "sideways"},
                                           {"mpi_minimum_memory_alignment", "3"},
                                           {"same_size", "true"},
                                           {"same_disp_unit", "true"}};
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_dup(world->comm, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    char said[256];
    /* A single rank cannot break the last two promises. */
    for (size_t i = 0; i < COUNT_OF(hints) - (world->size == 1 ? 2 : 0); i++) {
        describe("the hint %s", hints[i][0]);
        CHECK_EQUAL(allocate_with(comm, hints[i][0], hints[i][1], said), MPI_SUCCESS);
        CHECK_EQUAL(strstr(said, hints[i][0]) != NULL, world->rank == 0);
    }
    CHECK_EQUAL(allocate_with(comm, "mpi_memory_alloc_kinds", "abacus", said), MPI_SUCCESS);
    CHECK_EQUAL(strstr(said, "abacus") != NULL, world->rank == 0);
    CHECK_EQUAL(allocate_with(comm, "oriel_notices", "plenty", said),
                creation_class(MPI_ERR_INFO_VALUE));
    MPI_Comm_free(&comm);
}

const test_case_t liberty_cases[] = {
    {"requests_in_active_epochs", requests_in_active_epochs, BYTES, false},
    {"free_ends_the_epoch", free_ends_the_epoch, 0, false},
    {"free_hands_the_lock_on", free_hands_the_lock_on, 16, false},
    {"fences_beside_a_post", fences_beside_a_post, 16, false},
    {"false_noprecede", false_noprecede, BYTES, false},
    {"flush_of_an_unlocked_rank", flush_of_an_unlocked_rank, 16, false},
    {"counts_that_differ", counts_that_differ, 16, true},
    {"copied_sides_of_other_types", copied_sides_of_other_types, 16, true},
    {"swaps_of_other_types", swaps_of_other_types, WIDEST, true},
    {"empty_regions", empty_regions, 0, false},
    {"wrong_hints_are_ignored", wrong_hints_are_ignored, 0, false},
    {0},
};
