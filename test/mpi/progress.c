/* Each case hangs unless a rank that waits in one way serves its peers in the other. */
#include "harness.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

static void put_to_rank_0(const fixture_t *f, int value)
{
    MPI_Win_lock_all(0, f->win);
    MPI_Put(&value, 1, MPI_INT, 0, f->starts[0], 1, MPI_INT, f->win);
    MPI_Win_unlock_all(f->win);
}

static void check_at_rank_0(const fixture_t *f, int value)
{
    if (f->rank == 0) {
        MPI_Win_sync(f->win);
        CHECK_EQUAL(*(int *)f->base, value);
    }
    MPI_Barrier(f->comm);
}

static void target_waits_in_mpi(const fixture_t *f)
{
    int last = f->size - 1;
    if (f->rank == last) {
        put_to_rank_0(f, 1);
    }
    MPI_Barrier(f->comm);
    check_at_rank_0(f, 1);

    if (f->rank == last) {
        put_to_rank_0(f, 2);
        MPI_Send(NULL, 0, MPI_INT, 0, 0, f->comm);
    }
    if (f->rank == 0) {
        MPI_Recv(NULL, 0, MPI_INT, last, 0, f->comm, MPI_STATUS_IGNORE);
    }
    check_at_rank_0(f, 2);
}

static void wait_by_fence(const fixture_t *f)
{
    MPI_Win_fence(0, f->win);
}

static void wait_by_test(const fixture_t *f)
{
    MPI_Group all = MPI_GROUP_NULL;
    MPI_Win_get_group(f->win, &all);
    MPI_Win_post(all, MPI_MODE_NOCHECK, f->win);
    MPI_Win_start(all, MPI_MODE_NOCHECK, f->win);
    MPI_Win_complete(f->win);
    for (int done = 0; !done;) {
        MPI_Win_test(f->win, &done);
    }
    MPI_Group_free(&all);
}

/* Rank 0 spins on a word of its own, by loads or by atomic reads, until all have added to it. */
static void wait_by_polling(const fixture_t *f, size_t word, bool loads)
{
    const int one = 1;
    MPI_Aint disp = f->starts[0] + (MPI_Aint)(word * sizeof(int));
    MPI_Win_lock_all(0, f->win);
    MPI_Accumulate(&one, 1, MPI_INT, 0, disp, 1, MPI_INT, MPI_SUM, f->win);
    MPI_Win_flush(0, f->win);
    for (int count = 0; f->rank == 0 && count < f->size;) {
        if (loads) {
            MPI_Win_sync(f->win);
            count = ((volatile int *)f->base)[word];
        } else {
            MPI_Fetch_and_op(NULL, &count, MPI_INT, 0, disp, MPI_NO_OP, f->win);
            MPI_Win_flush_local(0, f->win);
        }
    }
    MPI_Win_unlock_all(f->win);
}

static void wait_by_sync(const fixture_t *f)
{
    wait_by_polling(f, 0, true);
}

static void wait_by_fetch(const fixture_t *f)
{
    wait_by_polling(f, 1, false);
}

/* The last rank's synchronous send ends only once rank 0 has matched it, within its wait. */
static void receiver_waits_in_oriel(const fixture_t *f)
{
    void (*const waits[])(const fixture_t *) = {wait_by_sync, wait_by_fetch, wait_by_test,
                                                wait_by_fence};
    int last = f->size - 1;
    for (int i = 0; i < (int)COUNT_OF(waits); i++) {
        int received = -1;
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Barrier(f->comm);
        if (f->rank == 0) {
            MPI_Irecv(&received, 1, MPI_INT, last, 0, f->comm, &request);
            MPI_Send(NULL, 0, MPI_INT, last, 1, f->comm);
        }
        if (f->rank == last) {
            MPI_Recv(NULL, 0, MPI_INT, 0, 1, f->comm, MPI_STATUS_IGNORE);
            MPI_Ssend(&i, 1, MPI_INT, 0, 0, f->comm);
        }
        waits[i](f);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK(f->rank != 0 || received == i);
    }
}

/* Rank 0 makes no call until each of the others has finished a whole epoch on it. */
static void target_makes_no_call(const fixture_t *f)
{
    volatile int *cells = f->base;
    const char *progress = getenv("ORIEL_PROGRESS");
    bool needs_calls = progress != NULL && strcmp(progress, "off") == 0;
    while (f->rank == 0 && cells[1] < f->size - 1) {
        if (needs_calls) {
            MPI_Win_sync(f->win);
        }
        sched_yield();
    }
    const int one = 1;
    for (int cell = 0; f->rank != 0 && cell < 2; cell++) {
        int before = -1;
        MPI_Aint disp = f->starts[0] + (MPI_Aint)sizeof(int) * cell;
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, f->win);
        MPI_Fetch_and_op(&one, &before, MPI_INT, 0, disp, MPI_SUM, f->win);
        MPI_Win_unlock(0, f->win);
        CHECK(before >= 0 && before < f->size - 1);
    }
    check_at_rank_0(f, f->size - 1);
}

const test_case_t progress_cases[] = {
    {"target_waits_in_mpi", target_waits_in_mpi, 16, false},
    {"receiver_waits_in_oriel", receiver_waits_in_oriel, 16, false},
    {"target_makes_no_call", target_makes_no_call, 16, false},
    {0},
};
