/* usage: order JOB
 * Prints the place of each case that has a race. */
#include "order.h"

#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SLOTS = 4096, THREADS = 3, ROUNDS = 30, RECEIVES = 6000 };

int rank;
MPI_Win win;
MPI_Aint slot;

void next_case(void)
{
    CHECK(++slot < SLOTS);
}

void expect_race(const char *file, int line)
{
    if (rank == 0) {
        printf("%s:%d\n", basename(file), line);
        (void)fflush(stdout);
    }
}

void send_to(int sender, int receiver, int tag, MPI_Comm comm)
{
    if (rank == sender) {
        MPI_Send(NULL, 0, MPI_INT, receiver, tag, comm);
    }
}

void receive_from(int receiver, int sender, int tag, MPI_Comm comm)
{
    if (rank == receiver) {
        MPI_Recv(NULL, 0, MPI_INT, sender, tag, comm, MPI_STATUS_IGNORE);
    }
}

void pass(int sender, int receiver)
{
    send_to(sender, receiver, 0, WORLD);
    receive_from(receiver, sender, 0, WORLD);
}

static int pass_at_end(MPI_Comm comm, int keyval, void *value, void *arg)
{
    (void)comm, (void)keyval, (void)value, (void)arg;
    ORDERS(0, 1, pass(0, 1));
    RACES(1, 0, pass(0, 1));
    return MPI_SUCCESS;
}

/* It leaves the window open, so that only MPI_Finalize can bring the last finding out. */
static void followed(void)
{
    RACES(0, 1, (void)0);
    collective_cases();
    message_cases();
    int keyval = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, pass_at_end, &keyval, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, keyval, NULL);
}

/* The threads share a channel, and a message says which bytes its sender has put. */
static void *pass_slots(void *first)
{
    for (int round = 0; round < ROUNDS; round++) {
        int place = *(int *)first + round;
        if (rank == 1) {
            MPI_Recv(&place, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
        }
        MPI_Put(&rank, 1, MPI_INT, 0, place, 1, MPI_INT, win);
        MPI_Win_flush(0, win);
        if (rank == 0) {
            MPI_Send(&place, 1, MPI_INT, 1, 0, WORLD);
        }
    }
    return NULL;
}

static void run_threads(void)
{
    pthread_t threads[THREADS];
    int firsts[THREADS];
    MPI_Win_lock_all(0, win);
    for (int i = 0; i < THREADS; i++) {
        firsts[i] = SLOTS / 2 + i * ROUNDS;
        CHECK_EQUAL(pthread_create(&threads[i], NULL, pass_slots, &firsts[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        CHECK_EQUAL(pthread_join(threads[i], NULL), 0);
    }
    MPI_Win_unlock_all(win);
}

static size_t memory_after(int rounds)
{
    for (int round = 0; round < rounds; round++) {
        MPI_Request requests[3];
        MPI_Irecv(NULL, 0, MPI_INT, 1 - rank, round, WORLD, &requests[0]);
        MPI_Isend(NULL, 0, MPI_INT, 1 - rank, round, WORLD, &requests[1]);
        MPI_Ibcast(&round, 1, MPI_INT, 0, WORLD, &requests[2]);
        MPI_Request_free(&requests[0]);
        MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
        MPI_Wait(&requests[2], MPI_STATUS_IGNORE);
        MPI_Barrier(WORLD);
    }
    return mallinfo2().uordblks;
}

/* A host's pools grow now and then, but whatever is kept for each round grows in every stretch. */
static void check_memory(void)
{
    enum { STRETCHES = 5, STRETCH = 300, SMALLEST_BLOCK = 32 };
    int growths = 0;
    size_t used = memory_after(0);
    for (int stretch = 0; stretch < STRETCHES; stretch++) {
        size_t before = used;
        used = memory_after(STRETCH);
        growths += used >= before + (size_t)STRETCH * SMALLEST_BLOCK;
    }
    CHECK(growths < STRETCHES);
}

static void threads(void)
{
    check_memory();
    run_threads();
    RACES(1, 0, pass(0, 1));
    MPI_Win_free(&win);
}

static void truncate_message(void)
{
    int pair[2] = {0};
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    if (rank == 0) {
        MPI_Send(pair, 2, MPI_INT, 1, 0, WORLD);
    } else {
        CHECK_CLASS(MPI_Recv(pair, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE), MPI_ERR_TRUNCATE);
    }
}

/* The CPU time that it takes to wait for many receives, @p at_once in each call. */
static clock_t time_receives(int at_once)
{
    static MPI_Request requests[RECEIVES];
    for (int i = 0; i < RECEIVES; i++) {
        MPI_Irecv(NULL, 0, MPI_INT, 1 - rank, 0, WORLD, &requests[i]);
        MPI_Send(NULL, 0, MPI_INT, 1 - rank, 0, WORLD);
    }
    MPI_Barrier(WORLD);
    clock_t start = clock();
    for (int i = 0; i < RECEIVES; i += at_once) {
        MPI_Waitall(at_once, &requests[i], MPI_STATUSES_IGNORE);
    }
    return clock() - start;
}

static void lost(void)
{
    clock_t singly = time_receives(1);
    CHECK(time_receives(RECEIVES) < 5 * singly + CLOCKS_PER_SEC / 10);
    ORDERS(0, 1, truncate_message());
    MPI_Win_free(&win);
}

#if MPI_VERSION >= 4
static void persistent(void)
{
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Barrier_init(WORLD, MPI_INFO_NULL, &request);
    ORDERS(0, 1, (MPI_Start(&request), MPI_Wait(&request, MPI_STATUS_IGNORE)));
    MPI_Request_free(&request);
    MPI_Win_free(&win);
}
#endif

static void aborted(void)
{
    MPI_Barrier(WORLD);
    RACES(0, 1, (void)0);
    pass(0, 1);
    if (rank == 1) {
        MPI_Abort(WORLD, 3);
    }
    MPI_Barrier(WORLD);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } jobs[] = {
        {"followed", followed},
        {"threads", threads},
        {"lost", lost},
        {"aborted", aborted},
#if MPI_VERSION >= 4
        {"persistent", persistent},
#endif
    };
    size_t job = 0;
    while (argc != 2 || strcmp(argv[1], jobs[job].name) != 0) {
        CHECK(++job < COUNT_OF(jobs));
    }
    int level = jobs[job].run == threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    void *base = NULL;
    MPI_Init_thread(NULL, NULL, level, &level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Win_allocate(SLOTS * sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &base, &win);
    jobs[job].run();
    MPI_Finalize();
    return EXIT_SUCCESS;
}
