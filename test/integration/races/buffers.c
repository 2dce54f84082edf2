/* The origin's buffers before their completion, and data that moves as late as it may. */
#include "cases.h"

#include <sys/mman.h>

#define PATTERN ((int64_t)0xFFFBADBAFFFBADBA)

static int64_t source[4];
static int64_t result[4];

static void a_changed_source(const trial_t *trial)
{
    source[0] = 5;
    open_epoch(trial);
    ON(ORIGIN, ACCESS(trial, trial->form == 0 ? PUT : ADD, source));
    complete_unless_racy(trial, false);
    source[0] = -1;
    epoch_end(trial->window);
    ON(ORIGIN, expect_buffer(source, WORD));
    expect("source");
    CHECK(trial->racy || job.rank != TARGET || own_word(trial->window, SPOT / WORD) == 5);
}

static void a_changed_compare_value(const trial_t *trial)
{
    oriel_window_t *handle = trial->handle;
    int64_t old = 0;
    open_epoch(trial);
    if (job.rank == ORIGIN) {
        ACCUSED(oriel_compare_and_swap(handle, source, &old, result, ORIEL_INT64, AT(trial, 0)));
        expect_buffer(&old, WORD);
    }
    complete_unless_racy(trial, false);
    old = -1;
    epoch_end(trial->window);
    expect("compare value");
}

static void a_written_result(const trial_t *trial)
{
    open_epoch(trial);
    ON(ORIGIN, ACCESS(trial, trial->form == 0 ? GET : FETCH, result));
    complete_unless_racy(trial, false);
    result[0] = 0;
    epoch_end(trial->window);
    ON(ORIGIN, expect_buffer(result, WORD));
    expect("result");
}

/* As free() does with a large block. */
static void an_unmapped_buffer(const trial_t *trial)
{
    int64_t *page = mmap(NULL, WORD, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(page != MAP_FAILED);
    open_epoch(trial);
    ON(ORIGIN, ACCESS(trial, trial->form == 0 ? PUT : GET, page));
    complete_unless_racy(trial, false);
    CHECK_EQ(munmap(page, WORD), 0);
    epoch_end(trial->window);
    expect("@(freed|changed)"); /* another mapping may have taken its place */
}

/* The gaps of a buffer stay the program's. */
static void a_store_between_rows(const trial_t *trial)
{
    oriel_datatype_t *type = NULL;
    CHECK_OK(oriel_datatype_vector(2, 1, (ptrdiff_t)2 * WORD, WORD_TYPE, &type));
    result[1] = 7;
    open_epoch(trial);
    if (job.rank == ORIGIN) {
        ACCUSED(oriel_get_typed(trial->handle, result, 1, type, AT(trial, 0), 2, WORD_TYPE));
        CHECK_EQ(result[1], 7);
        result[trial->racy ? 2 : 1] = 0;
        expect_buffer(&result[2], WORD);
    }
    epoch_end(trial->window);
    CHECK_OK(oriel_datatype_free(type));
}

/* The two calls have different targets. */
static void a_buffer_given_to_another_call(const trial_t *trial)
{
    const ptrdiff_t there = at(trial->window, OTHER, 0);
    open_epoch(trial);
    ON(ORIGIN, ACCESS(trial, trial->form < 2 ? GET : PUT, result));
    complete_unless_racy(trial, false);
    if (trial->form == 0) {
        ON(ORIGIN, ACCUSED(oriel_put(trial->handle, result, WORD, OTHER, there)));
    } else {
        ON(ORIGIN, ACCUSED(oriel_get(trial->handle, result, WORD, OTHER, there)));
    }
    epoch_end(trial->window);
    ON(ORIGIN, expect_buffer(result, WORD));
}

static void a_source_changed_before_its_request(const trial_t *trial)
{
    oriel_window_t *handle = trial->handle;
    oriel_request_t *request = NULL;
    open_epoch(trial);
    if (job.rank == ORIGIN) {
        ACCUSED(oriel_rput(handle, source, 1, WORD_TYPE, AT(trial, 0), 1, WORD_TYPE, &request));
        source[0] += trial->racy;
        CHECK_OK(oriel_request_wait(request));
        source[0]++;
    }
    epoch_end(trial->window);
}

static void a_put_arrives_late(const trial_t *trial)
{
    const int64_t *there = (int64_t *)trial->window->base + SPOT / WORD;
    source[0] = 5;
    open_epoch(trial);
    ON(ORIGIN, ACCESS(trial, trial->form == 0 ? PUT : ADD, source));
    if ((job.sync & PASSIVE_SYNCS) != 0) {
        complete_unless_racy(trial, false);
        source[0] = 6;
    }
    barrier();
    CHECK_EQ(process_snoop(there), 0);
    unseen_barrier();
    order_unless_racy(trial);
    CHECK_OK(oriel_sync(trial->handle));
    CHECK_EQ(*there, job.rank == TARGET ? 5 : 0);
    epoch_end(trial->window);
}

static void a_result_holds_the_pattern(const trial_t *trial)
{
    result[0] = result[1] = 1;
    open_epoch(trial);
    ACCESS(trial, trial->form == 0 ? GET : FETCH, result);
    barrier();
    CHECK_EQ(process_snoop(&result[0]), PATTERN);
    CHECK_EQ(result[1], 1);
    complete_unless_racy(trial, false);
    CHECK_EQ(result[0], 0);
    epoch_end(trial->window);
}

static void a_request_completes_only_its_own_result(const trial_t *trial)
{
    oriel_request_t *requests[2];
    open_epoch(trial);
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        CHECK_OK(oriel_rget(trial->handle, &result[i], 1, WORD_TYPE, AT(trial, 0), 1, WORD_TYPE,
                            &requests[i]));
    }
    for (int done = 0; !done;) {
        CHECK_OK(oriel_request_test(requests[1], &done));
    }
    CHECK_EQ(process_snoop(&result[0]), PATTERN);
    CHECK_EQ(result[1], 0);
    CHECK_OK(oriel_request_wait(requests[0]));
    CHECK_EQ(result[0], 0);
    epoch_end(trial->window);
}

static void run_all(void)
{
    static const scenario_t scenarios[] = {
        {CASE(a_changed_source), .forms = 2},
        {CASE(a_changed_compare_value)},
        {CASE(a_written_result), .forms = 2},
        {CASE(an_unmapped_buffer), .forms = 2},
        {CASE(a_store_between_rows)},
        {CASE(a_buffer_given_to_another_call), .forms = 3},
        {CASE(a_source_changed_before_its_request), .syncs = PASSIVE_SYNCS},
        {CASE(a_put_arrives_late), .forms = 2, .is_legal = true},
        {CASE(a_result_holds_the_pattern), .forms = 2, .is_legal = true},
        {CASE(a_request_completes_only_its_own_result), .syncs = PASSIVE_SYNCS, .is_legal = true},
        {0}};
    run_checked(scenarios);
}

const test_case_t buffer_cases[] = {
    {"buffers_in_each_mode", run_all, .flavors = ALLOCATE, .syncs = ALL_SYNCS, .min_ranks = RANKS},
    {"buffers_in_each_flavor", run_all, .flavors = CREATE | SHARED | DYNAMIC, .syncs = LOCK_ALL,
     .min_ranks = RANKS},
    {0}};
