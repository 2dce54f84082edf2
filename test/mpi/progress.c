/* Each case hangs unless a rank that waits in one way serves its peers in the other. */
#include "harness.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

/* In each of these, rank 0 waits in the host until the last rank has arrived. */
static void meet_in_barrier(const fixture_t *f)
{
    MPI_Barrier(f->comm);
}

static void meet_in_allreduce(const fixture_t *f)
{
    int count = 1;
    MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, f->comm);
    CHECK_EQUAL(count, f->size);
}

static void meet_in_wait(const fixture_t *f)
{
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(f->comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void meet_by_message(const fixture_t *f, bool probes)
{
    int last = f->size - 1;
    MPI_Request request = MPI_REQUEST_NULL;
    if (f->rank == last) {
        MPI_Isend(NULL, 0, MPI_INT, 0, 0, f->comm, &request);
    }
    if (f->rank == 0 && probes) {
        MPI_Probe(last, 0, f->comm, MPI_STATUS_IGNORE);
    }
    if (f->rank == 0) {
        MPI_Status status;
        MPI_Recv(NULL, 0, MPI_INT, last, 0, f->comm, &status);
        CHECK_EQUAL(status.MPI_SOURCE, last);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void meet_in_recv(const fixture_t *f)
{
    meet_by_message(f, false);
}

static void meet_in_probe(const fixture_t *f)
{
    meet_by_message(f, true);
}

static void target_waits_in_mpi(const fixture_t *f)
{
    void (*const meetings[])(const fixture_t *) = {meet_in_barrier, meet_in_allreduce, meet_in_wait,
                                                   meet_in_recv, meet_in_probe};
    for (int i = 0; i < (int)COUNT_OF(meetings); i++) {
        if (f->rank == f->size - 1) {
            put_to_rank_0(f, 1 + i);
        }
        meetings[i](f);
        check_at_rank_0(f, 1 + i);
    }
}

static void wait_by_fence(const fixture_t *f)
{
    MPI_Win_fence(0, f->win);
}

static void wait_by_test(const fixture_t *f)
{
    MPI_Group all = MPI_GROUP_NULL;
    MPI_Win_get_group(f->win, &all);
    MPI_Group first = MPI_GROUP_NULL;
    MPI_Group_incl(all, 1, (int[]){0}, &first);
    if (f->rank == 0) {
        MPI_Win_post(all, 0, f->win);
    }
    MPI_Win_start(first, 0, f->win);
    MPI_Win_complete(f->win);
    for (int done = f->rank != 0; !done;) {
        MPI_Win_test(f->win, &done);
    }
    MPI_Group_free(&first);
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

static void (*const waits[])(const fixture_t *) = {wait_by_sync, wait_by_fetch, wait_by_test,
                                                   wait_by_fence};

/* The last rank's synchronous send ends only once rank 0 has matched it, within its wait. */
static void receiver_waits_in_oriel(const fixture_t *f)
{
    int last = f->size - 1;
    for (int i = 0; i < (int)COUNT_OF(waits); i++) {
        int received = -1;
        MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
        MPI_Barrier(f->comm);
        if (f->rank == 0) {
            MPI_Irecv(&received, 1, MPI_INT, last, 0, f->comm, &requests[0]);
            MPI_Isend(NULL, 0, MPI_INT, last, 1, f->comm, &requests[1]);
        }
        if (f->rank == last) {
            MPI_Recv(NULL, 0, MPI_INT, 0, 1, f->comm, MPI_STATUS_IGNORE);
            MPI_Ssend(&i, 1, MPI_INT, 0, 0, f->comm);
        }
        waits[i](f);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        CHECK(f->rank != 0 || received == i);
    }
}

/* The last rank arrives only with all of a message that no transport sends without rank 0's help,
 * as it is large and has gaps. */
static void sender_waits_in_oriel(const fixture_t *f)
{
    enum { ROWS = 2048, ROW = 256 };
    static int sent[ROWS][2 * ROW];
    static int received[ROWS][ROW];
    MPI_Datatype half = MPI_DATATYPE_NULL;
    MPI_Type_vector(ROWS, ROW, 2 * ROW, MPI_INT, &half);
    MPI_Type_commit(&half);
    int last = f->size - 1;
    for (int i = 0; i < (int)COUNT_OF(waits); i++) {
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Barrier(f->comm);
        if (f->rank == 0) {
            sent[ROWS - 1][ROW - 1] = 1 + i;
            MPI_Isend(sent, 1, half, last, 0, f->comm, &request);
        }
        if (f->rank == last) {
            MPI_Recv(received, ROWS * ROW, MPI_INT, 0, 0, f->comm, MPI_STATUS_IGNORE);
            CHECK_EQUAL(received[ROWS - 1][ROW - 1], 1 + i);
        }
        waits[i](f);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Type_free(&half);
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

static int sum_over(MPI_Comm comm, int value, bool as_large_count)
{
#if HAS_LARGE_COUNTS
    if (as_large_count) {
        MPI_Allreduce_c(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, comm);
        return value;
    }
#endif
    (void)as_large_count;
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, comm);
    return value;
}

/* A layer polls in only some collectives. The ranks must agree which, however their clocks differ.
 */
static void uneven_allreduces(const fixture_t *world)
{
    fixture_t f = fixture_open(world->comm, MPI_WIN_FLAVOR_CREATE, sizeof(int));
    MPI_Comm comms[] = {f.comm, f.comm};
    for (int i = 0; i < 200; i++) {
        if (i == 5) {
            MPI_Comm_dup(f.comm, &comms[1]);
        }
        if (i % 100 == 50 + f.rank) {
            usleep(5000);
        }
        if (i % 7 == 0) {
            MPI_Barrier(comms[i % 2]);
        }
        int sum = sum_over(comms[i % 3 == 0], i + f.rank, f.rank == 0);
        CHECK_EQUAL(sum, f.size * i + f.size * (f.size - 1) / 2);
    }
    MPI_Comm_free(&comms[1]);
    fixture_close(&f);
}

const test_case_t progress_cases[] = {
    {"uneven_allreduces", uneven_allreduces, 0, false},
    {"target_waits_in_mpi", target_waits_in_mpi, 16, false},
    {"receiver_waits_in_oriel", receiver_waits_in_oriel, 16, false},
    {"sender_waits_in_oriel", sender_waits_in_oriel, 16, false},
    {"target_makes_no_call", target_makes_no_call, 16, false},
    {0},
};
