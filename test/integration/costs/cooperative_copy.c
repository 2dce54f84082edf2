/* A target that only waits makes half of a large cross-memory copy. */
#include "costs.h"

#include <sched.h>

/* More than one round of sharing, and an odd rest. */
#define SIZE (4 * MIB + 300 * KIB + 1)

bool ranks_have_a_core_each(void)
{
    cpu_set_t sets[MAX_RANKS];
    CHECK_EQ(sched_getaffinity(0, sizeof(sets[0]), &sets[job.rank]), 0);
    allgather(&sets[job.rank], sizeof(sets[0]), sets);
    for (int rank = 1; rank < job.size; rank++) {
        CPU_OR(&sets[0], &sets[0], &sets[rank]);
    }
    return CPU_COUNT(&sets[0]) >= job.size;
}

/* Puts a new pattern and gets it back. Returns what each of the two cost this rank. */
static void round_trip(window_t *window, int seed, costs_t *put, costs_t *get)
{
    unsigned char *source = pattern_buffer(SIZE, seed);
    unsigned char *result = blank_buffer(SIZE + 1);
    take_costs();
    CHECK_OK(oriel_put(window->handle, source, SIZE, 1, at(window, 1, 1)));
    CHECK_OK(oriel_flush(window->handle, 1));
    *put = take_costs();
    CHECK_OK(oriel_get(window->handle, result, SIZE, 1, at(window, 1, 1)));
    CHECK_OK(oriel_flush(window->handle, 1));
    *get = take_costs();
    CHECK_BYTES(result, source, SIZE);
    CHECK_BLANK(result + SIZE, 1);
    free(result);
    free(source);
}

/* The target is asked only while it is seen to run, which the scheduler decides. */
static int repeat_until_asked(window_t *window, bool refused)
{
    bool put_seen = false;
    bool get_seen = false;
    int seed = 0;
    while (!put_seen || !get_seen) {
        costs_t put;
        costs_t get;
        round_trip(window, ++seed, &put, &get);
        /* Refused, this rank makes the target's half in a second call. */
        put_seen |= refused ? put.kernel_copies > 1 : put.kernel_bytes < SIZE * 2 / 3;
        get_seen |= refused ? get.kernel_copies > 1 : get.kernel_bytes < SIZE * 2 / 3;
        CHECK(!refused || (put.kernel_bytes >= SIZE && get.kernel_bytes >= SIZE));
    }
    return seed;
}

static void share_copies(bool refused)
{
    if (!process_can_cross_memory() || !ranks_have_a_core_each()) {
        skip("it needs cross-memory access, and a core for each rank");
        return;
    }
    window_t *window = window_open(SIZE + 2);
    check_window_works(window);
    refuse_kernel_copies(refused && job.rank == 1);
    epoch_begin(window, 1);
    int seeds[MAX_RANKS];
    allgather(&(int){job.rank == 0 ? repeat_until_asked(window, refused) : 0}, sizeof(int), seeds);
    epoch_end(window);
    refuse_kernel_copies(false);
    if (job.rank == 1) {
        CHECK_BLANK(bytes_of(window), 1);
        CHECK_PATTERN(bytes_of(window) + 1, SIZE, seeds[0]);
        CHECK_BLANK(bytes_of(window) + 1 + SIZE, 1);
    }
    window_close(window);
}

static void a_waiting_target_copies_half(void)
{
    share_copies(false);
}

static void the_origin_copies_what_the_target_cannot(void)
{
    share_copies(true);
}

const test_case_t cooperative_copy_cases[] = {
    {CASE(a_waiting_target_copies_half), .flavors = CREATE | DYNAMIC, .min_ranks = 2,
     .needs_progress_thread = true},
    {CASE(the_origin_copies_what_the_target_cannot), .flavors = CREATE, .min_ranks = 2,
     .needs_progress_thread = true},
    {0},
};
