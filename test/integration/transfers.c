/* Contiguous puts and gets. */
#include "suite.h"

/* On both sides of the sizes at which copies, batches, fragments and UCX change their method. */
static const size_t sizes[] = {0,    1,    2,    3,    4,    7,     8,     9,    15,   16,
                               17,   31,   33,   64,   65,   255,   256,   257,  1023, 1025,
                               4095, 4096, 4097, 8191, 8257, 20001, 65535, 65537};

/* Leaves each transfer at another misalignment, with untouched bytes around it. */
enum { GAP = 3 };

static size_t total_size(void)
{
    size_t total = GAP;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        total += sizes[i] + GAP;
    }
    return total;
}

static void check_pieces(const unsigned char *actual, int seed)
{
    unsigned char *wanted = pattern_buffer(total_size(), seed);
    CHECK_BLANK(actual, GAP);
    for (size_t i = 0, offset = GAP; i < COUNT_OF(sizes); offset += sizes[i++] + GAP) {
        check_note("%zu bytes", sizes[i]);
        CHECK_BYTES(actual + offset, wanted + offset, sizes[i]);
        CHECK_BLANK(actual + offset + sizes[i], GAP);
    }
    free(wanted);
}

static void puts_of_every_size_arrive(void)
{
    window_t *window = window_open(total_size());
    unsigned char *source = pattern_buffer(total_size(), job.rank);
    epoch_begin(window, job.next);
    for (size_t i = 0, offset = GAP; i < COUNT_OF(sizes); offset += sizes[i++] + GAP) {
        CHECK_OK(oriel_put(window->handle, source + offset, sizes[i], job.next,
                           at(window, job.next, offset)));
    }
    epoch_end(window);
    check_pieces(window->base, job.previous);
    free(source);
    window_close(window);
}

static void gets_of_every_size_arrive(void)
{
    window_t *window = window_open(total_size());
    unsigned char *result = blank_buffer(total_size());
    pattern_fill(window->base, window->size, job.rank);
    epoch_begin(window, job.next);
    for (size_t i = 0, offset = GAP; i < COUNT_OF(sizes); offset += sizes[i++] + GAP) {
        CHECK_OK(oriel_get(window->handle, result + offset, sizes[i], job.next,
                           at(window, job.next, offset)));
    }
    epoch_end(window);
    check_pieces(result, job.next);
    CHECK_PATTERN(window->base, window->size, job.rank);
    free(result);
    window_close(window);
}

static void transfers_outgrow_a_peers_staging(void)
{
    window_t *window = window_open(MIB + 200 * KIB + 5);
    check_window_works(window);
    window_close(window);
}

/* Each rank owns a row in every window, its own included: a word to put and a word to get. */
static void every_rank_reaches_every_rank(void)
{
    window_t *window = window_open((size_t)job.size * 2 * sizeof(int64_t));
    int64_t *words = window->base;
    size_t row = 2 * (size_t)job.rank;
    for (int round = 0; round < 3; round++) {
        int64_t sent[MAX_RANKS];
        int64_t fetched[MAX_RANKS] = {0};
        for (int rank = 0; rank < job.size; rank++) {
            sent[rank] = 10000 * round + 100 * job.rank + rank;
            words[2 * rank + 1] = -sent[rank];
        }
        epoch_begin(window, EVERY_RANK);
        for (int rank = 0; rank < job.size; rank++) {
            put_word(window, &sent[rank], rank, row);
            CHECK_OK(oriel_get(window->handle, &fetched[rank], sizeof(int64_t), rank,
                               at(window, rank, (row + 1) * sizeof(int64_t))));
        }
        epoch_end(window);
        for (int rank = 0; rank < job.size; rank++) {
            int64_t wanted = 10000 * round + 100 * rank + job.rank;
            CHECK_EQ(own_word(window, 2 * (size_t)rank), wanted);
            CHECK_EQ(fetched[rank], -wanted);
        }
    }
    window_close(window);
}

static size_t unit_of(int rank)
{
    static const size_t units[] = {8, 1, 24, 3};
    return units[(size_t)rank % COUNT_OF(units)];
}

static size_t units_in(int rank)
{
    return 100 + 1000 * (size_t)rank;
}

static void displacements_use_the_targets_unit(void)
{
    size_t unit = unit_of(job.rank);
    window_t *window =
        window_open_with((window_options_t){.size = units_in(job.rank) * unit, .disp_unit = unit});
    unsigned char source[24];
    pattern_fill(source, sizeof(source), job.rank);
    ptrdiff_t last = (ptrdiff_t)units_in(job.next) - 1;

    epoch_begin(window, job.next);
    CHECK_OK(oriel_put(window->handle, source, unit_of(job.next), job.next, last));
    CHECK_OK(
        oriel_accumulate(window->handle, source, 1, ORIEL_BYTE, ORIEL_OP_REPLACE, job.next, 0));
    CHECK_REFUSED(oriel_put(window->handle, source, 1, job.next, last + 1), ORIEL_ERR_RANGE);
    epoch_end(window);

    CHECK_PATTERN(window->base, 1, job.previous);
    CHECK_BLANK(bytes_of(window) + 1, window->size - unit - 1);
    CHECK_PATTERN(bytes_of(window) + window->size - unit, unit, job.previous);
    window_close(window);
}

/* More than the default pool has slots, with no flush to empty it. */
static void many_operations_share_one_epoch(void)
{
    size_t count = job_setting_is("slots", "4096") ? 5000 : 300;
    window_t *window = window_open(2 * count * sizeof(int64_t));
    int64_t *source = pattern_buffer(count * sizeof(int64_t), job.rank);
    int64_t *result = blank_buffer(count * sizeof(int64_t));
    pattern_fill((int64_t *)window->base + count, count * sizeof(int64_t), -job.rank);

    epoch_begin(window, job.next);
    for (size_t i = 0; i < count; i++) {
        put_word(window, &source[i], job.next, i);
        CHECK_OK(oriel_get(window->handle, &result[i], sizeof(int64_t), job.next,
                           at(window, job.next, (count + i) * sizeof(int64_t))));
    }
    epoch_end(window);

    CHECK_PATTERN(window->base, count * sizeof(int64_t), job.previous);
    CHECK_PATTERN(result, count * sizeof(int64_t), -job.next);
    free(result);
    free(source);
    window_close(window);
}

/* MPI leaves the result open, but each byte must come from one of the puts. */
static void overlapping_puts_are_no_error(void)
{
    if (THREAD_SANITIZED) {
        skip("the puts race on purpose");
        return;
    }
    unsigned char source[1000];
    window_t *window = window_open(sizeof(source));
    memset(source, job.rank, sizeof(source));
    epoch_begin(window, 0);
    CHECK_OK(oriel_put(window->handle, source, sizeof(source), 0, at(window, 0, 0)));
    CHECK_OK(oriel_put(window->handle, source, 100, 0, at(window, 0, 50)));
    epoch_end(window);
    for (size_t i = 0; job.rank == 0 && i < sizeof(source); i++) {
        CHECK_AT_MOST(bytes_of(window)[i], job.size - 1);
    }
    window_close(window);
}

static void empty_transfers_need_no_buffer(void)
{
    window_t *window = window_open(64);
    oriel_window_t *handle = window->handle;
    const oriel_datatype_t *word = oriel_datatype_of(ORIEL_INT64);
    int target = job.next;
    epoch_begin(window, target);
    for (size_t offset = 0; offset <= window->size; offset += window->size) {
        ptrdiff_t disp = at(window, target, offset);
        CHECK_OK(oriel_put(handle, NULL, 0, target, disp));
        CHECK_OK(oriel_get(handle, NULL, 0, target, disp));
        CHECK_OK(oriel_accumulate(handle, NULL, 0, ORIEL_INT64, ORIEL_OP_SUM, target, disp));
        CHECK_OK(
            oriel_get_accumulate(handle, NULL, NULL, 0, ORIEL_INT64, ORIEL_OP_SUM, target, disp));
        CHECK_OK(oriel_put_typed(handle, NULL, 0, word, target, disp, 0, word));
        CHECK_OK(oriel_get_typed(handle, NULL, 0, word, target, disp, 0, word));
    }
    epoch_end(window);
    CHECK_BLANK(window->base, window->size);
    window_close(window);
}

const test_case_t transfer_cases[] = {
    {CASE(puts_of_every_size_arrive), .flavors = ALL_FLAVORS, .syncs = ALL_SYNCS},
    {CASE(gets_of_every_size_arrive), .flavors = ALL_FLAVORS, .syncs = ALL_SYNCS},
    {CASE(transfers_outgrow_a_peers_staging), .flavors = ALL_FLAVORS, .syncs = LOCK},
    {CASE(every_rank_reaches_every_rank), .flavors = ALL_FLAVORS, .syncs = ALL_SYNCS},
    {CASE(displacements_use_the_targets_unit), .flavors = STATIC_FLAVORS, .syncs = FENCE | LOCK},
    {CASE(many_operations_share_one_epoch), .flavors = ALL_FLAVORS, .syncs = FENCE | LOCK},
    {CASE(overlapping_puts_are_no_error), .flavors = ALL_FLAVORS},
    {CASE(empty_transfers_need_no_buffer), .flavors = ALL_FLAVORS, .syncs = FENCE | LOCK},
    {0},
};
