/* Waiting and testing for any of several counters, and for a word. */
#include "suite.h"

#include <pthread.h>

enum { ROUNDS = 10, THREADS = 3 };

static void raise_counter(window_t *window, int target, unsigned counter)
{
    CHECK_OK(oriel_put_count(window->handle, NULL, 0, target, 0, counter));
}

static size_t wait_any(window_t *window, const unsigned *counters, const uint64_t *values,
                       size_t count)
{
    size_t index = SIZE_MAX;
    CHECK_OK(oriel_counter_wait_any(window->handle, counters, values, count, &index));
    return index;
}

/* Returns SIZE_MAX if there is none. */
static size_t test_any(window_t *window, const unsigned *counters, const uint64_t *values,
                       size_t count)
{
    size_t index = SIZE_MAX;
    int found = -1;
    CHECK_OK(oriel_counter_test_any(window->handle, counters, values, count, &index, &found));
    CHECK_EQ(found, index != SIZE_MAX);
    return index;
}

static void the_index_is_that_of_a_counter_at_its_value(void)
{
    const unsigned counters[] = {31, 0, 7, 7};
    uint64_t values[] = {1, 1, 2, 1};
    const size_t order[] = {3, 0, 2, 1};
    window_t *window = window_open(8);
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        CHECK_EQ(test_any(window, counters, values, COUNT_OF(counters)), SIZE_MAX);
        epoch_begin(window, job.next);
        raise_counter(window, job.next, counters[order[i]]);
        CHECK_EQ(wait_any(window, counters, values, COUNT_OF(counters)), order[i]);
        CHECK_EQ(test_any(window, counters, values, COUNT_OF(counters)), order[i]);
        values[order[i]] = UINT64_MAX;
        epoch_end(window);
    }
    window_close(window);
}

/* A start that moved on with every call would always find the same entry of each list. */
static void no_counter_is_starved(void)
{
    const unsigned lists[2][2] = {{1, 2}, {3, 4}};
    const uint64_t reached[] = {0, 0};
    size_t picks[2][2] = {{0}};
    window_t *window = window_open(8);
    for (int round = 0; round < ROUNDS; round++) {
        picks[0][wait_any(window, lists[0], reached, 2)]++;
        picks[1][test_any(window, lists[1], reached, 2)]++;
    }
    CHECK_EQ(picks[0][0], ROUNDS / 2);
    CHECK_EQ(picks[1][0], ROUNDS / 2);

    /* A message gets through, although no call ever has to wait. */
    epoch_begin(window, job.next);
    raise_counter(window, job.next, 2);
    while (wait_any(window, lists[0], (uint64_t[]){0, 1}, 2) != 1) {
    }
    epoch_end(window);
    window_close(window);
}

/* Each value is greater than the one before it, and their low halves alone would not be. */
static void check_comparisons(window_t *window, oriel_element_t element, const void *values,
                              size_t size)
{
    const ptrdiff_t disp = at(window, job.rank, size);
    for (int i = 0; i < 9; i++) {
        const int own = i / 3;
        const int other = i % 3;
        const bool wanted[] = {[ORIEL_CMP_EQ] = own == other, [ORIEL_CMP_NE] = own != other,
                               [ORIEL_CMP_GT] = own > other,  [ORIEL_CMP_GE] = own >= other,
                               [ORIEL_CMP_LT] = other > own,  [ORIEL_CMP_LE] = own <= other};
        const char *word =
            memcpy(bytes_of(window) + size, (const char *)values + (size_t)own * size, size);
        for (oriel_comparison_t comparison = 0; comparison < COUNT_OF(wanted); comparison++) {
            check_note("element %d, values %d and %d, comparison %d", element, own, other,
                       comparison);
            char result[2 * sizeof(int64_t)];
            int found = -1;
            memset(result, BLANK, sizeof(result));
            CHECK_OK(oriel_word_test(window->handle, disp, element, comparison,
                                     (const char *)values + (size_t)other * size, result, &found));
            CHECK_EQ(found, wanted[comparison]);
            size_t written = found ? size : 0;
            CHECK_BYTES(result, word, written);
            CHECK_BLANK(result + written, sizeof(result) - written);
        }
    }
}

static void words_compare_as_their_type_does(void)
{
    window_t *window = window_open(16);
    check_comparisons(window, ORIEL_INT32, (int32_t[]){INT32_MIN, -1, 1}, 4);
    check_comparisons(window, ORIEL_UINT32, (uint32_t[]){0, INT32_MAX, UINT32_MAX}, 4);
    check_comparisons(window, ORIEL_INT64, (int64_t[]){-1, 0, INT64_C(1) << 32}, 8);
    check_comparisons(window, ORIEL_UINT64, (uint64_t[]){1, UINT64_C(1) << 32, UINT64_MAX}, 8);
    window_close(window);
}

static int64_t await_word(window_t *window, size_t index, int64_t least)
{
    int64_t seen = -1;
    CHECK_OK(oriel_word_wait(window->handle, at(window, job.rank, 8 * index), ORIEL_INT64,
                             ORIEL_CMP_GE, &least, &seen));
    return seen;
}

/* A token goes round the ring behind its data, by a put and by an accumulate in turn. */
static void a_word_shows_what_was_flushed_before_it(void)
{
    const int64_t one = 1;
    window_t *window = window_open_zeroed(16);
    epoch_begin(window, job.next);
    for (int64_t round = 1; round <= ROUNDS; round++) {
        const int64_t data = -round;
        CHECK(job.rank == 0 ||
              (await_word(window, 1, round) == round && own_word(window, 0) == data));
        put_word(window, &data, job.next, 0);
        CHECK_OK(oriel_flush(window->handle, job.next));
        if (round % 2 == 0) {
            put_word(window, &round, job.next, 1);
        } else {
            CHECK_OK(oriel_accumulate(window->handle, &one, 1, ORIEL_INT64, ORIEL_OP_SUM, job.next,
                                      at(window, job.next, 8)));
        }
        CHECK_OK(oriel_flush(window->handle, job.next));
        CHECK(job.rank != 0 ||
              (await_word(window, 1, round) == round && own_word(window, 0) == data));
    }
    epoch_end(window);
    window_close(window);
}

/* Nothing but the store happens, so no message can end the wait. */
static void a_plain_store_ends_a_wait(void)
{
    const int64_t zero = 0;
    int64_t seen = 0;
    window_t *window = window_open_with((window_options_t){.size = 16, .disp_unit = 8});
    int64_t *words = memset(window->base, 0, 16);
    window_settle(window);
    if (job.rank == 1) {
        dawdle();
        __atomic_store_n(&words[-1], -5, __ATOMIC_RELEASE);
    } else if (job.rank == 0) {
        CHECK_OK(oriel_word_wait(window->handle, 1, ORIEL_INT64, ORIEL_CMP_LT, &zero, &seen));
        CHECK_EQ(seen, -5);
    }
    board_barrier(NULL);
    window_close(window);
}

typedef struct waiter {
    pthread_t thread;
    window_t *window;
    unsigned number;
} waiter_t;

/* Each thread has a word and two counters, and keeps step with its like on both neighbours. */
static void *wait_beside_others(void *argument)
{
    const waiter_t *waiter = argument;
    window_t *window = waiter->window;
    const unsigned counters[] = {2 * waiter->number, 2 * waiter->number + 1};
    const oriel_datatype_t *word = oriel_datatype_of(ORIEL_INT64);
    const int64_t one = 1;
    for (uint64_t round = 1; round <= ROUNDS; round++) {
        CHECK_OK(oriel_accumulate_typed_notify(window->handle, &one, 1, word, job.next,
                                               at(window, job.next, 8 * (size_t)waiter->number), 1,
                                               word, ORIEL_OP_SUM, ORIEL_BY_COUNTER, counters[0]));
        raise_counter(window, job.previous, counters[1]);
        CHECK_AT_MOST(await_word(window, waiter->number, (int64_t)round) - (int64_t)round, 1);
        uint64_t values[] = {round, round};
        size_t first = wait_any(window, counters, values, 2);
        values[first] = UINT64_MAX;
        CHECK_EQ(wait_any(window, counters, values, 2), 1 - first);
    }
    return NULL;
}

static void threads_wait_for_their_own_conditions(void)
{
    waiter_t waiters[THREADS];
    window_t *window = window_open_zeroed(sizeof(int64_t) * THREADS);
    epoch_begin(window, EVERY_RANK);
    for (unsigned i = 0; i < THREADS; i++) {
        waiters[i] = (waiter_t){.window = window, .number = i};
        CHECK_EQ(pthread_create(&waiters[i].thread, NULL, wait_beside_others, &waiters[i]), 0);
    }
    for (unsigned i = 0; i < THREADS; i++) {
        CHECK_EQ(pthread_join(waiters[i].thread, NULL), 0);
        CHECK_EQ(await_word(window, i, 0), ROUNDS);
    }
    epoch_end(window);
    window_close(window);
}

static void bad_lists_of_counters_are_refused(void)
{
    const unsigned counters[] = {0, ORIEL_COUNTER_COUNT};
    const uint64_t values[] = {0, 0};
    size_t index = 77;
    int found = 77;
    window_t *window = window_open(8);
    oriel_window_t *handle = window->handle;
    CHECK_REFUSED(oriel_counter_wait_any(handle, counters, values, 0, &index), ORIEL_ERR_ARGUMENT);
    CHECK_REFUSED(oriel_counter_wait_any(handle, counters, values, 2, &index), ORIEL_ERR_ARGUMENT);
    CHECK_SAYS_NUMBER(ORIEL_COUNTER_COUNT);
    CHECK_REFUSED(oriel_counter_wait_any(handle, counters, &(uint64_t){UINT64_MAX}, 1, &index),
                  ORIEL_ERR_ARGUMENT);
    CHECK_SAYS("UINT64_MAX");
    CHECK_EQ(test_any(window, counters, &(uint64_t){UINT64_MAX}, 1), SIZE_MAX);
    CHECK_REFUSED(oriel_counter_wait_any(NULL, counters, values, 1, &index), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_counter_wait_any(handle, NULL, values, 1, &index), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_counter_wait_any(handle, counters, NULL, 1, &index), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_counter_wait_any(handle, counters, values, 1, NULL), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_counter_test_any(handle, counters, values, 2, &index, &found),
                  ORIEL_ERR_ARGUMENT);
    CHECK_REFUSED(oriel_counter_test_any(handle, counters, values, 1, &index, NULL),
                  ORIEL_ERR_NULL);
    CHECK(index == 77 && found == 77);
    window_close(window);
}

static void check_word_refused(oriel_window_t *handle, ptrdiff_t disp, oriel_element_t element,
                               oriel_comparison_t comparison, oriel_status_t status)
{
    const int64_t value = 0;
    int64_t result = 77;
    int found = 77;
    check_note("displacement %td, element %d, comparison %d", disp, element, comparison);
    CHECK_REFUSED(oriel_word_wait(handle, disp, element, comparison, &value, &result), status);
    CHECK_REFUSED(oriel_word_test(handle, disp, element, comparison, &value, &result, &found),
                  status);
    CHECK(result == 77 && found == 77);
}

static void bad_words_are_refused(void)
{
    window_t *window = window_open(16);
    oriel_window_t *handle = window->handle;
    const ptrdiff_t start = at(window, job.rank, 0);
    check_word_refused(NULL, start, ORIEL_INT64, ORIEL_CMP_NE, ORIEL_ERR_NULL);
    check_word_refused(handle, start + 16, ORIEL_INT32, ORIEL_CMP_NE, ORIEL_ERR_RANGE);
    check_word_refused(handle, start - 8, ORIEL_INT64, ORIEL_CMP_NE, ORIEL_ERR_RANGE);
    check_word_refused(handle, PTRDIFF_MAX - 7, ORIEL_INT64, ORIEL_CMP_NE, ORIEL_ERR_RANGE);
    check_word_refused(handle, start + 4, ORIEL_INT64, ORIEL_CMP_NE, ORIEL_ERR_ARGUMENT);
    CHECK_SAYS("not aligned");
    check_word_refused(handle, start + 2, ORIEL_UINT32, ORIEL_CMP_NE, ORIEL_ERR_ARGUMENT);
    check_word_refused(handle, start, ORIEL_DOUBLE, ORIEL_CMP_NE, ORIEL_ERR_TYPE);
    check_word_refused(handle, start, ORIEL_UINT16, ORIEL_CMP_NE, ORIEL_ERR_TYPE);
    check_word_refused(handle, start, (oriel_element_t)77, ORIEL_CMP_NE, ORIEL_ERR_TYPE);
    check_word_refused(handle, start, ORIEL_INT64, ORIEL_CMP_LE + 1, ORIEL_ERR_ARGUMENT);
    CHECK_REFUSED(oriel_word_wait(handle, start, ORIEL_INT64, ORIEL_CMP_NE, NULL, NULL),
                  ORIEL_ERR_NULL);
    CHECK_REFUSED(
        oriel_word_test(handle, start, ORIEL_INT64, ORIEL_CMP_NE, window->base, NULL, NULL),
        ORIEL_ERR_NULL);
    window_close(window);
}

const test_case_t condition_cases[] = {
    {CASE(the_index_is_that_of_a_counter_at_its_value), .flavors = ALL_FLAVORS},
    {CASE(no_counter_is_starved), .flavors = ALLOCATE},
    {CASE(words_compare_as_their_type_does), .flavors = ALLOCATE | DYNAMIC},
    {CASE(a_word_shows_what_was_flushed_before_it), .flavors = ALL_FLAVORS},
    {CASE(a_plain_store_ends_a_wait), .flavors = SHARED, .min_ranks = 2},
    {CASE(threads_wait_for_their_own_conditions), .flavors = ALLOCATE | DYNAMIC},
    {CASE(bad_lists_of_counters_are_refused), .flavors = ALLOCATE},
    {CASE(bad_words_are_refused), .flavors = ALL_FLAVORS},
    {0},
};
