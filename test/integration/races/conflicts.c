/* Two operations on the same bytes of a target, under each kind of epoch. */
#include "cases.h"

static const access_t pairs[][2] = {{PUT, PUT}, {PUT, GET}, {GET, PUT},  {PUT, ADD},
                                    {ADD, PUT}, {GET, ADD}, {FETCH, PUT}};

static int64_t words[2];
static int64_t row[WINDOW_SIZE / WORD];

static void one_origin(const trial_t *trial)
{
    const access_t *pair = pairs[trial->form];
    open_epoch(trial);
    if (job.rank == ORIGIN) {
        ACCESS(trial, pair[0], &words[0]);
    }
    complete_unless_racy(trial, pair[0] != GET);
    if (job.rank == ORIGIN) {
        ACCESS(trial, pair[1], &words[1]);
    }
    epoch_end(trial->window);
    expect_at_target(trial, SPOT, WORD);
}

/* In every other form, the second origin is the target itself. */
static void two_origins(const trial_t *trial)
{
    const access_t *pair = pairs[trial->form];
    open_epoch(trial);
    if (job.rank == ORIGIN) {
        ACCESS(trial, pair[0], &words[0]);
    }
    order_unless_racy(trial);
    if (job.rank == (trial->form % 2 == 0 ? OTHER : TARGET)) {
        ACCESS(trial, pair[1], &words[1]);
    }
    epoch_end(trial->window);
    expect_at_target(trial, SPOT, WORD);
}

static void neighbours_that_share_one_byte(const trial_t *trial)
{
    open_epoch(trial);
    if (job.rank == ORIGIN) {
        ACCUSED(oriel_put(trial->handle, row, trial->racy ? 101 : 100, AT(trial, 3)));
    } else if (job.rank == OTHER) {
        ACCUSED(oriel_get(trial->handle, row, 50, AT(trial, 103)));
    }
    epoch_end(trial->window);
    expect_at_target(trial, 103, 1);
}

/* Each origin has a column of a matrix. In the racy form, their strides differ and two rows meet.
 */
static void columns(const trial_t *trial)
{
    const oriel_datatype_t *word = oriel_datatype_of(ORIEL_INT64);
    oriel_window_t *handle = trial->handle;
    oriel_datatype_t *column = NULL;
    const ptrdiff_t stride = job.rank == OTHER && trial->racy ? 3 : 4;
    CHECK_OK(oriel_datatype_vector(5, 1, stride * WORD, word, &column));
    open_epoch(trial);
    if (job.rank == ORIGIN) {
        ACCUSED(oriel_put_typed(handle, row, 5, word, AT(trial, 0), 1, column));
    } else if (job.rank == OTHER) {
        ACCUSED(oriel_put_typed(handle, row, 5, word, AT(trial, SPOT), 1, column));
    }
    CHECK_OK(oriel_datatype_free(column));
    epoch_end(trial->window);
    expect_at_target(trial, (size_t)8 * WORD, WORD);
}

static void element_types(const trial_t *trial)
{
    const oriel_element_t other = trial->racy ? ORIEL_DOUBLE : ORIEL_INT64;
    open_epoch(trial);
    if (job.rank == ORIGIN) {
        ACCESS(trial, ADD, &words[0]);
    } else if (job.rank == OTHER) {
        ACCUSED(oriel_accumulate(trial->handle, row, 1, other, ORIEL_OP_SUM, AT(trial, SPOT)));
    }
    epoch_end(trial->window);
    expect_at_target(trial, SPOT, WORD);
    expect("@(INT64 and DOUBLE|DOUBLE and INT64)");
}

static void misaligned_elements(const trial_t *trial)
{
    const size_t start = trial->racy ? WORD / 2 : WORD;
    oriel_window_t *handle = trial->handle;
    open_epoch(trial);
    if (job.rank == ORIGIN) {
        ACCESS(trial, ADD, &words[0]);
    } else if (job.rank == OTHER) {
        ACCUSED(oriel_accumulate(handle, row, 4, ORIEL_INT64, ORIEL_OP_SUM, AT(trial, start)));
    }
    epoch_end(trial->window);
    expect_at_target(trial, SPOT, WORD);
    expect("overlap only in part");
}

/* The default allows an atomic read beside a sum, but no other operation. */
static void different_operations(const trial_t *trial)
{
    const oriel_op_t op = trial->racy ? ORIEL_OP_MAX : ORIEL_OP_NO_OP;
    open_epoch(trial);
    if (job.rank == ORIGIN) {
        ACCESS(trial, ADD, &words[0]);
    } else if (job.rank == OTHER) {
        ACCUSED(oriel_fetch_and_op(trial->handle, row, words, ORIEL_INT64, op, AT(trial, SPOT)));
    }
    epoch_end(trial->window);
    expect_at_target(trial, SPOT, WORD);
    expect("accumulate_ops=same_op_no_op *@(SUM*MAX|MAX*SUM)");
}

static void a_read_beside_same_op(const trial_t *trial)
{
    open_epoch(trial);
    if (job.rank == ORIGIN) {
        ACCESS(trial, ADD, &words[0]);
    } else if (job.rank == OTHER) {
        ACCESS(trial, trial->racy ? FETCH : ADD, &words[1]);
    }
    epoch_end(trial->window);
    expect("accumulate_ops=same_op *NO_OP");
}

static void operations_without_order(const trial_t *trial)
{
    oriel_window_t *handle = trial->handle;
    const oriel_op_t op = trial->racy ? ORIEL_OP_MAX : ORIEL_OP_SUM;
    open_epoch(trial);
    ON(ORIGIN, ACCESS(trial, ADD, &words[0]));
    ON(ORIGIN, ACCUSED(oriel_accumulate(handle, row, 1, ORIEL_INT64, op, AT(trial, SPOT))));
    epoch_end(trial->window);
    expect("accumulate_ops");
}

/* Reads of any kind go together, and so do one origin's accumulates, which are ordered. */
static void what_does_not_conflict(const trial_t *trial)
{
    oriel_window_t *handle = trial->handle;
    open_epoch(trial);
    ACCESS(trial, GET, &words[0]);
    ACCESS(trial, FETCH, &words[1]);
    CHECK_OK(oriel_put(handle, row, 0, AT(trial, SPOT)));
    CHECK_OK(oriel_put(handle, row, WORD, job.next, at(trial->window, job.next, WORD)));
    if (job.rank == ORIGIN) {
        CHECK_OK(oriel_accumulate(handle, row, 1, ORIEL_INT64, ORIEL_OP_REPLACE, AT(trial, 0)));
        CHECK_OK(oriel_accumulate(handle, row, 1, ORIEL_INT64, ORIEL_OP_SUM, AT(trial, 0)));
    }
    epoch_end(trial->window);
}

/* Every rank runs into it at every target, again and again. */
static void one_pair_of_sites(const trial_t *trial)
{
    open_epoch(trial);
    for (int i = 0; i < 20 * RANKS; i++) {
        const int target = i % RANKS;
        const int index = i - target + (trial->racy ? 0 : job.rank);
        put_word(trial->window, row, target, (size_t)index);
    }
    epoch_end(trial->window);
    expect("oriel_put at *window.c:*oriel_put at *window.c:");
}

static void two_windows_over_one_memory(const trial_t *trial)
{
    const oriel_window_params_t params = {.field_mask = ORIEL_WINDOW_FIELD_NAME,
                                          .name = WINDOW_NAME};
    window_t twin = {.group = job.world};
    CHECK_OK(
        oriel_window_create(job.world, trial->window->base, WINDOW_SIZE, &params, &twin.handle));
    const trial_t second = {&twin, twin.handle, trial->racy, 0};
    open_epoch(trial);
    open_epoch(&second);
    if (job.rank == ORIGIN) {
        ACCESS(trial, PUT, &words[0]);
    }
    order_unless_racy(trial);
    if (job.sync == POST_START) {
        epoch_end(&twin);
        open_epoch(&second);
    }
    if (job.rank == OTHER) {
        ACCESS(&second, PUT, &words[1]);
    }
    epoch_end(&twin);
    epoch_end(trial->window);
    CHECK_OK(oriel_window_free(twin.handle));
    expect_at_target(trial, SPOT, WORD);
}

/* The target uses its own window as the result of a get, or as the source of a put. */
static void a_buffer_in_window_memory(const trial_t *trial)
{
    void *own = bytes_of(trial->window) + SPOT;
    const ptrdiff_t there = at(trial->window, OTHER, 0);
    open_epoch(trial);
    if (job.rank == ORIGIN) {
        ACCESS(trial, PUT, &words[0]);
    }
    order_unless_racy(trial);
    if (job.rank == TARGET && trial->form == 0) {
        ACCUSED(oriel_get(trial->handle, own, WORD, OTHER, there));
    } else if (job.rank == TARGET) {
        ACCUSED(oriel_put(trial->handle, own, WORD, OTHER, there));
    }
    epoch_end(trial->window);
    if (job.flavor != DYNAMIC) {
        expect_at_target(trial, SPOT, WORD);
    }
}

static void run_all(void)
{
    static const scenario_t scenarios[] = {
        {CASE(one_origin), .forms = COUNT_OF(pairs)},
        {CASE(two_origins), .forms = COUNT_OF(pairs)},
        {CASE(neighbours_that_share_one_byte)},
        {CASE(columns)},
        {CASE(element_types)},
        {CASE(misaligned_elements)},
        {CASE(different_operations)},
        {CASE(a_read_beside_same_op), .hint = {"accumulate_ops", "same_op"}},
        {CASE(operations_without_order), .hint = {"accumulate_ordering", "none"}},
        {CASE(what_does_not_conflict), .is_legal = true},
        {CASE(one_pair_of_sites)},
        {CASE(two_windows_over_one_memory), .flavors = STATIC_FLAVORS},
        {CASE(a_buffer_in_window_memory), .forms = 2},
        {0}};
    run_checked(scenarios);
}

/* In the window, the job's ranks 2 and 1 are 0 and 1. */
static void findings_give_ranks_in_the_job(void)
{
    if (THREAD_SANITIZED) {
        skip("the sanitizer reports this race too");
        return;
    }
    const int members[] = {OTHER, TARGET};
    session_t earlier = checked_enter((oriel_context_params_t){0});
    if (job.rank == OTHER || job.rank == TARGET) {
        oriel_group_t *group = NULL;
        CHECK_OK(oriel_group_create_subset(job.world, members, COUNT_OF(members), 0, &group));
        window_t *window = window_open_with((window_options_t){.size = WORD, .group = group});
        epoch_begin(window, 0);
        ACCUSED(oriel_put(window->handle, words, WORD, 0, 0));
        epoch_end(window);
        if (job.rank == OTHER) {
            expect_bytes(window, 0, WORD);
        }
        window_close(window);
    }
    check_findings(RACE);
    CHECK_OK(checked_leave(earlier));
}

const test_case_t conflict_cases[] = {
    {"conflicts_in_each_mode", run_all, .flavors = CREATE, .syncs = ALL_SYNCS, .min_ranks = RANKS},
    {"conflicts_in_allocated_memory", run_all, .flavors = ALLOCATE | SHARED, .syncs = FENCE,
     .min_ranks = RANKS},
    {"conflicts_in_attached_memory", run_all, .flavors = DYNAMIC, .syncs = LOCK_ALL,
     .min_ranks = RANKS},
    {CASE(findings_give_ranks_in_the_job), .flavors = ALLOCATE, .syncs = FENCE, .min_ranks = RANKS},
    {0}};
