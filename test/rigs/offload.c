/* That puts and gets are the device's work: UCX would also emulate them, with the same results. */
#include "cases.h"

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ROUNDS = 50, ROWS = 20, ORIGIN = 0, TARGET = 1 };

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
    CHECK_OK(oriel_put(window->handle, source, size, TARGET, at(window, TARGET, 0)));
    CHECK_OK(oriel_flush(window->handle, TARGET));
    CHECK_OK(oriel_get(window->handle, result, size, TARGET, at(window, TARGET, 0)));
    CHECK_OK(oriel_flush(window->handle, TARGET));
    CHECK_PATTERN(result, size, seed);
    free(result);
    free(source);
}

static void put_and_get_rows(window_t *window, int seed)
{
    const oriel_datatype_t *byte = oriel_datatype_of(ORIEL_BYTE);
    oriel_datatype_t *rows = NULL;
    CHECK_OK(oriel_datatype_vector(ROWS, KIB, 2 * KIB, byte, &rows));
    void *source = pattern_buffer(ROWS * KIB, seed);
    void *result = blank_buffer(ROWS * KIB);
    ptrdiff_t disp = at(window, TARGET, 0);
    CHECK_OK(oriel_put_typed(window->handle, source, ROWS * KIB, byte, TARGET, disp, 1, rows));
    CHECK_OK(oriel_flush(window->handle, TARGET));
    CHECK_OK(oriel_get_typed(window->handle, result, ROWS * KIB, byte, TARGET, disp, 1, rows));
    CHECK_OK(oriel_flush(window->handle, TARGET));
    CHECK_PATTERN(result, ROWS * KIB, seed);
    CHECK_OK(oriel_datatype_free(rows));
    free(result);
    free(source);
}

static void access_while_stopped(window_t *window, pid_t target)
{
    CHECK_OK(oriel_lock_all(window->handle, 0)); /* Connecting and locking need the target. */
    put_and_get_back(window, window->size, 0);
    CHECK_OK(oriel_unlock_all(window->handle));
    stop(target);
    long packets = device_counter("sent_pkts");
    long received = device_counter("rdma_recvs");
    for (int round = 1; round <= ROUNDS; round++) {
        CHECK_OK(oriel_lock_all(window->handle, ORIEL_MODE_NOCHECK));
        put_and_get_rows(window, ROUNDS + round);
        put_and_get_back(window, sizes[(size_t)round % COUNT_OF(sizes)], round);
        CHECK_OK(oriel_unlock_all(window->handle));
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
    if (job.rank == ORIGIN) {
        access_while_stopped(window, processes[TARGET]);
    }
    window_settle(window);
    if (job.rank == TARGET) {
        CHECK_PATTERN(window->base, sizes[ROUNDS % COUNT_OF(sizes)], ROUNDS);
    }
    window_close(window);
}

/* Enough regions for several leaves of the table, each of two pages of which one is written. */
enum { REGIONS = 40, REGION_ROW = 4096, REGION_SIZE = 2 * REGION_ROW };

static void write_regions_while_stopped(window_t *window, pid_t target, ptrdiff_t start, int seed)
{
    const size_t size = (size_t)REGIONS * REGION_ROW;
    const oriel_datatype_t *byte = oriel_datatype_of(ORIEL_BYTE);
    unsigned char *source = pattern_buffer(size, seed);
    unsigned char *result = blank_buffer(size);
    oriel_datatype_t *rows = NULL;
    CHECK_OK(oriel_datatype_vector(REGIONS, REGION_ROW, REGION_SIZE, byte, &rows));
    stop(target);
    long received = device_counter("rdma_recvs");
    CHECK_OK(oriel_put_typed(window->handle, source, size, byte, TARGET, start, 1, rows));
    CHECK_OK(oriel_flush(window->handle, TARGET));
    CHECK_OK(oriel_get_typed(window->handle, result, size, byte, TARGET, start, 1, rows));
    CHECK_OK(oriel_flush(window->handle, TARGET));
    CHECK_PATTERN(result, size, seed);
    CHECK_AT_MOST(device_counter("rdma_recvs") - received, REGIONS / 2);
    CHECK(kill(target, SIGCONT) == 0);
    CHECK_OK(oriel_datatype_free(rows));
    free(result);
    free(source);
}

/* In one epoch, the same addresses get new pages. An old key would fail, or reach the old ones. */
static void regions_that_the_origin_has_never_used_are_reached(void)
{
    const size_t size = (size_t)REGIONS * REGION_SIZE;
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS;
    unsigned char *pages = mmap(NULL, size, PROT_NONE, flags, -1, 0);
    ptrdiff_t starts[MAX_RANKS];
    pid_t processes[MAX_RANKS];
    allgather(&(ptrdiff_t){(ptrdiff_t)pages}, sizeof(ptrdiff_t), starts);
    allgather(&(pid_t){getpid()}, sizeof(pid_t), processes);
    window_t *window = window_open(sizeof(int64_t));
    epoch_begin(window, TARGET);
    get_word(window, TARGET, 0); /* Connecting and locking need the target. */
    for (int round = 1; round <= 3; round++) {
        CHECK(mmap(pages, size, PROT_READ | PROT_WRITE, flags | MAP_FIXED, -1, 0) == pages);
        for (size_t i = 0; i < REGIONS; i++) {
            CHECK_OK(oriel_window_attach(window->handle, pages + i * REGION_SIZE, REGION_SIZE));
        }
        board_barrier(job.context);
        if (job.rank == ORIGIN) {
            write_regions_while_stopped(window, processes[TARGET], starts[TARGET], round);
        }
        board_barrier(job.context);
        unsigned char *expected = pattern_buffer((size_t)REGIONS * REGION_ROW, round);
        for (size_t i = 0; i < REGIONS; i++) {
            if (job.rank == TARGET) {
                CHECK_BYTES(pages + i * REGION_SIZE, expected + i * REGION_ROW, REGION_ROW);
            }
            CHECK_OK(oriel_window_detach(window->handle, pages + i * REGION_SIZE));
        }
        free(expected);
    }
    epoch_end(window);
    window_close(window);
    CHECK(munmap(pages, size) == 0);
}

const test_case_t offload_cases[] = {
    {CASE(regions_that_the_origin_has_never_used_are_reached), .flavors = DYNAMIC, .min_ranks = 2},
    {CASE(a_stopped_target_is_written_and_read), .flavors = ALL_FLAVORS, .min_ranks = 2},
    {0},
};
