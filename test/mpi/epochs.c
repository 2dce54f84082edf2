/* Fences, post and start, locks and flushes. */
#include "harness.h"

#include <unistd.h>

static void put_int(const fixture_t *f, const int *value, int target, int cell)
{
    MPI_Aint disp = f->starts[target] + (MPI_Aint)sizeof(int) * cell;
    MPI_Put(value, 1, MPI_INT, target, disp, 1, MPI_INT, f->win);
}

static void get_int(const fixture_t *f, int *value, int target, int cell)
{
    MPI_Aint disp = f->starts[target] + (MPI_Aint)sizeof(int) * cell;
    MPI_Get(value, 1, MPI_INT, target, disp, 1, MPI_INT, f->win);
}

static MPI_Group group_of(const fixture_t *f, int rank)
{
    MPI_Group all = MPI_GROUP_NULL;
    MPI_Group one = MPI_GROUP_NULL;
    MPI_Win_get_group(f->win, &all);
    MPI_Group_incl(all, 1, &rank, &one);
    MPI_Group_free(&all);
    return one;
}

/* Rank 0 is late for the opening fence, and stores until then. */
static void fence_holds_data_back(const fixture_t *f)
{
    static const int modes[] = {0, MPI_MODE_NOPRECEDE};
    int *cells = f->base;
    for (int round = 0; round < 2; round++) {
        if (f->rank == 0) {
            usleep(10000);
        }
        cells[0] = -1;
        cells[1] = 100 + round;
        int fetched = 0;
        MPI_Win_fence(modes[round], f->win);
        put_int(f, &f->rank, f->right, 0);
        get_int(f, &fetched, f->right, 1);
        MPI_Win_fence(MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOSUCCEED, f->win);
        CHECK_EQUAL(cells[0], f->left);
        CHECK_EQUAL(fetched, 100 + round);
    }
}

static void modes_alternate(const fixture_t *f)
{
    const int *cells = f->base;
    const int values[] = {1, 2, 3};
    MPI_Win_fence(0, f->win);
    put_int(f, &values[0], f->right, 0);
    MPI_Win_fence(0, f->win);

    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, f->right, 0, f->win);
    put_int(f, &values[1], f->right, 1);
    MPI_Win_unlock(f->right, f->win);
    MPI_Barrier(f->comm);

    MPI_Win_fence(0, f->win);
    put_int(f, &values[2], f->right, 2);
    MPI_Win_fence(0, f->win);
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        CHECK_EQUAL(cells[i], values[i]);
    }
}

/* Each round has new groups, which may get the addresses of the freed ones. */
static void post_and_start(const fixture_t *f)
{
    for (int round = 0; round < 12; round++) {
        int target = (f->rank + round) % f->size;
        int origin = (f->rank + f->size * round - round) % f->size;
        int value = 100 * round + f->rank;
        int modes = round % 3 == 0 ? MPI_MODE_NOCHECK : 0;
        MPI_Group origins = group_of(f, origin);
        MPI_Group targets = group_of(f, target);
        MPI_Win_post(origins, modes, f->win);
        if (modes == MPI_MODE_NOCHECK) {
            MPI_Barrier(f->comm);
        }
        MPI_Win_start(targets, modes, f->win);
        MPI_Group_free(&origins);
        MPI_Group_free(&targets);
        put_int(f, &value, target, 0);
        MPI_Win_complete(f->win);
        if (round % 2 == 0) {
            MPI_Win_wait(f->win);
        }
        for (int done = round % 2 == 0; !done;) {
            MPI_Win_test(f->win, &done);
        }
        CHECK_EQUAL(*(int *)f->base, 100 * round + origin);
    }
}

static void post_to_all_and_none(const fixture_t *f)
{
    MPI_Group all = MPI_GROUP_NULL;
    MPI_Win_get_group(f->win, &all);
    const MPI_Group groups[] = {all, MPI_GROUP_EMPTY, all};
    const int one = 1;
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        MPI_Win_post(groups[i], 0, f->win);
        MPI_Win_start(groups[i], 0, f->win);
        for (int target = 0; groups[i] == all && target < f->size; target++) {
            MPI_Accumulate(&one, 1, MPI_INT, target, f->starts[target], 1, MPI_INT, MPI_SUM,
                           f->win);
        }
        MPI_Win_complete(f->win);
        MPI_Win_wait(f->win);
    }
    MPI_Group_free(&all);
    CHECK_EQUAL(*(int *)f->base, 2 * f->size);
}

/* A plain read and write, which loses updates unless the lock excludes. */
static void exclusive_lock(const fixture_t *f)
{
    enum { ROUNDS = 25 };
    int total = 0;
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, f->win);
        get_int(f, &total, 0, 0);
        MPI_Win_flush_local(0, f->win);
        total++;
        put_int(f, &total, 0, 0);
        MPI_Win_unlock(0, f->win);
    }
    MPI_Barrier(f->comm);

    /* All hold the shared lock at once. */
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, f->win);
    get_int(f, &total, 0, 0);
    MPI_Win_flush(0, f->win);
    MPI_Barrier(f->comm);
    MPI_Win_unlock(0, f->win);
    CHECK_EQUAL(total, ROUNDS * f->size);
}

static void flushes(const fixture_t *f)
{
    int value = 1;
    put_int(f, &value, f->right, 0);
    MPI_Win_flush_local_all(f->win);
    value = 2;
    put_int(f, &value, f->right, 1);
    MPI_Win_flush_local(f->right, f->win);
    value = 3;
    MPI_Win_flush(MPI_PROC_NULL, f->win);
    MPI_Win_flush_local(MPI_PROC_NULL, f->win);
    fixture_settle(f);
    CHECK_EQUAL(((int *)f->base)[0], 1);
    CHECK_EQUAL(((int *)f->base)[1], 2);
}

const test_case_t epoch_cases[] = {
    {"fence_holds_data_back", fence_holds_data_back, 16, false},
    {"modes_alternate", modes_alternate, 16, false},
    {"post_and_start", post_and_start, 16, false},
    {"post_to_all_and_none", post_to_all_and_none, 16, false},
    {"exclusive_lock", exclusive_lock, 16, false},
    {"flushes", flushes, 16, true},
    {0},
};
