/* Loads and stores that race with operations. sanitizer.sh compiles it with -fsanitize=thread. */
#include "cases.h"

#include <stdio.h>

static int64_t words[2];
static volatile int64_t sink;

static int64_t *expect_access(int64_t *word, const char *kind, place_t place)
{
    expect("a %s at *([! ])%s:%d?(:+([0-9])) on rank %d ", kind, basename(place.file), place.line,
           job.rank);
    return word;
}

#define LOAD(word) (sink = *expect_access((word), "load", PLACE("")))
#define STORE(word, value) (*expect_access((word), "store", PLACE("")) = (value))

static int64_t *spot_of(const trial_t *trial)
{
    return (int64_t *)trial->window->base + SPOT / WORD;
}

static void a_load_of_a_result(const trial_t *trial)
{
    open_epoch(trial);
    ON(ORIGIN, ACCESS(trial, GET, words));
    complete_unless_racy(trial, false);
    if (job.rank == ORIGIN) {
        LOAD(words);
        expect_buffer(words, WORD);
    }
    epoch_end(trial->window);
}

/* The store changes nothing, so only the sanitizer can see it. A load of a source is legal. */
static void a_store_to_a_source(const trial_t *trial)
{
    words[0] = 5;
    open_epoch(trial);
    ON(ORIGIN, ACCESS(trial, PUT, words));
    sink = words[0];
    complete_unless_racy(trial, false);
    if (job.rank == ORIGIN) {
        STORE(words, 5);
        expect_buffer(words, WORD);
    }
    epoch_end(trial->window);
}

static void a_load_at_the_target(const trial_t *trial)
{
    words[0] = 5;
    open_epoch(trial);
    ON(ORIGIN, ACCESS(trial, trial->form == 0 ? PUT : ADD, words));
    order_unless_racy(trial);
    if (job.rank == TARGET) {
        CHECK(trial->racy || oriel_sync(trial->handle) == ORIEL_OK);
        LOAD(spot_of(trial));
        CHECK(trial->racy || sink == 5);
    }
    epoch_end(trial->window);
    expect_at_target(trial, SPOT, WORD);
}

/* Here the store comes first. In the racy form, nothing but time puts it before the get. */
static void a_store_at_the_target(const trial_t *trial)
{
    open_epoch(trial);
    if (job.rank == TARGET) {
        STORE(spot_of(trial), 6);
    }
    if (trial->racy) {
        unseen_barrier();
    } else {
        order_unless_racy(trial);
    }
    ON(ORIGIN, ACCESS(trial, GET, words));
    epoch_end(trial->window);
    CHECK(trial->racy || job.rank != ORIGIN || words[0] == 6);
    expect_at_target(trial, SPOT, WORD);
}

/* All ranks add to a word and read another, while the target uses the words beside them. */
static void accumulates_and_reads(const trial_t *trial)
{
    int64_t *spot = spot_of(trial);
    words[0] = 1;
    open_epoch(trial);
    ACCESS(trial, ADD, words);
    CHECK_OK(oriel_get(trial->handle, &words[1], WORD, AT(trial, SPOT + WORD)));
    spot[-1] = spot[1] + 1;
    epoch_end(trial->window);
    CHECK(job.rank != TARGET || *spot == job.size);
}

static void a_load_after_a_counter(const trial_t *trial)
{
    open_epoch(trial);
    ON(ORIGIN, ACCUSED(oriel_put_count(trial->handle, words, WORD, AT(trial, SPOT), 0)));
    if (job.rank == TARGET) {
        CHECK(trial->racy || oriel_counter_wait(trial->handle, 0, 1) == ORIEL_OK);
        LOAD(spot_of(trial));
    }
    epoch_end(trial->window);
}

/* The source of a notified put with datatypes is free at once. */
static void a_load_after_a_word(const trial_t *trial)
{
    const int64_t one = 1;
    open_epoch(trial);
    if (job.rank == ORIGIN) {
        ACCUSED(oriel_put_typed_notify(trial->handle, words, 1, WORD_TYPE, AT(trial, SPOT), 1,
                                       WORD_TYPE, ORIEL_BY_COUNTER, 0));
        words[0] = 1;
        CHECK_OK(oriel_put_count(trial->handle, words, WORD, AT(trial, 0), 0));
    } else if (job.rank == TARGET) {
        CHECK(trial->racy ||
              oriel_word_wait(trial->handle, 0, ORIEL_INT64, ORIEL_CMP_EQ, &one, NULL) == ORIEL_OK);
        LOAD(spot_of(trial));
    }
    epoch_end(trial->window);
}

/* It is long enough to be cut up and staged on its way. */
static void a_large_transfer(const trial_t *trial)
{
    (void)trial;
    window_t *window = window_open(300 * KIB);
    check_window_works(window);
    window_close(window);
}

static void loads_and_stores_are_checked(void)
{
    static const scenario_t scenarios[] = {{CASE(a_load_of_a_result)},
                                           {CASE(a_store_to_a_source)},
                                           {CASE(a_load_at_the_target), .forms = 2},
                                           {CASE(a_store_at_the_target)},
                                           {CASE(a_load_after_a_counter), .syncs = LOCK},
                                           {CASE(a_load_after_a_word), .syncs = LOCK},
                                           {CASE(accumulates_and_reads), .is_legal = true},
                                           {CASE(a_large_transfer), .is_legal = true},
                                           {0}};
    if (!THREAD_SANITIZED) {
        skip("it needs -fsanitize=thread");
        return;
    }
    run_checked(scenarios);
    ON(ORIGIN, (void)printf("findings %d so far\n", findings_total()));
}

const test_case_t sanitizer_cases[] = {{CASE(loads_and_stores_are_checked), .flavors = ALLOCATE,
                                        .syncs = FENCE | LOCK, .min_ranks = RANKS},
                                       {CASE(loads_and_stores_are_checked), .flavors = CREATE,
                                        .syncs = POST_START, .min_ranks = RANKS},
                                       {0}};
