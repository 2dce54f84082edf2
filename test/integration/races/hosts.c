/* Hosted contexts, whose host passes clocks or leaves the checker blind. */
#include "cases.h"

static int64_t words[2];

static void the_hosts_barrier(const trial_t *trial)
{
    open_epoch(trial);
    ON(ORIGIN, ACCESS(trial, PUT, words));
    CHECK_OK(oriel_flush(trial->handle, TARGET));
    (trial->racy ? unseen_barrier : host_barrier)();
    ON(OTHER, ACCESS(trial, GET, words));
    epoch_end(trial->window);
    expect_at_target(trial, SPOT, WORD);
    expect("MPI_Win_flush*MPI_Barrier");
}

/* A clock stands for what was complete when it was written, and for nothing later. */
static void the_hosts_message(const trial_t *trial)
{
    uint64_t clock[MAX_RANKS + 1] = {0};
    uint64_t clocks[MAX_RANKS][COUNT_OF(clock)];
    open_epoch(trial);
    ON(ORIGIN, ACCESS(trial, PUT, words));
    CHECK(trial->racy || oriel_flush(trial->handle, TARGET) == ORIEL_OK);
    ON(ORIGIN, CHECK_OK(oriel_clock_release(job.context, clock)));
    CHECK_OK(oriel_flush(trial->handle, TARGET));
    board_group_params().allgather(NULL, clock, sizeof(clock), clocks);
    ON(OTHER, CHECK_OK(oriel_clock_acquire(job.context, clocks[ORIGIN])));
    ON(OTHER, ACCESS(trial, GET, words));
    epoch_end(trial->window);
}

static void a_source_that_is_the_result(const trial_t *trial)
{
    oriel_window_t *handle = trial->handle;
    int64_t *result = &words[trial->racy ? 0 : 1];
    open_epoch(trial);
    if (job.rank == ORIGIN) {
        ACCUSED(oriel_fetch_and_op(handle, words, result, ORIEL_INT64, ORIEL_OP_SUM, AT(trial, 0)));
    }
    epoch_end(trial->window);
    expect("MPI forbids");
}

static void a_lock_in_spite_of_no_locks(const trial_t *trial)
{
    const int locked = trial->racy ? TARGET : OTHER;
    ON(TARGET, CHECK_OK(oriel_window_set_hint(trial->handle, "no_locks", "true")));
    barrier();
    ON(ORIGIN, ACCUSED(oriel_lock(trial->handle, ORIEL_LOCK_SHARED, locked, 0)));
    ON(ORIGIN, CHECK_OK(oriel_unlock(trial->handle, locked)));
    expect("at rank %d*no_locks", TARGET);
}

/* A call of the host's may lie between the two, and does, unless they overlap in time. */
static void accesses_that_overlap_in_time(const trial_t *trial)
{
    open_epoch(trial);
    ON(ORIGIN, ACCESS(trial, PUT, words));
    CHECK(trial->racy || oriel_flush(trial->handle, TARGET) == ORIEL_OK);
    unseen_barrier();
    ON(OTHER, ACCESS(trial, PUT, words));
    unseen_barrier();
    epoch_end(trial->window);
}

/* No call of the host's completes an operation. */
static void a_missing_flush(const trial_t *trial)
{
    open_epoch(trial);
    ON(ORIGIN, ACCESS(trial, PUT, &words[0]));
    CHECK(trial->racy || oriel_flush(trial->handle, TARGET) == ORIEL_OK);
    ON(ORIGIN, ACCESS(trial, GET, &words[1]));
    epoch_end(trial->window);
    expect("Call MPI_Win_flush ");
}

static void two_origins_between_fences(const trial_t *trial)
{
    CHECK_OK(oriel_fence(trial->handle, 0));
    ON(ORIGIN, ACCESS(trial, PUT, words));
    unseen_barrier();
    CHECK(trial->racy || oriel_fence(trial->handle, 0) == ORIEL_OK);
    ON(OTHER, ACCESS(trial, PUT, words));
    CHECK_OK(oriel_fence(trial->handle, 0));
    expect("Call MPI_Win_fence ");
}

/* Ranks without shared memory count as on different nodes, whose times cannot be compared. */
static void run_blind_scenarios(void)
{
    const bool apart = !on_all_ranks(job_setting_is("shared_memory", "true"));
    const scenario_t scenarios[] = {{CASE(accesses_that_overlap_in_time), .is_legal = apart},
                                    {CASE(a_missing_flush)},
                                    {CASE(two_origins_between_fences)},
                                    {0}};
    run_scenarios(scenarios);
}

static void a_host_passes_clocks_until_a_call_has_none(void)
{
    static const scenario_t scenarios[] = {{CASE(the_hosts_barrier)},
                                           {CASE(the_hosts_message)},
                                           {CASE(a_source_that_is_the_result), .warns = true},
                                           {CASE(a_lock_in_spite_of_no_locks)},
                                           {0}};
    session_t earlier = checked_enter_hosted(true);
    run_scenarios(scenarios);
    ON(OTHER, CHECK_OK(oriel_clock_acquire(job.context, NULL)));
    run_blind_scenarios();
    CHECK_OK(checked_leave(earlier));
}

static void a_blind_context_reports_only_what_nothing_could_order(void)
{
    session_t earlier = checked_enter_hosted(false);
    run_blind_scenarios();
    CHECK_OK(checked_leave(earlier));
}

static void bad_clock_calls_are_refused(void)
{
    uint64_t clock[MAX_RANKS + 1] = {0};
    CHECK_EQ(oriel_clock_length(NULL), 0);
    CHECK_EQ(oriel_clock_length(job.context), 0);
    CHECK_REFUSED(oriel_clock_release(job.context, clock), ORIEL_ERR_SETTING);
    CHECK_SAYS("ORIEL_CHECK");
    CHECK_REFUSED(oriel_clock_acquire(job.context, clock), ORIEL_ERR_SETTING);
    CHECK_REFUSED(oriel_clock_acquire(job.context, NULL), ORIEL_ERR_SETTING);
    CHECK_REFUSED(oriel_clock_release(NULL, clock), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_clock_acquire(NULL, clock), ORIEL_ERR_NULL);
    CHECK_SAYS("context");
    CHECK_REFUSED(oriel_clock_acquire_from(job.world, 0), ORIEL_ERR_SETTING);
    CHECK_REFUSED(oriel_clock_acquire_from(NULL, 0), ORIEL_ERR_NULL);

    session_t earlier = checked_enter_hosted(true);
    CHECK_REFUSED(oriel_clock_release(job.context, NULL), ORIEL_ERR_NULL);
    CHECK_SAYS("clock is NULL");
    CHECK_REFUSED(oriel_clock_acquire_from(job.world, job.size), ORIEL_ERR_RANK);
    size_t lengths[MAX_RANKS];
    const size_t length = oriel_clock_length(job.context);
    allgather(&length, sizeof(length), lengths);
    CHECK(length > 0 && length == lengths[job.next]);
    unsigned char *exact = blank_buffer((length + 1) * sizeof(uint64_t));
    CHECK_OK(oriel_clock_release(job.context, (void *)exact));
    CHECK_BLANK(exact + length * sizeof(uint64_t), sizeof(uint64_t));
    free(exact);
    CHECK_OK(checked_leave(earlier));
}

const test_case_t host_cases[] = {
    {CASE(a_host_passes_clocks_until_a_call_has_none), .flavors = CREATE, .min_ranks = RANKS},
    {CASE(a_blind_context_reports_only_what_nothing_could_order), .flavors = ALLOCATE,
     .min_ranks = RANKS},
    {CASE(bad_clock_calls_are_refused)},
    {0}};
