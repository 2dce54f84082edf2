/* Long runs, and what is left open or waiting when a context closes. */
#include "cases.h"

static int64_t word;

static void leave_epoch_open(window_t *window)
{
    oriel_window_t *handle = window->handle;
    const int target = TARGET;
    const int origin = ORIGIN;
    if (job.sync == FENCE) {
        CHECK_OK(oriel_fence(handle, 0));
        ON(ORIGIN, ACCUSED(oriel_put(handle, &word, WORD, TARGET, 0)));
        expect("Call oriel_fence.");
    } else if (job.sync == POST_START) {
        ON(TARGET, ACCUSED(oriel_post(handle, &origin, 1, 0)));
        ON(ORIGIN, CHECK_OK(oriel_start(handle, &target, 1, 0)));
        ON(ORIGIN, CHECK_OK(oriel_complete(handle)));
        expect("Call oriel_wait.");
    } else if (job.sync == LOCK) {
        ON(OTHER, ACCUSED(oriel_lock(handle, ORIEL_LOCK_SHARED, TARGET, 0)));
        expect("Call oriel_unlock.");
    } else {
        CHECK_OK(oriel_lock_all(handle, 0)); /* on all ranks, and still one finding */
        expect("oriel_lock_all at *lifetime.c:*Call oriel_unlock_all.");
    }
}

static void an_epoch_left_open_is_found(void)
{
    session_t earlier = checked_enter((oriel_context_params_t){0});
    window_t *window = window_open(WORD);
    leave_epoch_open(window);
    expect("window '" WINDOW_NAME "'");
    CHECK_EQ(checked_leave(earlier), ORIEL_ERR_LEFT_OPEN);
    window_forget(window);
    check_findings(RACE);
}

/* All ranks leave one open at the same call site. */
static void a_request_left_open_is_found(void)
{
    session_t earlier = checked_enter((oriel_context_params_t){0});
    window_t *window = window_open(WORD);
    oriel_request_t *request = NULL;
    epoch_begin(window, TARGET);
    CHECK_OK(oriel_rget(window->handle, &word, 1, WORD_TYPE, TARGET, 0, 1, WORD_TYPE, &request));
    epoch_end(window);
    window_close(window);
    CHECK_OK(checked_leave(earlier));
    expect("oriel_rget at *lifetime.c:*Call oriel_request_wait.");
    check_findings(RACE);
}

static void nobody_waits_for_a_checked_rank_that_has_closed(void)
{
    session_t earlier = checked_enter((oriel_context_params_t){0});
    window_t *fenced = window_open(WINDOW_SIZE);
    window_t *locked = window_open(WINDOW_SIZE);
    if (job.rank != ORIGIN) {
        CHECK_EQ(oriel_fence(fenced->handle, 0), ORIEL_ERR_PEER_FAILED);
        CHECK_SAYS("closed its context");
        CHECK_OK(oriel_lock(locked->handle, ORIEL_LOCK_EXCLUSIVE, ORIGIN, 0));
        put_word(locked, &word, ORIGIN, 0);
        CHECK_OK(oriel_unlock(locked->handle, ORIGIN));
        CHECK_OK(oriel_window_free(locked->handle));
    }
    CHECK_EQ(checked_leave(earlier), ORIEL_ERR_LEFT_OPEN);
    window_forget(fenced);
    window_forget(locked);
    check_findings(NULL);
}

/* Each word has a single writer in a round, and another in the next. */
static void run_rounds(const trial_t *trial, int count)
{
    enum { WORDS = WINDOW_SIZE / WORD };
    static int64_t results[WORDS];
    for (int round = 0; round < count; round++) {
        for (size_t i = (size_t)(round + job.rank) % RANKS; i < WORDS; i += RANKS) {
            if (round % 2 == 0) {
                put_word(trial->window, &word, TARGET, i);
            } else {
                CHECK_OK(oriel_get(trial->handle, &results[i], WORD, AT(trial, i * WORD)));
            }
        }
        order_unless_racy(trial);
    }
}

/* Anything that was kept for each operation would take more than the limit. */
static void a_long_run(const trial_t *trial)
{
    open_epoch(trial);
    run_rounds(trial, 30);
    const size_t before = process_usage().heap;
    run_rounds(trial, 150);
    CHECK_AT_MOST(process_usage().heap, before + 64 * KIB);
    epoch_end(trial->window);
}

static void memory_does_not_grow(void)
{
    run_checked((scenario_t[]){{CASE(a_long_run), .is_legal = true}, {0}});
}

const test_case_t lifetime_cases[] = {
    {CASE(an_epoch_left_open_is_found), .flavors = CREATE, .syncs = ALL_SYNCS, .min_ranks = RANKS},
    {CASE(a_request_left_open_is_found), .flavors = ALLOCATE, .min_ranks = RANKS},
    {CASE(nobody_waits_for_a_checked_rank_that_has_closed), .flavors = ALLOCATE,
     .min_ranks = RANKS},
    {CASE(memory_does_not_grow), .flavors = CREATE, .syncs = FENCE | POST_START | LOCK_ALL,
     .min_ranks = RANKS},
    {0}};
