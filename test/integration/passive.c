/* Locks and flushes. */
#include "suite.h"

#include <sched.h>

static void lock(window_t *window, oriel_lock_type_t type, int target)
{
    CHECK_OK(oriel_lock(window->handle, type, target, 0));
}

static void unlock(window_t *window, int target)
{
    CHECK_OK(oriel_unlock(window->handle, target));
}

/* Gives way between the read and the write, so that a second holder would get in between. */
static void add_without_atomics(window_t *window, int target)
{
    lock(window, ORIEL_LOCK_EXCLUSIVE, target);
    int64_t value = get_word(window, target, 0) + 1;
    sched_yield();
    put_word(window, &value, target, 0);
    unlock(window, target);
}

static void an_exclusive_lock_guards_a_plain_counter(void)
{
    const int rounds = 6;
    window_t *window = window_open_zeroed(sizeof(int64_t));
    for (int round = 0; round < rounds; round++) {
        for (int target = 0; target < job.size; target++) {
            add_without_atomics(window, target);
        }
        /* A lock on oneself is held on return, so it guards loads and stores too. */
        lock(window, ORIEL_LOCK_EXCLUSIVE, job.rank);
        int64_t value = own_word(window, 0) + 1;
        sched_yield();
        *(int64_t *)window->base = value;
        unlock(window, job.rank);
    }
    window_settle(window);
    CHECK_EQ(own_word(window, 0), rounds * (job.size + 1));
    window_close(window);
}

/* Each writer's data is longer than a batch, and all of it goes ahead of any flush. */
static void readers_never_see_half_a_write(void)
{
    window_t *window = window_open(70 * KIB);
    unsigned char *buffer = blank_buffer(window->size);
    for (int round = 0; round < 9; round++) {
        int role = (round + job.rank) % 3;
        if (role == 0) {
            memset(buffer, round * MAX_RANKS + job.rank, window->size);
            lock(window, ORIEL_LOCK_EXCLUSIVE, 0);
            CHECK_OK(oriel_put(window->handle, buffer, 8, 0, at(window, 0, 0)));
            CHECK_OK(oriel_put(window->handle, buffer, window->size - 8, 0, at(window, 0, 8)));
        } else {
            CHECK_OK(role == 1 ? oriel_lock(window->handle, ORIEL_LOCK_SHARED, 0, 0)
                               : oriel_lock_all(window->handle, 0));
            CHECK_OK(oriel_get(window->handle, buffer, window->size, 0, at(window, 0, 0)));
        }
        CHECK_OK(role == 2 ? oriel_unlock_all(window->handle) : oriel_unlock(window->handle, 0));
        CHECK_BYTES(buffer, buffer + 1, window->size - 1);
    }
    free(buffer);
    window_close(window);
}

static void shared_locks_are_held_together(void)
{
    window_t *window = window_open_zeroed(sizeof(int64_t));
    lock(window, ORIEL_LOCK_SHARED, 0);
    fetch_word(window, ORIEL_OP_SUM, 1, 0, 0);
    barrier();
    CHECK_EQ(get_word(window, 0, 0), job.size);
    unlock(window, 0);
    window_close(window);
}

/* Locks that are asked for in rank order must be taken in it, whatever is accessed first. */
static void several_targets_are_locked_at_once(void)
{
    const int rounds = 4;
    window_t *window = window_open_zeroed(sizeof(int64_t));
    for (int round = 0; round < rounds; round++) {
        int64_t values[MAX_RANKS];
        for (int target = 0; target < job.size; target++) {
            lock(window, ORIEL_LOCK_EXCLUSIVE, target);
        }
        for (int i = 0; i < job.size; i++) {
            int target = (job.rank + i) % job.size;
            values[i] = get_word(window, target, 0) + 1;
            CHECK_EQ(values[i], values[0]);
            put_word(window, &values[i], target, 0);
        }
        for (int i = 0; i < job.size; i++) {
            unlock(window, (round + i) % job.size);
        }
    }
    window_settle(window);
    CHECK_EQ(own_word(window, 0), rounds * job.size);
    window_close(window);
}

/* Strict fairness would deadlock here: each lock-all holds what the other's writer waits for. */
static void lock_alls_and_writers_do_not_deadlock(void)
{
    const int rounds = 8;
    window_t *window = window_open_zeroed(sizeof(int64_t));
    for (int round = 0; round < rounds; round++) {
        add_without_atomics(window, (job.rank + round) % job.size);
        CHECK_OK(oriel_lock_all(window->handle, 0));
        for (int i = 0; i < job.size; i++) {
            CHECK_AT_MOST(get_word(window, (job.next + i) % job.size, 0), rounds);
        }
        CHECK_OK(oriel_unlock_all(window->handle));
    }
    window_settle(window);
    CHECK_EQ(own_word(window, 0), rounds);
    window_close(window);
}

static void unused_and_unchecked_locks_leave_no_trace(void)
{
    window_t *window = window_open(sizeof(int64_t));
    int64_t value = job.rank;
    lock(window, ORIEL_LOCK_EXCLUSIVE, job.next);
    unlock(window, job.next);
    CHECK_OK(oriel_lock_all(window->handle, 0));
    CHECK_OK(oriel_unlock_all(window->handle));
    barrier();

    CHECK_OK(oriel_lock(window->handle, ORIEL_LOCK_EXCLUSIVE, job.next, ORIEL_MODE_NOCHECK));
    put_word(window, &value, job.next, 0);
    unlock(window, job.next);
    barrier();
    CHECK_OK(oriel_lock_all(window->handle, ORIEL_MODE_NOCHECK));
    CHECK_EQ(get_word(window, job.rank, 0), job.previous);
    CHECK_EQ(get_word(window, job.next, 0), job.rank);
    CHECK_OK(oriel_unlock_all(window->handle));

    job.sync = LOCK;
    check_window_works(window);
    window_close(window);
}

static const size_t flush_sizes[] = {8, 3000, 70 * KIB};

/* The ranks meet behind Oriel's back, so that nothing but the flush can have moved the data. */
static void a_flush_completes_at_the_target(void)
{
    window_t *window = window_open(flush_sizes[COUNT_OF(flush_sizes) - 1]);
    oriel_window_t *handle = window->handle;
    oriel_context_t *served = job_setting_is("progress", "off") ? job.context : NULL;
    epoch_begin(window, job.next);
    for (int round = 0; round < 2 * (int)COUNT_OF(flush_sizes); round++) {
        size_t size = flush_sizes[round / 2];
        unsigned char *source = pattern_buffer(size, round + job.rank);
        ptrdiff_t disp = at(window, job.next, 0);
        CHECK_OK(oriel_put(handle, source, size - 1, job.next, disp));
        CHECK_OK(oriel_accumulate(handle, source + size - 1, 1, ORIEL_BYTE, ORIEL_OP_REPLACE,
                                  job.next, disp + (ptrdiff_t)size - 1));
        CHECK_OK(round % 2 == 0 ? oriel_flush(handle, job.next) : oriel_flush_all(handle));
        board_barrier(served);
        CHECK_OK(oriel_sync(handle));
        CHECK_PATTERN(window->base, size, round + job.previous);
        barrier();
        free(source);
    }
    epoch_end(window);
    window_close(window);
}

static void flush_here(window_t *window, int round)
{
    CHECK_OK(round % 2 == 0 ? oriel_flush_local(window->handle, job.next)
                            : oriel_flush_local_all(window->handle));
}

static void a_local_flush_frees_sources_and_brings_results(void)
{
    window_t *window = window_open(flush_sizes[COUNT_OF(flush_sizes) - 1]);
    unsigned char *buffer = blank_buffer(window->size);
    ptrdiff_t disp = at(window, job.next, 0);
    epoch_begin(window, job.next);
    for (int round = 0; round < 2 * (int)COUNT_OF(flush_sizes); round++) {
        size_t size = flush_sizes[round / 2];
        pattern_fill(buffer, size, round);
        CHECK_OK(oriel_put(window->handle, buffer, size, job.next, disp));
        flush_here(window, round);
        memset(buffer, 0, size);
        CHECK_OK(oriel_flush(window->handle, job.next));

        CHECK_OK(oriel_get(window->handle, buffer, size, job.next, disp));
        flush_here(window, round);
        CHECK_PATTERN(buffer, size, round);
    }
    epoch_end(window);
    free(buffer);
    window_close(window);
}

static void flush_all_reaches_every_target(void)
{
    window_t *window = window_open(MAX_RANKS * sizeof(int64_t));
    int64_t value = job.rank;
    epoch_begin(window, EVERY_RANK);
    CHECK_OK(oriel_flush_all(window->handle));
    for (int target = 0; target < job.size; target++) {
        put_word(window, &value, target, (size_t)job.rank);
    }
    CHECK_OK(oriel_flush_all(window->handle));
    window_settle(window);
    for (int rank = 0; rank < job.size; rank++) {
        CHECK_EQ(own_word(window, (size_t)rank), rank);
    }
    epoch_end(window);
    window_close(window);
}

typedef enum reading { BY_GET, QUERY_BEFORE, QUERY_WITHIN, READING_COUNT } reading_t;

/* Returns NULL if loads do not reach it. */
static const int64_t *query_word(window_t *window, int rank)
{
    const int64_t *word = NULL;
    size_t size;
    size_t unit;
    CHECK_OK(oriel_window_shared_query(window->handle, rank, &size, &unit, (void *)&word));
    return word;
}

static int64_t read_under_lock_all(window_t *window, reading_t reading)
{
    const int64_t *word = reading == QUERY_BEFORE ? query_word(window, 1) : NULL;
    CHECK_OK(oriel_lock_all(window->handle, 0));
    word = reading == QUERY_WITHIN ? query_word(window, 1) : word;
    int64_t value = word != NULL ? *word : get_word(window, 1, 0);
    CHECK_OK(oriel_unlock_all(window->handle));
    return value;
}

static void a_lock_all_keeps_loads_from_a_writers_epoch(void)
{
    for (reading_t reading = 0; reading < READING_COUNT; reading++) {
        window_t *window = window_open_zeroed(sizeof(int64_t));
        if (job.rank == 1) {
            CHECK_OK(oriel_lock(window->handle, ORIEL_LOCK_EXCLUSIVE, 1, 0));
        }
        barrier();
        if (job.rank == 1) {
            dawdle();
            *(int64_t *)window->base = 1;
            CHECK_OK(oriel_unlock(window->handle, 1));
        } else if (job.rank == 0) {
            check_note("reading %d", reading);
            CHECK_EQ(read_under_lock_all(window, reading), 1);
        }
        window_close(window);
    }
}

const test_case_t passive_cases[] = {
    {CASE(a_lock_all_keeps_loads_from_a_writers_epoch), .flavors = ALLOCATE, .min_ranks = 2},
    {CASE(an_exclusive_lock_guards_a_plain_counter), .flavors = ALL_FLAVORS},
    {CASE(readers_never_see_half_a_write), .flavors = ALL_FLAVORS},
    {CASE(shared_locks_are_held_together), .flavors = ALL_FLAVORS},
    {CASE(several_targets_are_locked_at_once), .flavors = ALL_FLAVORS},
    {CASE(lock_alls_and_writers_do_not_deadlock), .flavors = ALL_FLAVORS},
    {CASE(unused_and_unchecked_locks_leave_no_trace), .flavors = ALL_FLAVORS},
    {CASE(a_flush_completes_at_the_target), .flavors = ALL_FLAVORS, .syncs = PASSIVE_SYNCS},
    {CASE(a_local_flush_frees_sources_and_brings_results), .flavors = ALL_FLAVORS,
     .syncs = PASSIVE_SYNCS},
    {CASE(flush_all_reaches_every_target), .flavors = ALL_FLAVORS},
    {0},
};
