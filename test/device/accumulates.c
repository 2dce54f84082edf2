/* Every form of accumulate, with device memory at either end. */
#include "fixture.h"

#define WORD sizeof(int64_t)

enum { ROUNDS = 20, SPAN = 600 };

static buffer_t counting(home_t home, size_t count, int64_t first)
{
    int64_t *words = blank_buffer(count * WORD);
    for (size_t i = 0; i < count; i++) {
        words[i] = first + (int64_t)i;
    }
    buffer_t buffer = buffer_new(home, words, count * WORD);
    free(words);
    return buffer;
}

static void check_series(const void *address, size_t count, int64_t first, int64_t step)
{
    const int64_t *words = seen(address, count * WORD);
    for (size_t i = 0; i < count; i++) {
        CHECK_EQ(words[i], first + step * (int64_t)i);
    }
}

/* The last access has a source for only its first word, and just reads the others. */
static void add_arrays(const trial_t *trial)
{
    oriel_window_t *handle = trial->window->handle;
    const oriel_datatype_t *word = oriel_datatype_of(ORIEL_INT64);
    size_t count = trial->window->size / WORD;
    int target = trial->target;
    ptrdiff_t disp = at(trial->window, target, 0);
    buffer_t source = counting(trial->home, count, 1);
    buffer_t first = buffer_new(trial->home, NULL, count * WORD);
    buffer_t second = buffer_new(trial->home, NULL, count * WORD);

    epoch_begin(trial->window, target);
    CHECK_OK(oriel_accumulate(handle, source.address, count, ORIEL_INT64, ORIEL_OP_REPLACE, target,
                              disp));
    CHECK_OK(oriel_get_accumulate(handle, source.address, first.address, count, ORIEL_INT64,
                                  ORIEL_OP_SUM, target, disp));
    CHECK_OK(oriel_get_accumulate_typed(handle, source.address, 1, word, second.address, count,
                                        word, target, disp, count, word, ORIEL_OP_SUM));
    epoch_end(trial->window);
    check_series(first.address, count, 1, 1);
    check_series(second.address, count, 2, 2);
    check_series(trial->window->base, 1, 3, 0);
    check_series(bytes_of(trial->window) + WORD, count - 1, 4, 2);
    buffer_free(second);
    buffer_free(first);
    buffer_free(source);
}

static void small_arrays(void)
{
    try_everywhere(3 * WORD, add_arrays);
}

static void large_arrays(void)
{
    try_everywhere(260 * KIB, add_arrays);
}

/* The operands hold 10, 11, 12; the comparand is in another home than the rest. */
static void update_words(const trial_t *trial)
{
    oriel_window_t *handle = trial->window->handle;
    int target = trial->target;
    ptrdiff_t disp = at(trial->window, target, 0);
    buffer_t operands = counting(trial->home, 3, 10);
    buffer_t expected = counting((trial->home + 1) % HOME_COUNT, 1, 10);
    buffer_t results = buffer_new(trial->home, NULL, 4 * WORD);
    const char *in = operands.address;
    char *out = results.address;

    epoch_begin(trial->window, target);
    CHECK_OK(oriel_accumulate(handle, in, 1, ORIEL_INT64, ORIEL_OP_REPLACE, target, disp));
    for (size_t i = 0; i < 2; i++) {
        CHECK_OK(oriel_compare_and_swap(handle, in + (i + 1) * WORD, expected.address,
                                        out + i * WORD, ORIEL_INT64, target, disp));
    }
    CHECK_OK(
        oriel_fetch_and_op(handle, in, out + 2 * WORD, ORIEL_INT64, ORIEL_OP_PROD, target, disp));
    CHECK_OK(oriel_fetch_and_op(handle, NULL, out + 3 * WORD, ORIEL_INT64, ORIEL_OP_NO_OP, target,
                                disp));
    epoch_end(trial->window);
    const int64_t wanted[] = {10, 11, 11, 110};
    CHECK_BYTES(seen(out, sizeof(wanted)), wanted, sizeof(wanted));
    buffer_free(results);
    buffer_free(expected);
    buffer_free(operands);
}

static void single_words(void)
{
    try_everywhere(WORD, update_words);
}

static void add_to_every_other(const trial_t *trial)
{
    oriel_window_t *handle = trial->window->handle;
    const oriel_datatype_t *word = oriel_datatype_of(ORIEL_INT64);
    ptrdiff_t disp = at(trial->window, trial->target, 0);
    oriel_datatype_t *alternate = NULL;
    CHECK_OK(oriel_datatype_vector(3, 1, 2 * WORD, word, &alternate));
    buffer_t source = counting(trial->home, 5, 1);
    buffer_t result = counting(trial->home, 5, -10);
    oriel_request_t *requests[2] = {0};

    epoch_begin(trial->window, trial->target);
    CHECK_OK(oriel_raccumulate(handle, source.address, 3, word, trial->target, disp, 1, alternate,
                               ORIEL_OP_REPLACE, &requests[0]));
    CHECK_OK(oriel_rget_accumulate(handle, source.address, 1, alternate, result.address, 1,
                                   alternate, trial->target, disp, 1, alternate, ORIEL_OP_SUM,
                                   &requests[1]));
    CHECK_OK(oriel_request_wait(requests[0]));
    CHECK_OK(oriel_request_wait(requests[1]));
    const int64_t fetched[] = {1, -9, 2, -7, 3};
    CHECK_BYTES(seen(result.address, sizeof(fetched)), fetched, sizeof(fetched));
    epoch_end(trial->window);

    int64_t blank;
    memset(&blank, BLANK, WORD);
    const int64_t sums[] = {2, blank, 5, blank, 8};
    CHECK_BYTES(seen(trial->window->base, sizeof(sums)), sums, sizeof(sums));
    buffer_free(result);
    buffer_free(source);
    CHECK_OK(oriel_datatype_free(alternate));
}

static void strided_sums(void)
{
    try_everywhere(5 * WORD, add_to_every_other);
}

/* All ranks, the owner too, add to the same words: as an array, and the first by itself. */
static void contended_totals(void)
{
    for (spread_t spread = NO_RANK; spread < SPREAD_COUNT; spread++) {
        site_t site = site_open(spread, SPAN * WORD);
        window_t *window = &site.window;
        int owner = 1 % job.size;
        buffer_t source = counting((home_t)(job.rank + 1) % HOME_COUNT, SPAN, 0);
        site_fill(&site, 0);
        epoch_begin(window, owner);
        for (int64_t round = 0, earlier = -1; round < ROUNDS; round++) {
            CHECK_OK(oriel_accumulate(window->handle, source.address, SPAN, ORIEL_INT64,
                                      ORIEL_OP_SUM, owner, at(window, owner, 0)));
            int64_t ticket = fetch_word(window, ORIEL_OP_SUM, 1, owner, 0);
            CHECK(ticket > earlier);
            earlier = ticket;
        }
        epoch_end(window);
        int64_t total = (int64_t)ROUNDS * job.size;
        if (job.rank == owner) {
            check_series(window->base, 1, total, 0);
            check_series(bytes_of(window) + WORD, SPAN - 1, total, total);
        }
        buffer_free(source);
        site_close(&site);
    }
}

const test_case_t accumulate_cases[] = {
    {CASE(small_arrays), .flavors = DEVICE_FLAVORS, .syncs = FENCE},
    {CASE(large_arrays), .flavors = CREATE},
    {CASE(single_words), .flavors = DEVICE_FLAVORS},
    {CASE(strided_sums), .flavors = DEVICE_FLAVORS},
    {CASE(contended_totals), .flavors = DEVICE_FLAVORS},
    {0},
};
