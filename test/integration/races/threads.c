/* Threads that use checked windows at once. */
#include "cases.h"

#include <pthread.h>

enum { THREADS = 3, ROUNDS = 12 };

typedef struct worker {
    const trial_t *trial;
    size_t index;
    window_t *own;
} worker_t;

static void run_threads(worker_t *workers, void *(*work)(void *))
{
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        CHECK_EQ(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++) {
        CHECK_EQ(pthread_join(threads[i], NULL), 0);
    }
}

/* In the racy form, the threads of all ranks that have one index share a word. */
static void *count_and_put(void *argument)
{
    const worker_t *worker = argument;
    window_t *window = worker->trial->window;
    const size_t slot = 1 + worker->index + (worker->trial->racy ? 0 : THREADS * (size_t)job.rank);
    for (int64_t round = 1; round <= ROUNDS; round++) {
        const int64_t pair[] = {round, round};
        const int target = (int)((size_t)round + worker->index) % RANKS;
        const ptrdiff_t disp = at(window, target, slot * sizeof(pair));
        CHECK_OK(oriel_put(window->handle, pair, sizeof(pair), target, disp));
        CHECK_OK(oriel_flush(window->handle, target));
        if (!worker->trial->racy) {
            CHECK_EQ(get_word(window, target, 2 * slot), round);
            fetch_word(window, ORIEL_OP_SUM, 1, TARGET, 0);
        }
    }
    return NULL;
}

static void threads_in_one_epoch(const trial_t *trial)
{
    worker_t workers[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        workers[i] = (worker_t){.trial = trial, .index = i};
    }
    open_epoch(trial);
    run_threads(workers, count_and_put);
    epoch_end(trial->window);
    if (!trial->racy && job.rank == TARGET) {
        CHECK_EQ(own_word(trial->window, 0), job.size * THREADS * ROUNDS);
    }
    expect("oriel_put at *threads.c:*oriel_put at *threads.c:");
}

static void *fence_and_put(void *argument)
{
    const worker_t *worker = argument;
    CHECK_OK(oriel_fence(worker->own->handle, 0));
    for (int64_t round = 1; round <= ROUNDS; round++) {
        const int target = worker->trial->racy ? TARGET : job.next;
        put_word(worker->own, &round, target, (size_t)round % 2);
        CHECK_OK(oriel_fence(worker->own->handle, 0));
        CHECK(worker->trial->racy || own_word(worker->own, (size_t)round % 2) == round);
    }
    return NULL;
}

static void threads_in_fences_of_their_own(const trial_t *trial)
{
    worker_t workers[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        workers[i] = (worker_t){.trial = trial, .own = window_open(WINDOW_SIZE)};
    }
    run_threads(workers, fence_and_put);
    for (size_t i = 0; i < THREADS; i++) {
        window_close(workers[i].own);
    }
    expect("Call oriel_fence ");
}

static void *lock_the_other(void *argument)
{
    const trial_t *trial = argument;
    CHECK_OK(oriel_lock(trial->handle, ORIEL_LOCK_EXCLUSIVE, OTHER, 0));
    get_word(trial->window, OTHER, 0);
    CHECK_OK(oriel_unlock(trial->handle, OTHER));
    return NULL;
}

/* One thread of the origin waits for a lock that is released only after another thread's flushes.
 */
static void a_flush_beside_a_wait_for_a_lock(const trial_t *trial)
{
    ON(OTHER, CHECK_OK(oriel_lock(trial->handle, ORIEL_LOCK_EXCLUSIVE, OTHER, 0)));
    barrier();
    if (job.rank != ORIGIN) {
        unseen_barrier();
        ON(OTHER, CHECK_OK(oriel_unlock(trial->handle, OTHER)));
        return;
    }
    pthread_t thread;
    CHECK_OK(oriel_lock(trial->handle, ORIEL_LOCK_SHARED, TARGET, 0));
    CHECK_EQ(pthread_create(&thread, NULL, lock_the_other,
                            &(trial_t){trial->window, trial->handle, false, 0}),
             0);
    for (int64_t round = 0; round < ROUNDS; round++) {
        dawdle();
        CHECK_EQ(fetch_word(trial->window, ORIEL_OP_SUM, 1, TARGET, 0), round);
    }
    unseen_barrier();
    CHECK_EQ(pthread_join(thread, NULL), 0);
    CHECK_OK(oriel_unlock(trial->handle, TARGET));
}

static void threads_are_checked(void)
{
    run_checked((scenario_t[]){{CASE(threads_in_one_epoch)},
                               {CASE(threads_in_fences_of_their_own)},
                               {CASE(a_flush_beside_a_wait_for_a_lock), .is_legal = true},
                               {0}});
}

const test_case_t thread_cases[] = {
    {CASE(threads_are_checked), .flavors = ALLOCATE | DYNAMIC, .min_ranks = RANKS}, {0}};
