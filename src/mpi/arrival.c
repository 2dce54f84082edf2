/*
 * A message on the program's communicator could match one of the program's receives, so only
 * collective calls are safe. Beside its all-reduce, each rank therefore makes an all-to-all in
 * which it sends one byte to each of a few neighbours. Those calls may have to be blocking ones, so
 * it is another thread that looks at a stall which bytes have come.
 */
#include "mpi/arrival.h"

#include "mpi/error.h"
#include "mpi/job.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* A host may send even the empty parts of an all-to-all, so large communicators do without. */
enum { NEIGHBOURS_MAX = 4, RANKS_MAX = 1024, PART_MAX = 256, NANOSECONDS = 1000000000 };

typedef struct neighbour {
    int rank;
    int job_rank;
} neighbour_t;

typedef struct arrival {
    oriel_context_t *context;
    const char *call;
    MPI_Comm comm;
    int rank;
    int job_rank;
    int size;
    int neighbour_count;
    neighbour_t neighbours[NEIGHBOURS_MAX]; /* from which it hears */
    char heard[NEIGHBOURS_MAX];
    int send_counts[RANKS_MAX];
    int receive_counts[RANKS_MAX];
    int places[2][RANKS_MAX]; /* of what it sends, and of what it receives */
    MPI_Request requests[2];
    int result;

    char seconds[ORIEL_SETTING_VALUE_MAX];
    struct timespec due;
    sem_t ended;
    pthread_t watcher;
} arrival_t;

static const char greetings[NEIGHBOURS_MAX] = {1, 1, 1, 1};

/* Negative if the job is not known, or is not the rank's. */
static int job_rank_of(MPI_Comm comm, int rank)
{
    MPI_Group members = MPI_GROUP_NULL;
    MPI_Group job = MPI_GROUP_NULL;
    int job_rank = MPI_UNDEFINED;
    if (osc_has_world() && PMPI_Comm_group(comm, &members) == MPI_SUCCESS) {
        if (PMPI_Comm_group(MPI_COMM_WORLD, &job) == MPI_SUCCESS) {
            (void)PMPI_Group_translate_ranks(members, 1, &rank, job, &job_rank);
            (void)PMPI_Group_free(&job);
        }
        (void)PMPI_Group_free(&members);
    }
    return job_rank != MPI_UNDEFINED ? job_rank : -1;
}

/* Open MPI's blocking all-to-all may go in steps, of which only the first, from the preceding rank,
 * does not depend on third ranks. */
static void choose_neighbours(arrival_t *arrival, bool blocks)
{
    const int size = arrival->size;
    const int most = size > RANKS_MAX ? 0 : blocks ? 1 : NEIGHBOURS_MAX;
    arrival->neighbour_count = size > most ? most : size - 1;
    for (int i = 0; i < arrival->neighbour_count; i++) {
        int from = (arrival->rank + size - 1 - i) % size;
        int to = (arrival->rank + 1 + i) % size;
        arrival->neighbours[i] = (neighbour_t){from, job_rank_of(arrival->comm, from)};
        arrival->send_counts[to] = 1;
        arrival->places[0][to] = i;
        arrival->receive_counts[from] = 1;
        arrival->places[1][from] = i;
    }
}

/* MPI leaves the buffer undefined until the call ends, but a byte that has come was surely sent. */
static int list_unheard(const arrival_t *arrival, neighbour_t *unheard)
{
    int count = 0;
    for (int i = arrival->neighbour_count - 1; i >= 0; i--) {
        if (((const volatile char *)arrival->heard)[i] == 0) {
            unheard[count++] = arrival->neighbours[i];
        }
    }
    return count;
}

static void write_unheard(FILE *out, const neighbour_t *unheard, int count)
{
    if (count == 0) {
        (void)fprintf(out, "; look for a rank that prints no such line");
        return;
    }
    (void)fprintf(out, "; it has not heard from rank%s %d", count > 1 ? "s" : "", unheard[0].rank);
    for (int i = 1; i < count; i++) {
        (void)fprintf(out, "%s%d", i + 1 == count ? " and " : ", ", unheard[i].rank);
    }
}

static void write_identities(FILE *out, const arrival_t *arrival, const neighbour_t *unheard,
                             int count)
{
    char host[PART_MAX] = "";
    (void)gethostname(host, sizeof(host) - 1);
    (void)fprintf(out, " [rank %d is ", arrival->rank);
    if (arrival->job_rank >= 0) {
        (void)fprintf(out, "job rank %d, ", arrival->job_rank);
    }
    (void)fprintf(out, "pid %d on %s", (int)getpid(), host);
    for (int i = 0; i < count; i++) {
        if (unheard[i].job_rank >= 0) {
            (void)fprintf(out, "; rank %d is job rank %d", unheard[i].rank, unheard[i].job_rank);
        }
    }
    (void)fprintf(out, "]");
}

static void report(const arrival_t *arrival)
{
    char line[OSC_CAUSE_MAX] = "";
    FILE *out = fmemopen(line, sizeof(line) - 1, "w");
    if (out == NULL) {
        return;
    }
    neighbour_t unheard[NEIGHBOURS_MAX];
    int count = list_unheard(arrival, unheard);
    (void)fprintf(out, "rank %d has waited %s s in %s for all ranks to make this call",
                  arrival->rank, arrival->seconds, arrival->call);
    write_unheard(out, unheard, count);
    write_identities(out, arrival, unheard, count);
    (void)fclose(out);
    (void)oriel_report_stall(arrival->context, line);
}

/* It must make no call of MPI's, whose thread level may not allow that. */
static void *watch(void *arg)
{
    arrival_t *arrival = arg;
    while (sem_timedwait(&arrival->ended, &arrival->due) != 0) {
        if (errno != EINTR) {
            report(arrival);
            break;
        }
    }
    return NULL;
}

/* The setting's text has a point whatever the program's locale is. Returns false if it is 0. */
static bool set_due(arrival_t *arrival)
{
    (void)oriel_context_get_setting(arrival->context, "stall_seconds", arrival->seconds,
                                    sizeof(arrival->seconds));
    char *end = NULL;
    time_t seconds = (time_t)strtoull(arrival->seconds, &end, 10);
    long fraction = 0;
    long unit = NANOSECONDS;
    for (const char *digit = end + (*end == '.'); *digit != '\0'; digit++) {
        unit /= 10;
        fraction += unit * (*digit - '0');
    }
    struct timespec *due = &arrival->due;
    (void)clock_gettime(CLOCK_REALTIME, due);
    due->tv_sec += seconds + (due->tv_nsec + fraction) / NANOSECONDS;
    due->tv_nsec = (due->tv_nsec + fraction) % NANOSECONDS;
    return seconds > 0 || fraction > 0;
}

/* Returns whether the thread runs. It takes none of the program's signals. */
static bool start_watcher(arrival_t *arrival)
{
    if (arrival->context == NULL || arrival->call == NULL || arrival->size == 1 ||
        !set_due(arrival)) {
        return false;
    }
    sigset_t all;
    sigset_t old;
    (void)sigfillset(&all);
    (void)pthread_sigmask(SIG_SETMASK, &all, &old);
    bool runs = pthread_create(&arrival->watcher, NULL, watch, arrival) == 0;
    (void)pthread_sigmask(SIG_SETMASK, &old, NULL);
    return runs;
}

static int meet_blocking(arrival_t *arrival, int *number)
{
    int result = MPI_SUCCESS;
    if (arrival->neighbour_count > 0) {
        result = PMPI_Alltoallv(greetings, arrival->send_counts, arrival->places[0], MPI_BYTE,
                                arrival->heard, arrival->receive_counts, arrival->places[1],
                                MPI_BYTE, arrival->comm);
    }
    return result != MPI_SUCCESS
               ? result
               : PMPI_Allreduce(MPI_IN_PLACE, number, 1, MPI_INT, MPI_MIN, arrival->comm);
}

static int have_all_arrived(void *arg)
{
    arrival_t *arrival = arg;
    int done = 1;
    for (size_t i = 0; done && arrival->result == MPI_SUCCESS && i < 2; i++) {
        arrival->result = door_test(&arrival->requests[i], &done);
    }
    return done || arrival->result != MPI_SUCCESS;
}

static int meet_polling(arrival_t *arrival, int *number)
{
    int result = PMPI_Iallreduce(MPI_IN_PLACE, number, 1, MPI_INT, MPI_MIN, arrival->comm,
                                 &arrival->requests[0]);
    if (result == MPI_SUCCESS && arrival->neighbour_count > 0) {
        result = PMPI_Ialltoallv(greetings, arrival->send_counts, arrival->places[0], MPI_BYTE,
                                 arrival->heard, arrival->receive_counts, arrival->places[1],
                                 MPI_BYTE, arrival->comm, &arrival->requests[1]);
    }
    if (arrival->context != NULL) {
        (void)oriel_progress_until(arrival->context, have_all_arrived, arrival);
    }
    while (!have_all_arrived(arrival)) {
    }
    return result != MPI_SUCCESS ? result : arrival->result;
}

int osc_arrive(oriel_context_t *context, const char *call, MPI_Comm comm, int *number)
{
    arrival_t arrival = {.context = context,
                         .call = call,
                         .comm = comm,
                         .job_rank = osc_job_rank(),
                         .requests = {MPI_REQUEST_NULL, MPI_REQUEST_NULL}};
    const bool blocks = door_must_block(comm);
    (void)PMPI_Comm_rank(comm, &arrival.rank);
    (void)PMPI_Comm_size(comm, &arrival.size);
    choose_neighbours(&arrival, blocks);
    (void)sem_init(&arrival.ended, 0, 0);
    const bool is_watched = start_watcher(&arrival);
    int result = blocks ? meet_blocking(&arrival, number) : meet_polling(&arrival, number);
    if (is_watched) {
        (void)sem_post(&arrival.ended);
        (void)pthread_join(arrival.watcher, NULL);
    }
    (void)sem_destroy(&arrival.ended);
    return result;
}
