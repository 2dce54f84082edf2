/* When a link moves to another lane, and to which. Words below MAX_RANKS are for markers. */
#include "cases.h"

#include <sched.h>

enum { THREADS = 3, ROUNDS = 100, LIVENESS_CHECK_MS = 500, BURST = 8 };

static window_t *open_locked(oriel_setting_t hint)
{
    window_t *window = window_open_with(
        (window_options_t){.size = (MAX_RANKS + THREADS) * sizeof(int64_t), .hint = hint});
    memset(window->base, 0, window->size);
    epoch_begin(window, EVERY_RANK);
    return window;
}

static void unlock_and_close(window_t *window)
{
    epoch_end(window);
    window_close(window);
}

/* Each call finds the lock taken by the progress thread, if there is one. */
static void one_thread_never_gets_a_second_worker(void)
{
    const int64_t word = 1;
    bool has_thread = !job_setting_is("progress", "off");
    int made = workers_made();
    session_t earlier = job_enter_context(NULL);
    window_t *window = open_locked((oriel_setting_t){0});
    put_marker(window, job.next);
    set_ambush(has_thread && job.rank == 0);
    for (size_t i = 0; has_thread && job.rank == 0 && i < 2 * (size_t)MANY_COLLISIONS; i++) {
        await_ambush();
        put_word(window, &word, job.next, MAX_RANKS);
    }
    set_ambush(false);
    board_barrier(has_thread ? NULL : job.context);
    for (int i = 0; i < ROUNDS; i++) {
        put_marker(window, job.next);
    }
    CHECK_EQ(workers_made() - made, 1);
    unlock_and_close(window);
    CHECK_OK(job_leave_context(earlier));
}

typedef struct user {
    pthread_t thread;
    window_t *window;
    int target;
    int worker;
    lock_log_t log;
} user_t;

/* Every try fails, so the log has each mutex that this thread could ever have to wait for. */
static void *move_and_log(void *argument)
{
    user_t *user = argument;
    user->worker = move_link(user->window, user->target, user->worker);
    provoke_collisions(SIZE_MAX);
    log_locks(&user->log);
    for (int i = 0; i < ROUNDS; i++) {
        int worker = put_marker(user->window, user->target);
        CHECK(worker == user->worker || worker == NO_WORKER);
    }
    log_locks(NULL);
    return NULL;
}

static void check_nothing_in_common(const lock_log_t *one, const lock_log_t *other, long excused)
{
    CHECK(one->count > 0);
    for (size_t i = 0; i < one->count; i++) {
        for (size_t j = 0; j < other->count; j++) {
            CHECK_AT_MOST(one->mutexes[i] == other->mutexes[j] ? one->times[i] : 0, excused);
        }
    }
}

/* A wait that a busy machine draws out takes the first lane's lock for each liveness check. */
static void check_users_part(user_t *users, int count, int first)
{
    long start = clock_milliseconds();
    for (int i = 0; i < count; i++) {
        users[i].worker = first;
        CHECK_EQ(pthread_create(&users[i].thread, NULL, move_and_log, &users[i]), 0);
    }
    for (int i = 0; i < count; i++) {
        CHECK_EQ(pthread_join(users[i].thread, NULL), 0);
    }
    long liveness_checks = (clock_milliseconds() - start) / LIVENESS_CHECK_MS;
    CHECK_EQ(workers_made() - first, 1 + count);
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < i; j++) {
            CHECK(users[i].worker != users[j].worker);
            check_nothing_in_common(&users[i].log, &users[j].log, liveness_checks);
        }
    }
}

static void threads_with_a_window_each_part(void)
{
    int first = workers_made();
    session_t earlier = job_enter_context(NULL);
    user_t users[THREADS];
    for (int i = 0; i < THREADS; i++) {
        users[i] = (user_t){.window = open_locked((oriel_setting_t){0}), .target = 1};
    }
    if (job.rank == 0) {
        check_users_part(users, THREADS, first);
    }
    for (int i = 0; i < THREADS; i++) {
        unlock_and_close(users[i].window);
    }
    CHECK_OK(job_leave_context(earlier));
}

static void threads_with_a_target_each_part(void)
{
    int first = workers_made();
    session_t earlier = job_enter_context(NULL);
    window_t *window = open_locked((oriel_setting_t){0});
    user_t users[] = {{.window = window, .target = 1}, {.window = window, .target = 2}};
    if (job.rank == 0) {
        check_users_part(users, COUNT_OF(users), first);
    }
    unlock_and_close(window);
    CHECK_OK(job_leave_context(earlier));
}

static void one_lane_is_obeyed(void)
{
    int first = workers_made();
    session_t earlier = job_enter_context_with("lanes", "1");
    window_t *window = open_locked((oriel_setting_t){0});
    for (int i = 0; i < MANY_COLLISIONS; i++) {
        provoke_collisions(1);
        put_marker(window, job.next);
    }
    CHECK_EQ(workers_made() - first, 1);
    unlock_and_close(window);
    CHECK_OK(job_leave_context(earlier));
}

static void two_lanes_are_obeyed(void)
{
    int first = workers_made();
    CHECK_EQ(setenv("ORIEL_LANES", "2", 1), 0);
    session_t earlier = job_enter_context(NULL);
    CHECK_EQ(unsetenv("ORIEL_LANES"), 0);
    for (int i = 0; i < THREADS; i++) {
        window_t *window = open_locked((oriel_setting_t){0});
        CHECK_EQ(move_link_in_thread(window, job.next, first), first + 1);
        unlock_and_close(window);
    }
    CHECK_EQ(workers_made() - first, 2);
    CHECK_OK(job_leave_context(earlier));
}

typedef struct swapper {
    pthread_t thread;
    window_t *window;
    size_t word;
} swapper_t;

/* Each swap must fetch the one before. Most collide while the link is busy, and so must stay. */
static void *swap_in_order(void *argument)
{
    const swapper_t *swapper = argument;
    window_t *window = swapper->window;
    int64_t values[2 * MANY_COLLISIONS];
    int64_t fetched[COUNT_OF(values)];
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        values[i] = (int64_t)i + 1;
        fetched[i] = -1;
        provoke_collisions(1);
        CHECK_OK(oriel_fetch_and_op(window->handle, &values[i], &fetched[i], ORIEL_INT64,
                                    ORIEL_OP_REPLACE, job.next,
                                    at(window, job.next, swapper->word * sizeof(int64_t))));
        if (i >= MANY_COLLISIONS && i % BURST == BURST - 1) {
            CHECK_OK(oriel_flush(window->handle, job.next));
        }
    }
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        CHECK_EQ(fetched[i], i);
    }
    return NULL;
}

static void check_swaps(size_t count, oriel_setting_t hint)
{
    window_t *window = open_locked(hint);
    swapper_t swappers[THREADS];
    for (size_t i = 0; i < count; i++) {
        swappers[i] = (swapper_t){.window = window, .word = MAX_RANKS + i};
        CHECK_EQ(pthread_create(&swappers[i].thread, NULL, swap_in_order, &swappers[i]), 0);
    }
    for (size_t i = 0; i < count; i++) {
        CHECK_EQ(pthread_join(swappers[i].thread, NULL), 0);
    }
    /* Several threads may keep the link busy to the end. */
    CHECK(put_marker(window, job.next) != 0 || count > 1);
    unlock_and_close(window);
}

static void accumulates_keep_their_order_across_a_move(void)
{
    for (size_t count = 1; count <= THREADS; count += THREADS - 1) {
        check_swaps(count, (oriel_setting_t){0});
        check_swaps(count, (oriel_setting_t){"oriel_nic_atomics", "true"});
    }
}

static void an_unflushed_put_arrives_while_its_origin_computes(void)
{
    const int64_t word = 1;
    window_t *window = open_locked((oriel_setting_t){0});
    move_link(window, job.next, 0);
    put_word(window, &word, job.next, MAX_RANKS);
    while (process_snoop((int64_t *)window->base + MAX_RANKS) != word) {
        sched_yield();
    }
    board_barrier(NULL);
    unlock_and_close(window);
}

const test_case_t move_cases[] = {
    {CASE(one_thread_never_gets_a_second_worker), .flavors = CREATE, .min_ranks = 2},
    {CASE(threads_with_a_window_each_part), .flavors = CREATE, .min_ranks = 2},
    {CASE(threads_with_a_target_each_part), .flavors = ALLOCATE, .min_ranks = 3},
    {CASE(one_lane_is_obeyed), .flavors = CREATE, .min_ranks = 2},
    {CASE(two_lanes_are_obeyed), .flavors = CREATE, .min_ranks = 2},
    {CASE(accumulates_keep_their_order_across_a_move), .flavors = CREATE, .min_ranks = 2},
    {CASE(an_unflushed_put_arrives_while_its_origin_computes), .flavors = CREATE, .min_ranks = 2,
     .needs_progress_thread = true},
    {0},
};
