/* That puts and gets are the device's work: UCX would also emulate them, with the same results. */
#include "cases.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { ROUNDS = 50, ORIGIN = 0, TARGET = 1 };

static const size_t sizes[] = {8, 1000, 100 * KIB};

static void read_line(const char *path, char *line, int size)
{
    FILE *file = fopen(path, "re");
    CHECK(file != NULL && fgets(line, size, file) != NULL);
    fclose(file);
}

static long device_counter(const char *name)
{
    char path[128];
    char line[32];
    snprintf(path, sizeof(path), "/sys/class/infiniband/rxe0/ports/1/hw_counters/%s", name);
    read_line(path, line, sizeof(line));
    return strtol(line, NULL, 10);
}

static void stop(pid_t process)
{
    char path[32];
    char line[128] = "";
    snprintf(path, sizeof(path), "/proc/%d/stat", (int)process);
    CHECK(kill(process, SIGSTOP) == 0);
    while (strstr(line, ") T ") == NULL) {
        dawdle();
        read_line(path, line, sizeof(line));
    }
}

static void put_and_get_back(window_t *window, size_t size, int seed)
{
    void *source = pattern_buffer(size, seed);
    void *result = blank_buffer(size);
    CHECK_OK(oriel_put(window->handle, source, size, TARGET, 0));
    CHECK_OK(oriel_flush(window->handle, TARGET));
    CHECK_OK(oriel_get(window->handle, result, size, TARGET, 0));
    CHECK_OK(oriel_flush(window->handle, TARGET));
    CHECK_PATTERN(result, size, seed);
    free(result);
    free(source);
}

static void access_while_stopped(window_t *window, pid_t target)
{
    put_and_get_back(window, window->size, 0); /* Connecting and locking need the target. */
    stop(target);
    long packets = device_counter("sent_pkts");
    long received = device_counter("rdma_recvs");
    for (int round = 1; round <= ROUNDS; round++) {
        put_and_get_back(window, sizes[(size_t)round % COUNT_OF(sizes)], round);
    }
    CHECK(device_counter("sent_pkts") - packets >= 2L * ROUNDS);
    /* UCX's datagram transport may still acknowledge or resend what made the connection. */
    CHECK_AT_MOST(device_counter("rdma_recvs") - received, ROUNDS / 2);
    CHECK(kill(target, SIGCONT) == 0);
}

static void a_stopped_target_is_written_and_read(void)
{
    pid_t processes[MAX_RANKS];
    allgather(&(pid_t){getpid()}, sizeof(pid_t), processes);
    window_t *window = window_open(sizes[COUNT_OF(sizes) - 1]);
    epoch_begin(window, TARGET);
    if (job.rank == ORIGIN) {
        access_while_stopped(window, processes[TARGET]);
    }
    epoch_end(window);
    if (job.rank == TARGET) {
        CHECK_PATTERN(window->base, sizes[ROUNDS % COUNT_OF(sizes)], ROUNDS);
    }
    window_close(window);
}

const test_case_t offload_cases[] = {
    {CASE(a_stopped_target_is_written_and_read), .flavors = STATIC_FLAVORS, .min_ranks = 2},
    {0},
};
