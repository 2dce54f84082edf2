/* usage: cases single|multiple [CASE...]
 * Runs the cases named, or all, at that thread level. It prints nothing unless one fails. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>

static void run_case(const test_case_t *test)
{
    if (test->bytes == 0) {
        fixture_t world = {.win = MPI_WIN_NULL, .comm = MPI_COMM_WORLD};
        MPI_Comm_rank(world.comm, &world.rank);
        MPI_Comm_size(world.comm, &world.size);
        describe("%s", test->name);
        test->run(&world);
        return;
    }
    for (size_t i = 0; i < FLAVOR_COUNT; i++) {
        describe("%s, flavor %d", test->name, flavors[i]);
        fixture_t fixture = fixture_open(MPI_COMM_WORLD, flavors[i], test->bytes);
        if (test->locked) {
            MPI_Win_lock_all(0, fixture.win);
        }
        test->run(&fixture);
        if (test->locked) {
            MPI_Win_unlock_all(fixture.win);
        }
        fixture_close(&fixture);
    }
}

/* Runs the case called @p name, or all if that is NULL, and returns how many it ran. */
static int run_cases(const char *name, bool threads)
{
    const test_case_t *lists[] = {window_cases,   info_cases,     epoch_cases,   reduction_cases,
                                  atomic_cases,   datatype_cases, request_cases, error_cases,
                                  liberty_cases,  progress_cases, thread_cases,  handle_cases,
                                  argument_cases, wait_cases,     memory_cases,  large_count_cases};
    int count = 0;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (const test_case_t *test = lists[i]; test->name != NULL; test++) {
            if ((name == NULL || strcmp(name, test->name) == 0) &&
                (threads || lists[i] != thread_cases)) {
                run_case(test);
                count++;
            }
        }
    }
    return count;
}

int main(int argc, char **argv)
{
    CHECK(argc >= 2);
    bool threads = strcmp(argv[1], "multiple") == 0;
    int provided = MPI_THREAD_SINGLE;
    MPI_Init_thread(NULL, NULL, threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
    CHECK(!threads || provided == MPI_THREAD_MULTIPLE);
    if (argc == 2) {
        run_cases(NULL, threads);
    }
    for (int i = 2; i < argc; i++) {
        describe("%s", argv[i]);
        CHECK_EQUAL(run_cases(argv[i], threads), 1);
    }
    MPI_Finalize();
    return EXIT_SUCCESS;
}
