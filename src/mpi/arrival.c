/*
 * A message on the program's communicator could match one of the program's receives, so only
 * collective calls are safe. Beside its all-reduce, each rank therefore starts an all-to-all in
 * which it sends one byte to each of a few neighbours. At a stall it looks which have come.
 */
#include "mpi/arrival.h"

#include "mpi/error.h"
#include "mpi/job.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A host may send even the empty parts of an all-to-all, so large communicators do without. */
enum { NEIGHBOURS_MAX = 4, RANKS_MAX = 1024, PART_MAX = 256 };

typedef struct arrival {
    const char *call;
    MPI_Comm comm;
    int rank;
    int size;
    int neighbours; /* the next so many ranks, from which it hears */
    char heard[NEIGHBOURS_MAX];
    int send_counts[RANKS_MAX];
    int receive_counts[RANKS_MAX];
    int places[2][RANKS_MAX]; /* of what it sends, and of what it receives */
    MPI_Request requests[2];
    int result;
    char seconds[ORIEL_SETTING_VALUE_MAX];
    double due; /* 0 if there is to be no report, or no further one */
} arrival_t;

static int neighbour_of(const arrival_t *arrival, int index)
{
    return (arrival->rank + 1 + index) % arrival->size;
}

static int greet_neighbours(arrival_t *arrival)
{
    static const char greetings[NEIGHBOURS_MAX] = {1, 1, 1, 1};
    arrival->neighbours = arrival->size > NEIGHBOURS_MAX ? NEIGHBOURS_MAX : arrival->size - 1;
    for (int i = 0; i < arrival->neighbours; i++) {
        int earlier = (arrival->rank + arrival->size - 1 - i) % arrival->size;
        arrival->send_counts[earlier] = 1;
        arrival->places[0][earlier] = i;
        arrival->receive_counts[neighbour_of(arrival, i)] = 1;
        arrival->places[1][neighbour_of(arrival, i)] = i;
    }
    return PMPI_Ialltoallv(greetings, arrival->send_counts, arrival->places[0], MPI_BYTE,
                           arrival->heard, arrival->receive_counts, arrival->places[1], MPI_BYTE,
                           arrival->comm, &arrival->requests[1]);
}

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

/* MPI leaves the buffer undefined until the call ends, but a byte that has come was surely sent. */
static int list_unheard(const arrival_t *arrival, int *ranks)
{
    int count = 0;
    for (int i = 0; i < arrival->neighbours; i++) {
        if (((const volatile char *)arrival->heard)[i] == 0) {
            ranks[count++] = neighbour_of(arrival, i);
        }
    }
    return count;
}

static void write_unheard(FILE *out, const int *ranks, int count)
{
    if (count == 0) {
        (void)fprintf(out, "; look for a rank that prints no such line");
        return;
    }
    (void)fprintf(out, "; it has not heard from rank%s %d", count > 1 ? "s" : "", ranks[0]);
    for (int i = 1; i < count; i++) {
        (void)fprintf(out, "%s%d", i + 1 == count ? " and " : ", ", ranks[i]);
    }
}

static void write_identities(FILE *out, const arrival_t *arrival, const int *ranks, int count)
{
    char host[PART_MAX] = "";
    (void)gethostname(host, sizeof(host) - 1);
    (void)fprintf(out, " [rank %d is ", arrival->rank);
    if (osc_job_rank() >= 0) {
        (void)fprintf(out, "job rank %d, ", osc_job_rank());
    }
    (void)fprintf(out, "pid %d on %s", (int)getpid(), host);
    for (int i = 0; i < count; i++) {
        int job_rank = job_rank_of(arrival->comm, ranks[i]);
        if (job_rank >= 0) {
            (void)fprintf(out, "; rank %d is job rank %d", ranks[i], job_rank);
        }
    }
    (void)fprintf(out, "]");
}

static void report(const arrival_t *arrival)
{
    char rest[OSC_CAUSE_MAX] = "";
    FILE *out = fmemopen(rest, sizeof(rest) - 1, "w");
    if (out != NULL) {
        int unheard[NEIGHBOURS_MAX];
        int count = list_unheard(arrival, unheard);
        write_unheard(out, unheard, count);
        write_identities(out, arrival, unheard, count);
        (void)fclose(out);
    }
    osc_warn("rank %d has waited %s s in %s for all ranks to make this call%s", arrival->rank,
             arrival->seconds, arrival->call, rest);
}

static int have_all_arrived(void *arg)
{
    arrival_t *arrival = arg;
    int done = 1;
    for (size_t i = 0; done && arrival->result == MPI_SUCCESS && i < 2; i++) {
        arrival->result = door_test(&arrival->requests[i], &done);
    }
    if (!done && arrival->due != 0 && PMPI_Wtime() >= arrival->due) {
        arrival->due = 0;
        report(arrival);
    }
    return done || arrival->result != MPI_SUCCESS;
}

/* The setting's text has a point whatever the program's locale is. */
static double parse_seconds(const char *text)
{
    char *end = NULL;
    double seconds = (double)strtoull(text, &end, 10);
    double unit = 1;
    for (const char *digit = end + (*end == '.'); *digit != '\0'; digit++) {
        unit /= 10;
        seconds += unit * (*digit - '0');
    }
    return seconds;
}

static void await(oriel_context_t *context, arrival_t *arrival)
{
    if (context == NULL) {
        while (!have_all_arrived(arrival)) {
        }
        return;
    }
    (void)oriel_context_get_setting(context, "stall_seconds", arrival->seconds,
                                    sizeof(arrival->seconds));
    double seconds = parse_seconds(arrival->seconds);
    arrival->due = seconds > 0 ? PMPI_Wtime() + seconds : 0;
    (void)oriel_progress_until(context, have_all_arrived, arrival);
}

int osc_arrive(oriel_context_t *context, const char *call, MPI_Comm comm, int *number)
{
    arrival_t arrival = {
        .call = call, .comm = comm, .requests = {MPI_REQUEST_NULL, MPI_REQUEST_NULL}};
    (void)PMPI_Comm_rank(comm, &arrival.rank);
    (void)PMPI_Comm_size(comm, &arrival.size);
    int result =
        PMPI_Iallreduce(MPI_IN_PLACE, number, 1, MPI_INT, MPI_MIN, comm, &arrival.requests[0]);
    if (result == MPI_SUCCESS && arrival.size > 1 && arrival.size <= RANKS_MAX) {
        result = greet_neighbours(&arrival);
    }
    await(context, &arrival);
    return result != MPI_SUCCESS ? result : arrival.result;
}
