/* Accumulates under contention, and their order. One lost or torn update shows in each total. */
#include "suite.h"

enum { BATCH = 50 };

static void fetched_tickets_are_unique(void)
{
    const size_t count = 1000;
    const size_t total = count * (size_t)job.size;
    const int64_t one = 1;
    window_t *window = window_open_zeroed(sizeof(int64_t));
    int64_t *mine = blank_buffer(count * sizeof(*mine));
    epoch_begin(window, 0);
    for (size_t i = 0; i < count; i++) {
        CHECK_OK(oriel_fetch_and_op(window->handle, &one, &mine[i], ORIEL_INT64, ORIEL_OP_SUM, 0,
                                    at(window, 0, 0)));
        if (job.sync == LOCK_ALL && i % BATCH == 0) {
            CHECK_OK(oriel_flush(window->handle, 0));
        }
    }
    epoch_end(window);
    CHECK_EQ(own_word(window, 0), job.rank == 0 ? total : 0);

    int64_t *all = blank_buffer(total * sizeof(*all));
    unsigned char *seen = blank_buffer(total);
    allgather(mine, count * sizeof(*mine), all);
    for (size_t i = 0; i < total; i++) {
        CHECK(all[i] >= 0 && all[i] < (int64_t)total && seen[all[i]] == BLANK);
        CHECK(i % count == 0 || all[i - 1] < all[i]);
        seen[all[i]] = 1;
    }
    free(seen);
    free(all);
    free(mine);
    window_close(window);
}

static void add_by_swapping(window_t *window, size_t offset)
{
    int64_t expected = 0;
    int64_t found = 0;
    do {
        expected = found;
        int64_t raised = expected + 1;
        CHECK_OK(oriel_compare_and_swap(window->handle, &raised, &expected, &found, ORIEL_INT64, 0,
                                        at(window, 0, offset)));
        CHECK_OK(oriel_flush(window->handle, 0));
    } while (found != expected);
}

static void swaps_and_sums_count_together(void)
{
    const int rounds = 20;
    window_t *window = window_open_zeroed(sizeof(int64_t));
    epoch_begin(window, 0);
    for (int round = 0; round < rounds; round++) {
        add_by_swapping(window, 0);
        fetch_word(window, ORIEL_OP_SUM, 1, 0, 0);
    }
    epoch_end(window);
    CHECK_EQ(own_word(window, 0), job.rank == 0 ? 2 * rounds * job.size : 0);
    window_close(window);
}

enum { WORDS = 1100, STRIDE = 64 };

/* Adds 1 to every word, and 2 more to every STRIDE-th: as a whole, strided, and one by one. */
static void add_in_every_shape(window_t *window, size_t start, const int64_t *ones,
                               const oriel_datatype_t *strided)
{
    oriel_window_t *handle = window->handle;
    size_t count = 0;
    CHECK_OK(
        oriel_accumulate(handle, ones, WORDS, ORIEL_INT64, ORIEL_OP_SUM, 0, at(window, 0, start)));
    for (size_t i = 0; i < WORDS; i += STRIDE, count++) {
        CHECK_OK(oriel_accumulate(handle, ones, 1, ORIEL_INT64, ORIEL_OP_SUM, 0,
                                  at(window, 0, start + i * sizeof(int64_t))));
    }
    CHECK_OK(oriel_accumulate_typed(handle, ones, count, oriel_datatype_of(ORIEL_INT64), 0,
                                    at(window, 0, start), 1, strided, ORIEL_OP_SUM));
    CHECK_OK(oriel_flush(handle, 0));
}

/*
 * Ranks on the direct path would be done before the first message came, so every rank goes on until
 * all have had their share. The window's first word counts those that have; its second, the rounds.
 */
static void contend_at(size_t start)
{
    const int64_t share = 10;
    window_t *window = window_open_zeroed(start + WORDS * sizeof(int64_t));
    int64_t ones[WORDS];
    for (size_t i = 0; i < WORDS; i++) {
        ones[i] = 1;
    }
    oriel_datatype_t *strided = NULL;
    CHECK_OK(oriel_datatype_vector(WORDS / STRIDE + 1, 1, STRIDE * sizeof(int64_t),
                                   oriel_datatype_of(ORIEL_INT64), &strided));

    epoch_begin(window, 0);
    int64_t rounds = 0;
    do {
        add_in_every_shape(window, start, ones, strided);
        rounds++;
    } while (fetch_word(window, ORIEL_OP_SUM, rounds == share, 0, 0) < job.size);
    fetch_word(window, ORIEL_OP_SUM, rounds, 0, 1);
    epoch_end(window);

    for (size_t i = 0; job.rank == 0 && i < WORDS; i++) {
        int64_t word = 0;
        memcpy(&word, bytes_of(window) + start + i * sizeof(word), sizeof(word));
        check_note("word %zu from byte %zu", i, start);
        CHECK_EQ(word, own_word(window, 1) * (i % STRIDE == 0 ? 3 : 1));
    }
    CHECK_OK(oriel_datatype_free(strided));
    window_close(window);
}

static void accumulates_of_all_shapes_lose_nothing(void)
{
    contend_at(60 * KIB);
}

/* Every STRIDE-th word lies across a multiple of 512 bytes, and one across 64 KiB. */
static void misaligned_accumulates_lose_nothing(void)
{
    contend_at(60 * KIB - 1);
}

/* One word takes a seat and two take the stripe. They meet only if both ranks go very fast. */
static void words_and_rows_lose_nothing(void)
{
    const int64_t ones[] = {1, 1};
    window_t *window = window_open_zeroed(sizeof(ones));
    bool fast = !SANITIZED && path_to(window->handle, 0) == ORIEL_PATH_DIRECT;
    int64_t rounds = fast ? 200000 : 100;
    epoch_begin(window, 0);
    board_barrier(job.context);
    for (int64_t round = 0; round < rounds; round++) {
        CHECK_OK(oriel_accumulate(window->handle, ones, 1 + (size_t)job.rank % 2, ORIEL_INT64,
                                  ORIEL_OP_SUM, 0, at(window, 0, 0)));
    }
    fetch_word(window, ORIEL_OP_SUM, -rounds, 0, 0);
    epoch_end(window);
    CHECK_EQ(own_word(window, 0), 0);
    window_close(window);
}

static void neighbouring_narrow_counters_stay_apart(void)
{
    const size_t rounds = 200;
    const uint8_t one = 1;
    const uint16_t wide_one = 1;
    window_t *window = window_open_zeroed(MAX_RANKS + sizeof(uint16_t));
    epoch_begin(window, 0);
    for (size_t round = 0; round < rounds; round++) {
        CHECK_OK(oriel_accumulate(window->handle, &one, 1, ORIEL_UINT8, ORIEL_OP_SUM, 0,
                                  at(window, 0, sizeof(uint16_t) + (size_t)job.rank)));
        CHECK_OK(oriel_accumulate(window->handle, &wide_one, 1, ORIEL_UINT16, ORIEL_OP_SUM, 0,
                                  at(window, 0, 0)));
    }
    epoch_end(window);
    if (job.rank == 0) {
        CHECK_EQ(*(uint16_t *)window->base, rounds * (size_t)job.size);
        for (size_t rank = 0; rank < MAX_RANKS; rank++) {
            CHECK_EQ(bytes_of(window)[sizeof(uint16_t) + rank], (int)rank < job.size ? rounds : 0);
        }
    }
    window_close(window);
}

/* A double complex is too wide for a plain load to be atomic, the more so across two pages. */
enum { WIDE = 16, WIDE_OFFSET = 65536 - 5 };

static void read_whole_pattern(window_t *window, int round)
{
    const oriel_datatype_t *wide = oriel_datatype_of(ORIEL_DOUBLE_COMPLEX);
    const oriel_datatype_t *unused = round % 2 == 0 ? NULL : oriel_datatype_of(ORIEL_BYTE);
    ptrdiff_t disp = at(window, 0, WIDE_OFFSET);
    unsigned char seen[2][WIDE];
    memset(seen, BLANK, sizeof(seen));
    CHECK_OK(oriel_get_accumulate_typed(window->handle, NULL, 0, unused, seen[0], 1, wide, 0, disp,
                                        1, wide, ORIEL_OP_NO_OP));
    CHECK_OK(oriel_fetch_and_op(window->handle, NULL, seen[1], ORIEL_DOUBLE_COMPLEX, ORIEL_OP_NO_OP,
                                0, disp));
    CHECK_OK(oriel_flush_local(window->handle, 0));
    for (size_t i = 0; i < COUNT_OF(seen); i++) {
        CHECK(seen[i][0] == 0 || seen[i][0] == 0x3F);
        CHECK_BYTES(seen[i], seen[i] + 1, WIDE - 1);
    }
}

/* Even ranks write until the odd ones, which read, have counted themselves done. */
static void atomic_reads_see_whole_elements(void)
{
    window_t *window = window_open_zeroed(WIDE_OFFSET + WIDE);
    unsigned char patterns[2][WIDE] = {{0}};
    memset(patterns[1], 0x3F, WIDE);
    epoch_begin(window, 0);
    if (job.rank % 2 == 1) {
        int rounds = path_to(window->handle, 0) == ORIEL_PATH_DIRECT ? 5000 : 30;
        for (int round = 0; round < rounds; round++) {
            read_whole_pattern(window, round);
        }
        fetch_word(window, ORIEL_OP_SUM, 1, 0, 0);
    }
    while (job.rank % 2 == 0 && fetch_word(window, ORIEL_OP_NO_OP, 0, 0, 0) < job.size / 2) {
        for (int i = 0; i < BATCH; i++) {
            CHECK_OK(oriel_accumulate(window->handle, patterns[i % 2], 1, ORIEL_DOUBLE_COMPLEX,
                                      ORIEL_OP_REPLACE, 0, at(window, 0, WIDE_OFFSET)));
        }
    }
    epoch_end(window);
    window_close(window);
}

/* Short and long accumulates may take different routes, and one must not overtake the other. */
static void accumulates_keep_their_order_across_sizes(void)
{
    static const size_t counts[] = {9000, 1, 600, 2, 1, 9000, 40, 2100, 1};
    enum { STEPS = COUNT_OF(counts), LONGEST = 9000 };
    window_t *window = window_open_zeroed(LONGEST * sizeof(int64_t));
    int64_t *sources = blank_buffer(sizeof(int64_t) * STEPS * LONGEST);
    int64_t *last_read = blank_buffer(window->size);
    int64_t wanted[LONGEST];
    int64_t reads[STEPS];

    epoch_begin(window, job.next);
    for (size_t step = 0; step < STEPS; step++) {
        /* They all end at the last word, which a long one reaches last. */
        size_t first = LONGEST - counts[step];
        int64_t *source = sources + step * LONGEST;
        for (size_t i = first; i < LONGEST; i++) {
            source[i] = wanted[i] = (int64_t)step + 1;
        }
        CHECK_OK(oriel_accumulate(window->handle, source + first, counts[step], ORIEL_INT64,
                                  ORIEL_OP_REPLACE, job.next,
                                  at(window, job.next, first * sizeof(int64_t))));
        CHECK_OK(oriel_fetch_and_op(window->handle, NULL, &reads[step], ORIEL_INT64, ORIEL_OP_NO_OP,
                                    job.next, at(window, job.next, window->size - 8)));
    }
    CHECK_OK(oriel_get_accumulate(window->handle, NULL, last_read, LONGEST, ORIEL_INT64,
                                  ORIEL_OP_NO_OP, job.next, at(window, job.next, 0)));
    CHECK_OK(oriel_accumulate(window->handle, &sources[0], 1, ORIEL_INT64, ORIEL_OP_SUM, job.next,
                              at(window, job.next, window->size - 8)));
    epoch_end(window);

    for (size_t step = 0; step < STEPS; step++) {
        CHECK_EQ(reads[step], step + 1);
    }
    CHECK_BYTES(last_read, wanted, sizeof(wanted));
    wanted[LONGEST - 1]++;
    CHECK_BYTES(window->base, wanted, sizeof(wanted));
    free(last_read);
    free(sources);
    window_close(window);
}

const test_case_t atomicity_cases[] = {
    {CASE(fetched_tickets_are_unique), .flavors = ALL_FLAVORS, .syncs = FENCE | LOCK_ALL},
    {CASE(swaps_and_sums_count_together), .flavors = ALL_FLAVORS},
    {CASE(accumulates_of_all_shapes_lose_nothing), .flavors = ALL_FLAVORS},
    {CASE(misaligned_accumulates_lose_nothing), .flavors = ALL_FLAVORS},
    {CASE(words_and_rows_lose_nothing), .flavors = ALLOCATE, .min_ranks = 2},
    {CASE(neighbouring_narrow_counters_stay_apart), .flavors = ALL_FLAVORS, .syncs = POST_START},
    {CASE(atomic_reads_see_whole_elements), .flavors = ALL_FLAVORS, .min_ranks = 2},
    {CASE(accumulates_keep_their_order_across_sizes), .flavors = ALL_FLAVORS,
     .syncs = FENCE | LOCK},
    {0},
};
