/*
 * An access sees its origin's earlier ones to the same bytes, whichever paths they take. MPI does
 * not promise that, but ARMCI-MPI relies on it.
 */
#include "suite.h"

/* A patch takes every second word. The rows cover it, and are long enough for every path. */
enum { WORDS = 4096, SHORT_WORDS = 2, ROUNDS = 3 };

typedef enum way { SHORT_ROW, LONG_ROW, PATCH, ATOMIC_WORD, ATOMIC_PATCH, WAY_COUNT } way_t;

typedef struct trial {
    window_t *window;
    oriel_datatype_t *patch;
    int64_t stamp;
    int64_t sources[2][WORDS];
    int64_t result[WORDS];
} trial_t;

static size_t words_of(way_t way)
{
    static const size_t words[] = {SHORT_WORDS, WORDS, WORDS / 2, 1, WORDS / 2};
    return words[way];
}

/* All ways meet in one word. It lies among a create window's whole pages, and the ends do not. */
enum { MEETING = WORDS / 2 };

static ptrdiff_t start_of(const trial_t *trial, way_t way)
{
    return at(trial->window, job.next,
              words_of(way) <= SHORT_WORDS ? MEETING * sizeof(int64_t) : 0);
}

static int64_t *meeting_in(int64_t *buffer, way_t way)
{
    return &buffer[words_of(way) <= SHORT_WORDS ? 0 : way == LONG_ROW ? MEETING : MEETING / 2];
}

static void write_by(trial_t *trial, way_t way)
{
    oriel_window_t *window = trial->window->handle;
    const oriel_datatype_t *word = oriel_datatype_of(ORIEL_INT64);
    int64_t *source = trial->sources[++trial->stamp % 2];
    size_t words = words_of(way);
    ptrdiff_t disp = start_of(trial, way);
    *meeting_in(source, way) = trial->stamp;
    if (way == PATCH) {
        CHECK_OK(oriel_put_typed(window, source, words, word, job.next, disp, 1, trial->patch));
    } else if (way == ATOMIC_PATCH) {
        CHECK_OK(oriel_accumulate_typed(window, source, words, word, job.next, disp, 1,
                                        trial->patch, ORIEL_OP_REPLACE));
    } else if (way == ATOMIC_WORD) {
        CHECK_OK(
            oriel_accumulate(window, source, 1, ORIEL_INT64, ORIEL_OP_REPLACE, job.next, disp));
    } else {
        CHECK_OK(oriel_put(window, source, words * sizeof(*source), job.next, disp));
    }
}

static void read_by(trial_t *trial, way_t way)
{
    oriel_window_t *window = trial->window->handle;
    const oriel_datatype_t *word = oriel_datatype_of(ORIEL_INT64);
    int64_t *result = trial->result;
    size_t words = words_of(way);
    ptrdiff_t disp = start_of(trial, way);
    if (way == PATCH) {
        CHECK_OK(oriel_get_typed(window, result, words, word, job.next, disp, 1, trial->patch));
    } else if (way == ATOMIC_PATCH) {
        CHECK_OK(oriel_get_accumulate_typed(window, NULL, 0, word, result, words, word, job.next,
                                            disp, 1, trial->patch, ORIEL_OP_NO_OP));
    } else if (way == ATOMIC_WORD) {
        CHECK_OK(
            oriel_fetch_and_op(window, NULL, result, ORIEL_INT64, ORIEL_OP_NO_OP, job.next, disp));
    } else {
        CHECK_OK(oriel_get(window, result, words * sizeof(*result), job.next, disp));
    }
}

static void flush_locally(const trial_t *trial)
{
    CHECK_OK(oriel_flush_local(trial->window->handle, job.next));
}

static void read_after_write(trial_t *trial, way_t first, way_t second)
{
    write_by(trial, first);
    flush_locally(trial);
    read_by(trial, second);
    flush_locally(trial);
    CHECK_EQ(*meeting_in(trial->result, second), trial->stamp);
}

static void write_after_write(trial_t *trial, way_t first, way_t second)
{
    write_by(trial, first);
    flush_locally(trial);
    write_by(trial, second);
    CHECK_OK(oriel_flush(trial->window->handle, job.next));
    CHECK_EQ(get_word(trial->window, job.next, MEETING), trial->stamp);
}

static void write_after_read(trial_t *trial, way_t first, way_t second)
{
    int64_t before = get_word(trial->window, job.next, MEETING);
    read_by(trial, first);
    write_by(trial, second);
    flush_locally(trial);
    CHECK_EQ(*meeting_in(trial->result, first), before);
}

static void try_pairs(void (*pair)(trial_t *, way_t, way_t), unsigned ways, oriel_setting_t hint)
{
    trial_t *trial = calloc(1, sizeof(*trial));
    CHECK(trial != NULL);
    trial->window =
        window_open_with((window_options_t){.size = sizeof(trial->result), .hint = hint});
    CHECK_OK(oriel_datatype_vector(WORDS / 2, 1, 2 * sizeof(int64_t),
                                   oriel_datatype_of(ORIEL_INT64), &trial->patch));
    epoch_begin(trial->window, job.next);
    for (way_t first = 0; first < WAY_COUNT; first++) {
        for (way_t second = 0; second < WAY_COUNT; second++) {
            check_note("way %d, then way %d", first, second);
            for (int round = 0; round < ROUNDS && (ways >> first & ways >> second & 1); round++) {
                pair(trial, first, second);
                CHECK_OK(oriel_flush(trial->window->handle, job.next));
            }
        }
    }
    epoch_end(trial->window);
    CHECK_OK(oriel_datatype_free(trial->patch));
    window_close(trial->window);
    free(trial);
}

enum { ALL_WAYS = (1 << WAY_COUNT) - 1 };

static void a_read_sees_an_earlier_write(void)
{
    try_pairs(read_after_write, ALL_WAYS, (oriel_setting_t){0});
}

static void the_later_of_two_writes_stays(void)
{
    try_pairs(write_after_write, ALL_WAYS, (oriel_setting_t){0});
}

static void a_read_misses_a_later_write(void)
{
    try_pairs(write_after_read, ALL_WAYS, (oriel_setting_t){0});
}

static void atomics_on_the_nic_keep_their_place(void)
{
    const oriel_setting_t hint = {"oriel_nic_atomics", "true"};
    try_pairs(read_after_write, ALL_WAYS & ~(1 << ATOMIC_PATCH), hint);
    try_pairs(write_after_write, ALL_WAYS & ~(1 << ATOMIC_PATCH), hint);
}

/* On another node, the first put is refused only while the second waits for the get. */
static void waiting_for_order_keeps_a_refusal_for_the_flush(void)
{
    const int64_t word = 3;
    window_t *window = window_open(WORDS * sizeof(word));
    void *result = blank_buffer(window->size);
    epoch_begin(window, job.next);
    get_word(window, job.next, 0);
    oriel_status_t early = oriel_put(window->handle, &word, sizeof(word), job.next,
                                     at(window, job.next, window->size));
    CHECK_OK(oriel_get(window->handle, result, window->size, job.next, at(window, job.next, 0)));
    put_word(window, &word, job.next, 0);
    oriel_status_t late = oriel_flush(window->handle, job.next);
    CHECK_EQ(early != ORIEL_OK ? early : late, ORIEL_ERR_RANGE);
    CHECK_EQ(get_word(window, job.next, 0), word);
    epoch_end(window);
    window_close(window);
    free(result);
}

const test_case_t ordering_cases[] = {
    {CASE(a_read_sees_an_earlier_write), .flavors = ALL_FLAVORS & ~SHARED},
    {CASE(the_later_of_two_writes_stays), .flavors = ALLOCATE | CREATE},
    {CASE(a_read_misses_a_later_write), .flavors = ALLOCATE | CREATE},
    {CASE(atomics_on_the_nic_keep_their_place), .flavors = ALLOCATE | CREATE},
    {CASE(waiting_for_order_keeps_a_refusal_for_the_flush), .flavors = DYNAMIC},
    {0},
};
