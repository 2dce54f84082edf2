/* What the history keeps, and so which races it still finds. */
#include "check/history.h"

#include "unit/unit.h"

enum { RANKS = 3, WORD = 8 };

static oriel_history_t history;
static oriel_chapter_t chapter;
static oriel_site_t sites[RANKS];
static uint64_t clocks[RANKS][1 + RANKS];

static int set_up(void **state)
{
    (void)state;
    oriel_history_init(&history);
    oriel_chapter_init(&chapter);
    memset(clocks, 0, sizeof(clocks));
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    oriel_history_drop(&history, &chapter);
    return history.count != 0;
}

static void note_race(const oriel_race_t *race, void *ranks)
{
    *(unsigned *)ranks |= 1U << race->older->use.rank;
}

/* Adds a use that its rank completes at once. Returns a bit for each rank that it races with. */
static unsigned add(int rank, oriel_use_kind_t kind, size_t first_word, size_t words)
{
    uint64_t *ticks = &clocks[rank][1 + rank];
    *ticks += 2;
    const oriel_rows_t rows = {WORD * (1 + first_word), WORD * words, 1, WORD * words};
    const oriel_event_t event = {.use = {.origin = (uint64_t)rank,
                                         .rank = rank,
                                         .place = 1 + (uint32_t)rank,
                                         .began = *ticks - 1,
                                         .ended = *ticks,
                                         .kind = (uint8_t)kind},
                                 .site = &sites[rank],
                                 .chapter = &chapter,
                                 .clock = clocks[rank],
                                 .rows = &rows,
                                 .rows_count = 1};
    unsigned ranks = 0;
    oriel_history_add(&history, &event, note_race, &ranks);
    return ranks;
}

static void order(int first, int second)
{
    clocks[second][1 + first] = clocks[first][1 + first];
}

static void a_later_put_replaces_what_it_covers(void **state)
{
    (void)state;
    add(0, ORIEL_USE_GET, 0, 1);
    add(0, ORIEL_USE_PUT, 1, 1);
    order(0, 1);
    assert_int_equal(add(1, ORIEL_USE_PUT, 0, 2), 0);
    assert_int_equal(history.count, 1);
    assert_int_equal(add(2, ORIEL_USE_GET, 1, 1), 1 << 1);
}

static void a_put_does_not_replace_more_than_it_covers(void **state)
{
    (void)state;
    add(0, ORIEL_USE_PUT, 0, 2);
    order(0, 1);
    assert_int_equal(add(1, ORIEL_USE_PUT, 0, 1), 0);
    assert_int_equal(add(2, ORIEL_USE_GET, 1, 1), 1 << 0);
}

static void a_get_does_not_replace_a_put(void **state)
{
    (void)state;
    add(0, ORIEL_USE_PUT, 0, 1);
    order(0, 1);
    assert_int_equal(add(1, ORIEL_USE_GET, 0, 1), 0);
    assert_int_equal(add(2, ORIEL_USE_GET, 0, 1), 1 << 0);
}

static void a_use_does_not_replace_one_that_it_does_not_follow(void **state)
{
    (void)state;
    add(0, ORIEL_USE_GET, 0, 1);
    assert_int_equal(add(1, ORIEL_USE_GET, 0, 1), 0);
    order(1, 2);
    assert_int_equal(add(2, ORIEL_USE_PUT, 0, 1), 1 << 0);
}

static void a_loop_takes_one_entry_for_each_rank(void **state)
{
    (void)state;
    for (int i = 0; i < 100 * RANKS; i++) {
        assert_int_equal(add(i % RANKS, ORIEL_USE_UPDATE, 0, 1), 0);
    }
    assert_int_equal(history.count, RANKS);
}

static void a_full_history_drops_its_oldest_use(void **state)
{
    (void)state;
    for (size_t word = 0; word <= ORIEL_HISTORY_MAX; word++) {
        add(0, ORIEL_USE_PUT, word, 1);
    }
    assert_int_equal(history.count, ORIEL_HISTORY_MAX);
    assert_int_equal(add(1, ORIEL_USE_GET, 1, 1), 1 << 0);
    assert_int_equal(add(1, ORIEL_USE_GET, 0, 1), 0);
    assert_int_equal(add(1, ORIEL_USE_GET, ORIEL_HISTORY_MAX, 1), 1 << 0);
    assert_int_equal(history.count, ORIEL_HISTORY_MAX);
}

int test_history(void)
{
    const struct CMUnitTest tests[] = {TEST(a_later_put_replaces_what_it_covers),
                                       TEST(a_put_does_not_replace_more_than_it_covers),
                                       TEST(a_get_does_not_replace_a_put),
                                       TEST(a_use_does_not_replace_one_that_it_does_not_follow),
                                       TEST(a_loop_takes_one_entry_for_each_rank),
                                       TEST(a_full_history_drops_its_oldest_use)};
    return RUN_SUITE(tests);
}
