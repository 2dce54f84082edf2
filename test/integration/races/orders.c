/*
 * Each way of ordering one rank's access before another's. The racy forms miss narrowly, and their
 * accesses still follow each other in time.
 */
#include "cases.h"

static int64_t word;

static void a_local_flush_is_not_enough(const trial_t *trial)
{
    open_epoch(trial);
    ON(ORIGIN, ACCESS(trial, PUT, &word));
    CHECK_OK((trial->racy ? oriel_flush_local_all : oriel_flush_all)(trial->handle));
    barrier();
    ON(OTHER, ACCESS(trial, GET, &word));
    epoch_end(trial->window);
}

static void a_local_flush_completes_a_get(const trial_t *trial)
{
    open_epoch(trial);
    ON(ORIGIN, ACCESS(trial, GET, &word));
    CHECK_OK(oriel_flush_local(trial->handle, trial->racy ? OTHER : TARGET));
    barrier();
    ON(OTHER, ACCESS(trial, PUT, &word));
    epoch_end(trial->window);
}

static void an_all_gather(const trial_t *trial)
{
    open_epoch(trial);
    ON(ORIGIN, ACCESS(trial, PUT, &word));
    CHECK_OK(oriel_flush(trial->handle, TARGET));
    if (trial->racy) {
        unseen_barrier();
    } else {
        on_all_ranks(true);
    }
    ON(OTHER, ACCESS(trial, GET, &word));
    epoch_end(trial->window);
}

static void an_all_reduce_or_a_broadcast(const trial_t *trial)
{
    int number = 0;
    open_epoch(trial);
    ON(ORIGIN, ACCESS(trial, PUT, &word));
    CHECK_OK(oriel_flush(trial->handle, TARGET));
    CHECK_OK(trial->form == 0 ? oriel_group_broadcast(job.world, &number, sizeof(number), OTHER)
                              : oriel_group_allreduce(job.world, &number, &number, 1, ORIEL_INT32,
                                                      ORIEL_OP_SUM));
    ON(OTHER, ACCESS(trial, GET, &word));
    epoch_end(trial->window);
}

static void barrier_of_two(oriel_group_t *group)
{
    if (group != NULL) {
        CHECK_OK(oriel_group_barrier(group));
    }
}

static oriel_group_t *group_with_target(int rank)
{
    oriel_group_t *group = NULL;
    if (job.rank == rank || job.rank == TARGET) {
        CHECK_OK(oriel_group_create_subset(job.world, (int[]){rank, TARGET}, 2, 0, &group));
    }
    return group;
}

/* Order passes through the target only if it meets the origin first. */
static void a_chain_of_barriers(const trial_t *trial)
{
    oriel_group_t *groups[2] = {group_with_target(ORIGIN)};
    groups[1] = group_with_target(OTHER);
    open_epoch(trial);
    ON(ORIGIN, ACCESS(trial, PUT, &word));
    CHECK_OK(oriel_flush(trial->handle, TARGET));
    barrier_of_two(groups[trial->racy]);
    barrier_of_two(groups[!trial->racy]);
    unseen_barrier();
    ON(OTHER, ACCESS(trial, GET, &word));
    epoch_end(trial->window);
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        CHECK(groups[i] == NULL || oriel_group_free(groups[i]) == ORIEL_OK);
    }
}

/* One of the two locks has to be exclusive. */
static void locks(const trial_t *trial)
{
    static const access_t accesses[][2] = {{PUT, PUT}, {PUT, GET}, {GET, PUT}};
    const access_t access = accesses[trial->form][job.rank == OTHER];
    const bool exclusive = access == PUT && !trial->racy;
    ON(OTHER, unseen_barrier());
    if (job.rank != TARGET) {
        CHECK_OK(oriel_lock(trial->handle, exclusive ? ORIEL_LOCK_EXCLUSIVE : ORIEL_LOCK_SHARED,
                            TARGET, 0));
        ON(ORIGIN, ACCESS(trial, access, &word));
        ON(OTHER, ACCESS(trial, access, &word));
        CHECK_OK(oriel_unlock(trial->handle, TARGET));
    }
    if (job.rank != OTHER) {
        unseen_barrier();
    }
    expect("exclusive oriel_lock");
}

static void an_exclusive_lock_before_lock_all(const trial_t *trial)
{
    if (job.rank == ORIGIN) {
        CHECK_OK(oriel_lock(trial->handle, trial->racy ? ORIEL_LOCK_SHARED : ORIEL_LOCK_EXCLUSIVE,
                            TARGET, 0));
        ACCESS(trial, PUT, &word);
        CHECK_OK(oriel_unlock(trial->handle, TARGET));
    }
    unseen_barrier();
    CHECK_OK(oriel_lock_all(trial->handle, 0));
    ON(OTHER, ACCESS(trial, GET, &word));
    CHECK_OK(oriel_unlock_all(trial->handle));
}

/* A put is complete at its target only at that rank's wait, whatever the origins do. */
static void two_origins_in_one_exposure(const trial_t *trial)
{
    const int origins[] = {ORIGIN, OTHER};
    const int target = TARGET;
    for (size_t turn = 0; turn < COUNT_OF(origins); turn++) {
        if (job.rank == TARGET && (turn == 0 || !trial->racy)) {
            CHECK_OK(oriel_post(trial->handle, &origins[turn], trial->racy ? 2 : 1, 0));
        } else if (job.rank == origins[turn]) {
            CHECK_OK(oriel_start(trial->handle, &target, 1, 0));
            ACCESS(trial, PUT, &word);
            CHECK_OK(oriel_complete(trial->handle));
        }
        for (int done = job.rank != TARGET || (turn == 0 && trial->racy); !done;) {
            CHECK_OK(oriel_test(trial->handle, &done));
        }
        if (trial->racy) {
            barrier();
        }
    }
}

/* The racy form waits for the request only after the barrier. */
static void hand_over_by_request(const trial_t *trial, oriel_request_t *request)
{
    CHECK_OK(oriel_request_wait(trial->racy ? NULL : request));
    barrier();
    CHECK_OK(oriel_request_wait(trial->racy ? request : NULL));
}

static void a_flush_request(const trial_t *trial)
{
    oriel_request_t *request = NULL;
    open_epoch(trial);
    ON(ORIGIN, ACCESS(trial, PUT, &word));
    ON(ORIGIN, CHECK_OK(oriel_rflush(trial->handle, TARGET, &request)));
    hand_over_by_request(trial, request);
    ON(OTHER, ACCESS(trial, GET, &word));
    epoch_end(trial->window);
}

static void a_flush_request_covers_only_what_precedes_it(const trial_t *trial)
{
    oriel_request_t *requests[2] = {NULL};
    open_epoch(trial);
    if (job.rank == ORIGIN) {
        CHECK_OK(oriel_rflush(trial->handle, TARGET, &requests[0]));
        ACCESS(trial, PUT, &word);
        CHECK_OK(oriel_rflush(trial->handle, TARGET, &requests[1]));
        CHECK_OK(oriel_request_wait(requests[0]));
    }
    hand_over_by_request(trial, requests[1]);
    ON(OTHER, ACCESS(trial, GET, &word));
    epoch_end(trial->window);
}

static void the_request_of_a_get(const trial_t *trial)
{
    oriel_window_t *handle = trial->handle;
    oriel_request_t *request = NULL;
    open_epoch(trial);
    if (job.rank == ORIGIN) {
        ACCUSED(oriel_rget(handle, &word, 1, WORD_TYPE, AT(trial, SPOT), 1, WORD_TYPE, &request));
    }
    hand_over_by_request(trial, request);
    ON(OTHER, ACCESS(trial, PUT, &word));
    epoch_end(trial->window);
}

static void the_request_of_a_put_is_not_enough(const trial_t *trial)
{
    oriel_window_t *handle = trial->handle;
    oriel_request_t *request = NULL;
    open_epoch(trial);
    if (job.rank == ORIGIN) {
        ACCUSED(oriel_rput(handle, &word, 1, WORD_TYPE, AT(trial, SPOT), 1, WORD_TYPE, &request));
        CHECK_OK(oriel_request_wait(request));
    }
    order_unless_racy(trial);
    ON(OTHER, ACCESS(trial, GET, &word));
    epoch_end(trial->window);
}

/* In the racy form, the target waits for another rank's counter. */
static void a_counter(const trial_t *trial)
{
    open_epoch(trial);
    ON(ORIGIN, ACCUSED(oriel_put_count(trial->handle, &word, WORD, AT(trial, SPOT), 3)));
    ON(OTHER, CHECK_OK(oriel_put_count(trial->handle, NULL, 0, AT(trial, 0), 4)));
    unseen_barrier();
    ON(TARGET, CHECK_OK(oriel_counter_wait(trial->handle, trial->racy ? 4 : 3, 1)));
    ON(TARGET, ACCESS(trial, GET, &word));
    epoch_end(trial->window);
}

/* In the racy form, the counter that the wait returns is the other rank's. */
static void any_of_several_counters(const trial_t *trial)
{
    const uint64_t totals[] = {trial->racy ? 2 : 1, trial->racy ? 1 : 2};
    size_t index;
    open_epoch(trial);
    if (job.rank == ORIGIN) {
        ACCUSED(oriel_accumulate_typed_notify(trial->handle, &word, 1, WORD_TYPE, AT(trial, SPOT),
                                              1, WORD_TYPE, ORIEL_OP_SUM, ORIEL_BY_COUNTER, 3));
    }
    ON(OTHER, CHECK_OK(oriel_put_count(trial->handle, NULL, 0, AT(trial, 0), 4)));
    unseen_barrier();
    ON(TARGET,
       CHECK_OK(oriel_counter_wait_any(trial->handle, (unsigned[]){3, 4}, totals, 2, &index)));
    ON(TARGET, ACCESS(trial, GET, &word));
    epoch_end(trial->window);
}

/* Both puts have arrived before the wait, but the racy form waits only for the first. */
static void a_neighbour_that_is_a_step_ahead(const trial_t *trial)
{
    open_epoch(trial);
    ON(ORIGIN, CHECK_OK(oriel_put_count(trial->handle, &word, WORD, AT(trial, SPOT), 0)));
    ON(ORIGIN, ACCUSED(oriel_put_count(trial->handle, &word, WORD, AT(trial, SPOT), 0)));
    unseen_barrier();
    ON(TARGET, CHECK_OK(oriel_counter_wait(trial->handle, 0, trial->racy ? 1 : 2)));
    ON(TARGET, ACCESS(trial, GET, &word));
    epoch_end(trial->window);
}

/* Both ranks send a column from one buffer, and copy the one that they get. */
static void trade_column(const trial_t *trial, const oriel_datatype_t *column, int64_t step)
{
    static int64_t sent[2];
    int64_t copy[2];
    const int other = job.rank == ORIGIN ? TARGET : ORIGIN;
    const size_t ghost = SPOT + (trial->racy ? 0 : (size_t)step % 2 * WORD);
    sent[0] = sent[1] = step;
    CHECK_OK(oriel_put_typed_notify(trial->handle, sent, 2, WORD_TYPE, other,
                                    at(trial->window, other, ghost), 1, column, ORIEL_BY_COUNTER,
                                    0));
    CHECK_OK(oriel_counter_wait(trial->handle, 0, (uint64_t)step));
    CHECK_OK(oriel_get_typed(trial->handle, copy, 2, WORD_TYPE, job.rank,
                             at(trial->window, job.rank, ghost), 1, column));
    CHECK_OK(oriel_flush_local(trial->handle, job.rank));
    CHECK(trial->racy || (copy[0] == step && copy[1] == step));
}

/* The racy form has one column of ghost cells, although a neighbour can be a step ahead. */
static void a_halo_without_a_flush(const trial_t *trial)
{
    oriel_datatype_t *column = NULL;
    CHECK_OK(oriel_datatype_vector(2, 1, 2 * (ptrdiff_t)WORD, WORD_TYPE, &column));
    open_epoch(trial);
    for (int64_t step = 1; job.rank != OTHER && step <= 6; step++) {
        trade_column(trial, column, step);
    }
    expect("oriel_put_typed_notify at ");
    expect("oriel_get_typed at ");
    epoch_end(trial->window);
    CHECK_OK(oriel_datatype_free(column));
}

static void a_notice(const trial_t *trial)
{
    oriel_notice_t notice;
    open_epoch(trial);
    ON(ORIGIN, ACCUSED(oriel_get_notify(trial->handle, &word, WORD, AT(trial, SPOT), 7)));
    unseen_barrier();
    if (job.rank == TARGET) {
        CHECK(trial->racy || oriel_notice_wait(trial->handle, &notice) == ORIEL_OK);
        ACCESS(trial, PUT, &word);
    }
    epoch_end(trial->window);
}

/* A rank that ran ahead to the epoch's oriel_sync() would order the race of one that is late. */
static void end_together(const trial_t *trial)
{
    unseen_barrier();
    epoch_end(trial->window);
}

/* The flag is at another rank than the data, and so its flush does not complete the data. */
static void a_flag_of_atomics(const trial_t *trial)
{
    open_epoch(trial);
    if (job.rank == ORIGIN) {
        ACCESS(trial, PUT, &word);
        CHECK(trial->racy || oriel_flush(trial->handle, TARGET) == ORIEL_OK);
        fetch_word(trial->window, ORIEL_OP_SUM, 1, OTHER, 0);
    } else if (job.rank == OTHER) {
        while (fetch_word(trial->window, ORIEL_OP_NO_OP, 0, OTHER, 0) == 0) {
            dawdle();
        }
        ACCESS(trial, GET, &word);
    }
    end_together(trial);
}

/* One flush for both leaves their order open. The flag itself is done with once it has been seen.
 */
static void a_flag_that_shares_a_flush(const trial_t *trial)
{
    const int64_t one = 1;
    const int64_t zero = 0;
    open_epoch(trial);
    if (job.rank == ORIGIN) {
        ACCESS(trial, PUT, &word);
        CHECK(trial->racy || oriel_flush(trial->handle, TARGET) == ORIEL_OK);
        CHECK_OK(oriel_accumulate(trial->handle, &one, 1, ORIEL_INT64, ORIEL_OP_SUM, AT(trial, 0)));
        CHECK_OK(oriel_flush(trial->handle, TARGET));
    } else if (job.rank == OTHER) {
        while (fetch_word(trial->window, ORIEL_OP_NO_OP, 0, TARGET, 0) == 0) {
            dawdle();
        }
        ACCESS(trial, GET, &word);
        put_word(trial->window, &zero, TARGET, 0);
    }
    end_together(trial);
}

static bool swap_mutex(const trial_t *trial, int64_t from, int64_t to)
{
    int64_t found = -1;
    CHECK_OK(oriel_compare_and_swap(trial->handle, &to, &from, &found, ORIEL_INT64, OTHER,
                                    at(trial->window, OTHER, 0)));
    CHECK_OK(oriel_flush(trial->handle, OTHER));
    return found == from;
}

/* The racy form gives the mutex back before its put is complete. */
static void a_mutex_of_atomics(const trial_t *trial)
{
    open_epoch(trial);
    if (job.rank != TARGET) {
        while (!swap_mutex(trial, 0, 1)) {
            dawdle();
        }
        ACCESS(trial, PUT, &word);
        CHECK(trial->racy || oriel_flush(trial->handle, TARGET) == ORIEL_OK);
        CHECK(swap_mutex(trial, 1, 0));
    }
    end_together(trial);
}

static void a_flag_that_is_loaded(const trial_t *trial)
{
    const int64_t one = 1;
    open_epoch(trial);
    if (job.rank == ORIGIN) {
        ACCESS(trial, PUT, &word);
        CHECK(trial->racy || oriel_flush(trial->handle, TARGET) == ORIEL_OK);
        put_word(trial->window, &one, OTHER, 0);
        CHECK_OK(oriel_flush(trial->handle, OTHER));
    }
    unseen_barrier();
    if (job.rank == OTHER) {
        CHECK_OK(oriel_sync(trial->handle));
        CHECK_EQ(own_word(trial->window, 0), 1);
    }
    ON(OTHER, ACCESS(trial, GET, &word));
    end_together(trial);
}

/* Such a loop ends with a load, and the second time it never gets to its oriel_sync(). */
static void a_flag_that_is_polled(const trial_t *trial)
{
    const int64_t one = 1;
    open_epoch(trial);
    for (int turn = 0; turn < 4; turn++) {
        ON(OTHER, CHECK_OK(oriel_sync(trial->handle)));
    }
    unseen_barrier();
    if (job.rank == ORIGIN) {
        ACCESS(trial, PUT, &word);
        CHECK(trial->racy || oriel_flush(trial->handle, TARGET) == ORIEL_OK);
        put_word(trial->window, &one, OTHER, 0);
        CHECK_OK(oriel_flush_all(trial->handle));
    }
    unseen_barrier();
    ON(OTHER, ACCESS(trial, GET, &word));
    end_together(trial);
}

static void a_word_that_is_awaited(const trial_t *trial)
{
    const int64_t one = 1;
    open_epoch(trial);
    if (job.rank == ORIGIN) {
        ACCESS(trial, PUT, &word);
        CHECK(trial->racy || oriel_flush(trial->handle, TARGET) == ORIEL_OK);
        put_word(trial->window, &one, OTHER, 1);
        CHECK_OK(oriel_flush(trial->handle, OTHER));
    } else if (job.rank == OTHER) {
        const ptrdiff_t flag = at(trial->window, OTHER, WORD);
        for (int found = 0; trial->form == 1 && !found;) {
            CHECK_OK(oriel_word_test(trial->handle, flag, ORIEL_INT64, ORIEL_CMP_EQ, &one, NULL,
                                     &found));
        }
        if (trial->form == 0) {
            CHECK_OK(oriel_word_wait(trial->handle, flag, ORIEL_INT64, ORIEL_CMP_EQ, &one, NULL));
            ACCESS(trial, GET, &word);
        } else {
            ACCESS(trial, PUT, &word);
        }
    }
    end_together(trial);
}

/* The store comes from the last rank, so that its clock reaches the waiter only through rank 0. */
static void an_awaited_word_that_is_stored(const trial_t *trial)
{
    const int64_t one = 1;
    open_epoch(trial);
    if (job.rank == OTHER) {
        ACCESS(trial, PUT, &word);
        CHECK_OK(oriel_flush(trial->handle, TARGET));
        CHECK(trial->racy || oriel_sync(trial->handle) == ORIEL_OK);
        __atomic_store_n((int64_t *)(bytes_of(trial->window) - WINDOW_SIZE), one, __ATOMIC_RELEASE);
    } else if (job.rank == TARGET) {
        CHECK_OK(oriel_word_wait(trial->handle, 0, ORIEL_INT64, ORIEL_CMP_EQ, &one, NULL));
        ACCESS(trial, GET, &word);
    }
    end_together(trial);
}

/* The owner stores its flag, and another rank fetches it with all its other words. */
static void a_flag_that_its_owner_stores(const trial_t *trial)
{
    int64_t words[WINDOW_SIZE / WORD] = {0};
    open_epoch(trial);
    if (job.rank == ORIGIN) {
        ACCESS(trial, PUT, &word);
        CHECK(trial->racy || oriel_flush(trial->handle, TARGET) == ORIEL_OK);
        *(volatile int64_t *)trial->window->base = 1;
        CHECK_OK(oriel_sync(trial->handle));
    }
    unseen_barrier();
    if (job.rank == OTHER) {
        CHECK_OK(oriel_get_accumulate(trial->handle, NULL, words, COUNT_OF(words), ORIEL_INT64,
                                      ORIEL_OP_NO_OP, ORIGIN, at(trial->window, ORIGIN, 0)));
        CHECK_OK(oriel_flush(trial->handle, ORIGIN));
        CHECK_EQ(words[0], 1);
        ACCESS(trial, GET, &word);
    }
    end_together(trial);
}

/* In a shared window the flag may be a store too, with oriel_sync() on both sides. */
static void a_flag_that_is_stored(const trial_t *trial)
{
    open_epoch(trial);
    ON(ORIGIN, ACCESS(trial, PUT, &word));
    CHECK_OK(oriel_flush(trial->handle, TARGET));
    CHECK(job.rank != ORIGIN || oriel_sync(trial->handle) == ORIEL_OK);
    unseen_barrier();
    CHECK(job.rank != OTHER || trial->racy || oriel_sync(trial->handle) == ORIEL_OK);
    ON(OTHER, ACCESS(trial, GET, &word));
    end_together(trial);
}

static void order_is_recognised(void)
{
    static const scenario_t scenarios[] = {
        {CASE(a_local_flush_is_not_enough)},
        {CASE(a_local_flush_completes_a_get)},
        {CASE(an_all_gather)},
        {CASE(an_all_reduce_or_a_broadcast), .forms = 2, .flavors = ALLOCATE, .is_legal = true},
        {CASE(a_chain_of_barriers)},
        {CASE(locks), .forms = 3},
        {CASE(an_exclusive_lock_before_lock_all)},
        {CASE(two_origins_in_one_exposure)},
        {CASE(a_flush_request)},
        {CASE(a_flush_request_covers_only_what_precedes_it)},
        {CASE(the_request_of_a_get)},
        {CASE(the_request_of_a_put_is_not_enough)},
        {CASE(a_counter)},
        {CASE(any_of_several_counters)},
        {CASE(a_neighbour_that_is_a_step_ahead)},
        {CASE(a_halo_without_a_flush)},
        {CASE(a_notice)},
        {CASE(a_flag_of_atomics)},
        {CASE(a_flag_that_shares_a_flush)},
        {CASE(a_mutex_of_atomics)},
        {CASE(a_flag_that_is_loaded)},
        {CASE(a_flag_that_is_polled)},
        {CASE(a_word_that_is_awaited), .forms = 2},
        {CASE(an_awaited_word_that_is_stored), .flavors = SHARED},
        {CASE(a_flag_that_its_owner_stores)},
        {CASE(a_flag_that_is_stored), .flavors = SHARED},
        {0}};
    run_checked(scenarios);
}

const test_case_t order_cases[] = {
    {CASE(order_is_recognised), .flavors = ALL_FLAVORS, .syncs = LOCK, .min_ranks = RANKS}, {0}};
