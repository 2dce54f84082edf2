/* Fences, and post, start, complete and wait. */
#include "suite.h"

/* The target of the one access that these cases make. Rank 0 is slow to open its side. */
static void access_slow_target(window_t *window, int64_t round, int64_t *fetched, int64_t *sent)
{
    *sent = round * MAX_RANKS + job.rank;
    put_word(window, sent, 0, 1 + (size_t)job.rank);
    CHECK_OK(oriel_get(window->handle, fetched, sizeof(*fetched), 0, at(window, 0, 0)));
}

static void fill_slowly(window_t *window, int64_t round)
{
    if (job.rank == 0) {
        dawdle();
        for (int i = 0; i <= job.size; i++) {
            ((int64_t *)window->base)[i] = -round;
        }
    }
}

static void check_slow_target(const window_t *window, int64_t round, int64_t fetched)
{
    CHECK_EQ(fetched, -round);
    for (int rank = 0; job.rank == 0 && rank < job.size; rank++) {
        CHECK_EQ(own_word(window, 1 + (size_t)rank), round * MAX_RANKS + rank);
    }
}

static void an_opening_fence_holds_operations_back(void)
{
    window_t *window = window_open((1 + MAX_RANKS) * sizeof(int64_t));
    for (int64_t round = 1; round <= 4; round++) {
        int64_t fetched = 0;
        int64_t sent = 0;
        fill_slowly(window, round);
        CHECK_OK(oriel_fence(window->handle, round % 2 == 0 ? 0 : ORIEL_MODE_NOPRECEDE));
        access_slow_target(window, round, &fetched, &sent);
        CHECK_OK(oriel_fence(window->handle, round <= 2 ? 0 : ORIEL_MODE_NOSUCCEED));
        check_slow_target(window, round, fetched);
    }
    window_close(window);
}

static size_t list_all_ranks(int *ranks)
{
    for (int rank = 0; rank < job.size; rank++) {
        ranks[rank] = job.size - 1 - rank;
    }
    return (size_t)job.size;
}

static void a_start_holds_operations_until_the_post(void)
{
    window_t *window = window_open((1 + MAX_RANKS) * sizeof(int64_t));
    int origins[MAX_RANKS];
    for (int64_t round = 1; round <= 3; round++) {
        int64_t fetched = 0;
        int64_t sent = 0;
        fill_slowly(window, round);
        if (job.rank == 0) {
            CHECK_OK(oriel_post(window->handle, origins, list_all_ranks(origins), 0));
        }
        CHECK_OK(oriel_start(window->handle, &(int){0}, 1, 0));
        access_slow_target(window, round, &fetched, &sent);
        CHECK_OK(oriel_complete(window->handle));
        if (job.rank == 0) {
            CHECK_OK(oriel_wait(window->handle));
        }
        check_slow_target(window, round, fetched);
    }
    window_close(window);
}

/* One fence closes an epoch and opens the next, so the epochs write to alternate words. */
static void fences_run_back_to_back(void)
{
    window_t *window = window_open(2 * sizeof(int64_t));
    CHECK_OK(oriel_fence(window->handle, ORIEL_MODE_NOPRECEDE));
    for (int64_t round = 0; round < 20; round++) {
        int64_t value = round * MAX_RANKS + job.rank;
        put_word(window, &value, job.next, (size_t)round % 2);
        CHECK_OK(oriel_fence(window->handle, ORIEL_MODE_NOSTORE));
        CHECK_EQ(own_word(window, (size_t)round % 2), round * MAX_RANKS + job.previous);
    }
    int64_t fetched = -1;
    CHECK_OK(oriel_fence(window->handle, ORIEL_MODE_NOPUT | ORIEL_MODE_NOSTORE));
    CHECK_OK(
        oriel_get(window->handle, &fetched, sizeof(fetched), job.next, at(window, job.next, 8)));
    CHECK_OK(oriel_fence(window->handle, ORIEL_MODE_NOSUCCEED));
    CHECK_EQ(fetched, 19 * MAX_RANKS + job.rank);
    CHECK_OK(oriel_fence(window->handle, ORIEL_MODE_NOPRECEDE | ORIEL_MODE_NOSUCCEED));
    window_close(window);
}

static void every_mode_may_follow_every_other(void)
{
    /* Each ordered pair of different modes is adjacent somewhere. */
    static const sync_mode_t order[] = {FENCE,    LOCK,       FENCE, POST_START, FENCE,
                                        LOCK_ALL, POST_START, LOCK,  POST_START, LOCK_ALL,
                                        LOCK,     LOCK_ALL,   FENCE};
    window_t *window = window_open(sizeof(int64_t));
    for (size_t step = 0; step < COUNT_OF(order); step++) {
        int64_t value = (int64_t)step * MAX_RANKS + job.rank;
        job.sync = order[step];
        epoch_begin(window, job.next);
        put_word(window, &value, job.next, 0);
        epoch_end(window);
        CHECK_EQ(own_word(window, 0), (int64_t)step * MAX_RANKS + job.previous);
    }
    window_close(window);
}

static void neighbours_exchange_with_every_assert(void)
{
    static const unsigned asserts[] = {
        0, ORIEL_MODE_NOSTORE, ORIEL_MODE_NOCHECK, 0, ORIEL_MODE_NOCHECK | ORIEL_MODE_NOSTORE, 0};
    window_t *window = window_open(sizeof(int64_t));
    for (size_t round = 0; round < 2 * COUNT_OF(asserts); round++) {
        unsigned promised = asserts[round % COUNT_OF(asserts)];
        int64_t value = (int64_t)round * MAX_RANKS + job.rank;
        CHECK_OK(oriel_post(window->handle, &job.previous, 1, promised));
        if (promised & ORIEL_MODE_NOCHECK) {
            barrier();
        }
        CHECK_OK(oriel_start(window->handle, &job.next, 1, promised & ORIEL_MODE_NOCHECK));
        put_word(window, &value, job.next, 0);
        CHECK_OK(oriel_complete(window->handle));
        value = -1;
        CHECK_OK(oriel_wait(window->handle));
        CHECK_EQ(own_word(window, 0), (int64_t)round * MAX_RANKS + job.previous);
    }
    window_close(window);
}

static void groups_may_be_empty_and_targets_untouched(void)
{
    window_t *window = window_open(64);
    int ranks[MAX_RANKS];
    const size_t counts[] = {0, list_all_ranks(ranks), 0};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        const int *list = counts[i] > 0 ? ranks : NULL;
        CHECK_OK(oriel_post(window->handle, list, counts[i], ORIEL_MODE_NOPUT));
        CHECK_OK(oriel_start(window->handle, list, counts[i], 0));
        CHECK_OK(oriel_complete(window->handle));
        CHECK_OK(oriel_wait(window->handle));
    }
    check_window_works(window);
    window_close(window);
}

static void test_ends_the_epoch_only_after_the_complete(void)
{
    window_t *window = window_open(100 * KIB);
    void *source = pattern_buffer(window->size, job.rank);
    int done = -1;
    CHECK_OK(oriel_post(window->handle, &job.previous, 1, 0));
    CHECK_OK(oriel_start(window->handle, &job.next, 1, 0));
    CHECK_OK(oriel_put(window->handle, source, window->size, job.next, at(window, job.next, 0)));
    barrier();
    CHECK_OK(oriel_test(window->handle, &done));
    CHECK_EQ(done, 0);
    barrier();
    CHECK_OK(oriel_complete(window->handle));
    while (!done) {
        CHECK_OK(oriel_test(window->handle, &done));
    }
    CHECK_PATTERN(window->base, window->size, job.previous);
    CHECK_REFUSED(oriel_wait(window->handle), ORIEL_ERR_SYNC);
    free(source);
    window_close(window);
}

/* Rank 0 visits the others in turn. The last posts first, which must not open an earlier epoch. */
static void an_early_post_waits_for_its_own_epoch(void)
{
    window_t *window = window_open(sizeof(int64_t));
    bool early = job.rank == job.size - 1;
    if (early) {
        CHECK_OK(oriel_post(window->handle, &(int){0}, 1, 0));
    }
    barrier();
    for (int target = 1; job.rank == 0 && target < job.size; target++) {
        int64_t value = 100 + target;
        CHECK_OK(oriel_start(window->handle, &target, 1, 0));
        put_word(window, &value, target, 0);
        CHECK_OK(oriel_complete(window->handle));
    }
    if (job.rank != 0 && !early) {
        dawdle();
        memset(window->base, 0, window->size);
        CHECK_OK(oriel_post(window->handle, &(int){0}, 1, 0));
    }
    if (job.rank != 0) {
        CHECK_OK(oriel_wait(window->handle));
        CHECK_EQ(own_word(window, 0), 100 + job.rank);
    }
    window_close(window);
}

const test_case_t active_cases[] = {
    {CASE(an_opening_fence_holds_operations_back), .flavors = ALL_FLAVORS},
    {CASE(a_start_holds_operations_until_the_post), .flavors = ALL_FLAVORS},
    {CASE(fences_run_back_to_back), .flavors = ALL_FLAVORS},
    {CASE(every_mode_may_follow_every_other), .flavors = ALL_FLAVORS},
    {CASE(neighbours_exchange_with_every_assert), .flavors = ALL_FLAVORS},
    {CASE(groups_may_be_empty_and_targets_untouched), .flavors = ALL_FLAVORS},
    {CASE(test_ends_the_epoch_only_after_the_complete), .flavors = ALL_FLAVORS},
    {CASE(an_early_post_waits_for_its_own_epoch), .flavors = ALL_FLAVORS, .min_ranks = 3},
    {0},
};
