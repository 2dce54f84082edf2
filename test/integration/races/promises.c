/* Asserts that are false. */
#include "cases.h"

static const int origin = ORIGIN;
static const int target = TARGET;
static int64_t word;

static void meet(const trial_t *trial)
{
    (trial->racy ? unseen_barrier : barrier)();
}

/* The two locks do not overlap this time, but nothing that the program does keeps them apart. */
static void no_check_on_a_lock(const trial_t *trial)
{
    oriel_window_t *handle = trial->handle;
    if (job.rank == ORIGIN) {
        ACCUSED(oriel_lock(handle, ORIEL_LOCK_EXCLUSIVE, TARGET, 0));
        CHECK_OK(oriel_unlock(handle, TARGET));
    }
    meet(trial);
    if (job.rank == OTHER && trial->form == 0) {
        ACCUSED(oriel_lock(handle, ORIEL_LOCK_SHARED, TARGET, ORIEL_MODE_NOCHECK));
        CHECK_OK(oriel_unlock(handle, TARGET));
    } else if (job.rank == OTHER) {
        ACCUSED(oriel_lock_all(handle, ORIEL_MODE_NOCHECK));
        get_word(trial->window, TARGET, 0);
        CHECK_OK(oriel_unlock_all(handle));
    }
    expect("on rank %d asserts ORIEL_MODE_NOCHECK*'" WINDOW_NAME "' at rank %d", OTHER, TARGET);
}

static void no_check_on_shared_locks(const trial_t *trial)
{
    CHECK_OK(oriel_lock(trial->handle, ORIEL_LOCK_SHARED, TARGET, ORIEL_MODE_NOCHECK));
    get_word(trial->window, TARGET, 0);
    CHECK_OK(oriel_unlock(trial->handle, TARGET));
}

static void no_check_on_a_start(const trial_t *trial)
{
    ON(TARGET, CHECK_OK(oriel_post(trial->handle, &origin, 1, ORIEL_MODE_NOCHECK)));
    meet(trial);
    ON(ORIGIN, ACCUSED(oriel_start(trial->handle, &target, 1, ORIEL_MODE_NOCHECK)));
    ON(ORIGIN, CHECK_OK(oriel_complete(trial->handle)));
    ON(TARGET, CHECK_OK(oriel_wait(trial->handle)));
    expect("ORIEL_MODE_NOCHECK*'" WINDOW_NAME "'*oriel_post*at rank %d", TARGET);
}

/* Opens an epoch by a fence in form 0, and by a post in form 1. Only the target asserts. */
static void open_asserting(const trial_t *trial, unsigned asserts)
{
    if (job.rank == TARGET && trial->form == 0) {
        ACCUSED(oriel_fence(trial->handle, asserts));
    } else if (job.rank == TARGET) {
        ACCUSED(oriel_post(trial->handle, &origin, 1, asserts));
    } else if (trial->form == 0) {
        CHECK_OK(oriel_fence(trial->handle, 0));
    } else {
        ON(ORIGIN, CHECK_OK(oriel_start(trial->handle, &target, 1, 0)));
    }
}

static void close_epoch(const trial_t *trial)
{
    if (trial->form == 0) {
        CHECK_OK(oriel_fence(trial->handle, 0));
    } else {
        ON(ORIGIN, CHECK_OK(oriel_complete(trial->handle)));
        ON(TARGET, CHECK_OK(oriel_wait(trial->handle)));
    }
}

/* The promise allows gets, and ends with its epoch. */
static void no_put(const trial_t *trial)
{
    open_asserting(trial, ORIEL_MODE_NOPUT);
    ON(ORIGIN, ACCESS(trial, trial->racy ? PUT : GET, &word));
    close_epoch(trial);
    open_asserting(trial, 0);
    ON(ORIGIN, put_word(trial->window, &word, TARGET, 0));
    close_epoch(trial);
    expect_at_target(trial, SPOT, WORD);
    expect("asserts ORIEL_MODE_NOPUT");
}

/* What other ranks have put is no store. */
static void no_store(const trial_t *trial)
{
    const int64_t one = 1;
    open_asserting(trial, 0);
    ON(ORIGIN, put_word(trial->window, &one, TARGET, 0));
    if (trial->form == 1) {
        close_epoch(trial);
    }
    if (job.rank == TARGET && trial->racy) {
        memset(bytes_of(trial->window) + SPOT, 1, WORD);
    }
    open_asserting(trial, ORIEL_MODE_NOSTORE);
    close_epoch(trial);
    expect_at_target(trial, SPOT, WORD);
    expect("asserts ORIEL_MODE_NOSTORE");
}

static void false_asserts_are_found(void)
{
    static const scenario_t scenarios[] = {
        {CASE(no_check_on_a_lock), .forms = 2},
        {CASE(no_check_on_shared_locks), .is_legal = true},
        {CASE(no_check_on_a_start)},
        {CASE(no_put), .forms = 2},
        {CASE(no_store), .forms = 2, .flavors = ALLOCATE | CREATE},
        {0}};
    run_checked(scenarios);
}

const test_case_t promise_cases[] = {
    {CASE(false_asserts_are_found), .flavors = ALL_FLAVORS, .min_ranks = RANKS}, {0}};
