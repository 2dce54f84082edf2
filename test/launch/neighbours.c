/* What ranks on one node can count on, however they are kept apart. */
#include "../integration/harness/board.h"
#include "../integration/harness/harness.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

enum { LIVENESS_CHECK_MS = 500, DEATH_LIMIT_MS = 30000, DESCRIPTORS = 256 };

/* Rank 0 makes its first access while the others are in no call of Oriel's. */
static void first_use_needs_no_call_by_the_target(void)
{
    window_t *window = window_open(MIB);
    board_barrier(NULL);
    for (int target = 1; job.rank == 0 && target < job.size; target++) {
        CHECK_EQ(path_to(window->handle, target), ORIEL_PATH_DIRECT);
        CHECK_OK(oriel_lock(window->handle, ORIEL_LOCK_EXCLUSIVE, target, 0));
        put_word(window, &(int64_t){100 + target}, target, 0);
        CHECK_OK(oriel_unlock(window->handle, target));
    }
    board_barrier(NULL);
    window_settle(window);
    CHECK(job.rank == 0 || own_word(window, 0) == 100 + job.rank);
    window_close(window);
}

static int lowest_free_descriptor(void)
{
    int descriptor = open("/dev/null", O_RDONLY | O_CLOEXEC);
    CHECK(descriptor >= 0);
    close(descriptor);
    return descriptor;
}

static size_t count_memory_descriptors(void)
{
    size_t count = 0;
    for (int descriptor = 0; descriptor < DESCRIPTORS; descriptor++) {
        count += fcntl(descriptor, F_GET_SEALS) >= 0 &&
                 (fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDWR;
    }
    return count;
}

/* With half of the descriptors taken, a context keeps none for its neighbours. */
static void descriptors_are_left_to_the_program(void)
{
    struct rlimit usual;
    CHECK(getrlimit(RLIMIT_NOFILE, &usual) == 0);
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){DESCRIPTORS, usual.rlim_max}) == 0);
    int taken[DESCRIPTORS];
    size_t count = 0;
    while (lowest_free_descriptor() < DESCRIPTORS / 2) {
        taken[count++] = open("/dev/null", O_RDONLY | O_CLOEXEC);
    }
    size_t before = count_memory_descriptors();
    session_t earlier = job_enter_context(NULL);
    first_use_needs_no_call_by_the_target();
    CHECK_EQ(count_memory_descriptors(), before + 1);
    CHECK_OK(job_leave_context(earlier));
    while (count > 0) {
        close(taken[--count]);
    }
    CHECK(setrlimit(RLIMIT_NOFILE, &usual) == 0);
}

static void shared_memory_is_closed_on_exec(void)
{
    size_t found = 0;
    for (int descriptor = 0; descriptor < DESCRIPTORS; descriptor++) {
        char path[64];
        char file[64] = "";
        snprintf(path, sizeof(path), "/proc/self/fd/%d", descriptor);
        if (readlink(path, file, sizeof(file) - 1) > 0 && strstr(file, "memfd:oriel") != NULL) {
            CHECK_EQ(fcntl(descriptor, F_GETFD), FD_CLOEXEC);
            found++;
        }
    }
    CHECK(found > 0);
}

/* Returns once the rank has failed, or the time is over. */
static oriel_status_t watch(int rank, long milliseconds)
{
    long end = clock_milliseconds() + milliseconds;
    oriel_status_t status;
    while ((status = oriel_group_check_rank(job.world, rank)) == ORIEL_OK &&
           clock_milliseconds() < end) {
        usleep(1000);
    }
    return status;
}

static void a_live_rank_passes_the_liveness_check(void)
{
    CHECK_OK(watch(job.next, LIVENESS_CHECK_MS * 3 / 2));
}

/* The last rank dies, under a launcher that tells nobody. */
static int lose_a_rank(void)
{
    job_start();
    job.case_name = "losing a rank";
    int victim = job.size - 1;
    board_barrier(NULL);
    if (job.rank == victim) {
        _exit(EXIT_FAILURE);
    }
    CHECK_EQ(watch(victim, DEATH_LIMIT_MS), ORIEL_ERR_PEER_FAILED);
    CHECK_OK(oriel_context_close(job.context));
    printf("rank %d has noticed\n", job.rank);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    static const test_case_t cases[] = {
        {CASE(first_use_needs_no_call_by_the_target), .flavors = ALLOCATE | SHARED},
        {CASE(descriptors_are_left_to_the_program), .flavors = ALLOCATE | SHARED},
        {CASE(shared_memory_is_closed_on_exec)},
        {CASE(a_live_rank_passes_the_liveness_check)},
        {0},
    };
    if (argc == 2 && strcmp(argv[1], "lose-a-rank") == 0) {
        return lose_a_rank();
    }
    return harness_main(argc, argv, &(topic_t){"node", "neighbours", cases}, 1);
}
