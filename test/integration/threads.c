/* Many threads in Oriel at once. */
#include "suite.h"
#include "waiter.h"

#include <pthread.h>

enum { THREADS = 8, ROUNDS = 20, ROW_WORDS = 40 };

typedef struct worker {
    pthread_t thread;
    size_t index;
    window_t *window;
    void (*work)(struct worker *worker);
} worker_t;

static void *start_work(void *argument)
{
    worker_t *worker = argument;
    check_note("thread %zu", worker->index);
    worker->work(worker);
    return NULL;
}

/* Thread i gets window i, modulo the number of windows. */
static void run_workers(size_t count, void (*work)(worker_t *), window_t **windows,
                        size_t window_count)
{
    worker_t workers[MAX_RANKS];
    for (size_t i = 0; i < count; i++) {
        workers[i] = (worker_t){.index = i, .work = work, .window = windows[i % window_count]};
        CHECK_EQ(pthread_create(&workers[i].thread, NULL, start_work, &workers[i]), 0);
    }
    for (size_t i = 0; i < count; i++) {
        CHECK_EQ(pthread_join(workers[i].thread, NULL), 0);
    }
}

/* Word 0 is a counter. After it, each thread has a row of its own at the next rank. */
static void put_get_and_count(worker_t *worker)
{
    window_t *window = worker->window;
    oriel_window_t *handle = window->handle;
    const oriel_datatype_t *word = oriel_datatype_of(ORIEL_INT64);
    ptrdiff_t row = at(window, job.next, (1 + worker->index * ROW_WORDS) * sizeof(int64_t));
    int64_t last_ticket = -1;
    for (int round = 0; round < ROUNDS; round++) {
        int64_t source[ROW_WORDS];
        int64_t result[ROW_WORDS] = {0};
        oriel_request_t *request = NULL;
        pattern_fill(source, sizeof(source), round * THREADS + (int)worker->index);
        CHECK_OK(oriel_put(handle, source, sizeof(source), job.next, row));
        CHECK_OK(round % 2 == 0 ? oriel_flush(handle, job.next) : oriel_flush_all(handle));
        CHECK_OK(
            oriel_rget(handle, result, ROW_WORDS, word, job.next, row, ROW_WORDS, word, &request));
        CHECK_OK(oriel_request_wait(request));
        CHECK_BYTES(result, source, sizeof(source));

        int64_t ticket = fetch_word(window, ORIEL_OP_SUM, 1, 0, 0);
        CHECK(ticket > last_ticket);
        last_ticket = ticket;
    }
}

static void check_counting_threads(size_t window_count)
{
    window_t *windows[THREADS];
    for (size_t i = 0; i < window_count; i++) {
        windows[i] = window_open_zeroed((1 + THREADS * ROW_WORDS) * sizeof(int64_t));
        epoch_begin(windows[i], EVERY_RANK);
    }
    run_workers(THREADS, put_get_and_count, windows, window_count);
    barrier();
    for (size_t i = 0; i < window_count; i++) {
        CHECK_EQ(fetch_word(windows[i], ORIEL_OP_NO_OP, 0, 0, 0),
                 THREADS / window_count * ROUNDS * (size_t)job.size);
        epoch_end(windows[i]);
        window_close(windows[i]);
    }
}

static void threads_share_one_window(void)
{
    check_counting_threads(1);
}

static void threads_have_a_window_each(void)
{
    check_counting_threads(THREADS);
}

static void add_without_flushing(worker_t *worker)
{
    static const int64_t one = 1;
    for (int i = 0; i < ROUNDS * job.size; i++) {
        CHECK_OK(oriel_accumulate(worker->window->handle, &one, 1, ORIEL_INT64, ORIEL_OP_SUM,
                                  i % job.size, at(worker->window, i % job.size, 0)));
    }
}

static void one_thread_completes_what_others_began(void)
{
    window_t *window = window_open_zeroed(sizeof(int64_t));
    epoch_begin(window, EVERY_RANK);
    run_workers(THREADS, add_without_flushing, &window, 1);
    epoch_end(window);
    CHECK_EQ(own_word(window, 0), THREADS * ROUNDS * job.size);
    window_close(window);
}

static void lock_own_target(worker_t *worker)
{
    int target = (int)worker->index;
    for (int round = 0; round < ROUNDS; round++) {
        CHECK_OK(oriel_lock(worker->window->handle, ORIEL_LOCK_EXCLUSIVE, target, 0));
        int64_t value = get_word(worker->window, target, 0) + 1;
        put_word(worker->window, &value, target, 0);
        CHECK_OK(oriel_unlock(worker->window->handle, target));
    }
}

static void threads_lock_different_targets(void)
{
    window_t *window = window_open_zeroed(sizeof(int64_t));
    run_workers((size_t)job.size, lock_own_target, &window, 1);
    barrier();
    CHECK_OK(oriel_lock(window->handle, ORIEL_LOCK_SHARED, job.rank, 0));
    CHECK_EQ(own_word(window, 0), ROUNDS * job.size);
    CHECK_OK(oriel_unlock(window->handle, job.rank));
    window_close(window);
}

/* Each rank holds the lock that its neighbour's second thread waits for, all round the ring. */
static void a_waiting_thread_does_not_stop_a_release(void)
{
    session_t earlier = waiters_enter_context();
    window_t *window = window_open_zeroed(sizeof(int64_t));
    window_t *side = window_open_zeroed(sizeof(int64_t));
    for (int shift = 0; shift < job.size; shift++) {
        int held = (job.rank + shift) % job.size;
        waiter_t waiter = {
            .window = window, .type = ORIEL_LOCK_EXCLUSIVE, .target = (held + 1) % job.size};
        CHECK_OK(oriel_lock(window->handle, ORIEL_LOCK_EXCLUSIVE, held, 0));
        CHECK_OK(oriel_flush(window->handle, held));
        barrier();
        waiter_start(&waiter, side);
        barrier();
        CHECK_EQ(fetch_word(window, ORIEL_OP_SUM, 1, held, 0), 2 * shift);
        CHECK_OK(oriel_unlock(window->handle, held));
        CHECK_EQ(waiter_join(&waiter), 2 * shift + 1);
        barrier();
    }
    window_close(side);
    window_close(window);
    CHECK_OK(job_leave_context(earlier));
}

/* Threads 0 and 2 have the same list, as do 1 and 3, and only the tag tells them apart. */
static void make_own_group(worker_t *worker)
{
    int ranks[MAX_RANKS] = {0};
    for (int i = 0; i < job.size; i++) {
        ranks[i] = worker->index % 2 == 0 ? i : job.size - 1 - i;
    }
    for (int round = 0; round < 3; round++) {
        oriel_group_t *group = NULL;
        size_t indices[MAX_RANKS];
        CHECK_OK(
            oriel_group_create_subset(job.world, ranks, (size_t)job.size, worker->index, &group));
        CHECK_OK(oriel_group_allgather(group, &worker->index, sizeof(size_t), indices));
        for (int i = 0; i < job.size; i++) {
            CHECK_EQ(indices[i], worker->index);
        }
        use_group(group, ranks, job.size);
        CHECK_OK(oriel_group_free(group));
    }
}

static void threads_make_groups_and_windows_at_once(void)
{
    run_workers(4, make_own_group, &(window_t *){NULL}, 1);
}

/* Even threads change the regions while odd ones use the one that stays. */
static void attach_or_count(worker_t *worker)
{
    char region[8];
    for (int round = 0; round < ROUNDS; round++) {
        if (worker->index % 2 == 0) {
            CHECK_OK(oriel_window_attach(worker->window->handle, region, sizeof(region)));
            fetch_word(worker->window, ORIEL_OP_NO_OP, 0, job.rank, 0);
            CHECK_OK(oriel_window_detach(worker->window->handle, region));
        } else {
            fetch_word(worker->window, ORIEL_OP_SUM, 1, job.next, 0);
        }
    }
}

static void threads_attach_while_others_access(void)
{
    window_t *window = window_open_zeroed(sizeof(int64_t));
    epoch_begin(window, EVERY_RANK);
    run_workers(THREADS, attach_or_count, &window, 1);
    CHECK_EQ(fetch_word(window, ORIEL_OP_NO_OP, 0, job.next, 0), THREADS / 2 * ROUNDS);
    epoch_end(window);
    window_close(window);
}

static void fail_in_own_words(worker_t *worker)
{
    int bad_rank = 1000 + (int)worker->index;
    CHECK_TEXT(oriel_last_error(), "");
    for (int round = 0; round < 10 * ROUNDS; round++) {
        CHECK_REFUSED(oriel_lock(worker->window->handle, ORIEL_LOCK_SHARED, bad_rank, 0),
                      ORIEL_ERR_RANK);
        CHECK_SAYS_NUMBER(bad_rank);
    }
}

static void each_thread_has_its_own_last_error(void)
{
    window_t *window = window_open(0);
    run_workers(THREADS, fail_in_own_words, &window, 1);
    window_close(window);
}

/* Each thread takes as many notices as it sends, whichever thread they come from. */
static void notify_and_take(worker_t *worker)
{
    window_t *window = worker->window;
    for (size_t round = 0; round < ROUNDS; round++) {
        uint64_t index = worker->index * ROUNDS + round;
        oriel_notice_t notice;
        CHECK_OK(oriel_put_notify(window->handle, &index, sizeof(index), job.next,
                                  at(window, job.next, index * sizeof(index)), index));
        CHECK_OK(oriel_put_count(window->handle, NULL, 0, job.next, 0, 0));
        CHECK_OK(oriel_notice_wait(window->handle, &notice));
        CHECK_EQ(own_word(window, notice.tag), notice.tag);
        memset(bytes_of(window) + notice.tag * sizeof(index), BLANK, sizeof(index));
        CHECK_OK(oriel_flush_local(window->handle, job.next));
    }
    CHECK_OK(oriel_counter_wait(window->handle, 0, ROUNDS));
}

static void threads_send_and_take_notices(void)
{
    uint64_t count = 0;
    window_t *window = window_open(sizeof(int64_t) * THREADS * ROUNDS);
    epoch_begin(window, job.next);
    run_workers(THREADS / 2, notify_and_take, &window, 1);
    epoch_end(window);
    CHECK_OK(oriel_counter_test(window->handle, 0, &count));
    CHECK_EQ(count, THREADS / 2 * ROUNDS);
    CHECK_BLANK(window->base, window->size);
    window_close(window);
}

const test_case_t thread_cases[] = {
    {CASE(threads_share_one_window), .flavors = ALL_FLAVORS},
    {CASE(threads_have_a_window_each), .flavors = ALLOCATE | CREATE},
    {CASE(one_thread_completes_what_others_began), .flavors = ALL_FLAVORS, .syncs = ALL_SYNCS},
    {CASE(threads_lock_different_targets), .flavors = ALL_FLAVORS},
    {CASE(a_waiting_thread_does_not_stop_a_release), .flavors = ALLOCATE | CREATE, .min_ranks = 2},
    {CASE(threads_make_groups_and_windows_at_once), .flavors = ALL_FLAVORS, .syncs = FENCE},
    {CASE(threads_attach_while_others_access), .flavors = DYNAMIC},
    {CASE(threads_send_and_take_notices), .flavors = ALL_FLAVORS},
    {CASE(each_thread_has_its_own_last_error), .flavors = ALLOCATE},
    {0},
};
