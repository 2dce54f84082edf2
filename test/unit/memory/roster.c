/* Rosters: what they store, and for how long. One process plays both their owner and a reader. */
#include "memory/roster.h"
#include "unit/loopback.h"
#include "unit/unit.h"

#include <sys/stat.h>

enum { COUNT = 20000, WORDS = 8 };

static const oriel_roster_shape_t shape = {COUNT, WORDS * sizeof(uint64_t), true};

/* Only words 0 and 5 vary, the latter only in the last record. */
static uint64_t word_of(int rank, size_t word)
{
    return word == 0 ? (uint64_t)rank * 7919 : word + (word == 5 && rank == COUNT - 1);
}

static void fill(oriel_roster_t *roster)
{
    uint64_t *words = (void *)oriel_roster_records(roster);
    for (size_t i = 0; i < (size_t)COUNT * WORDS; i++) {
        words[i] = word_of((int)(i / WORDS), i % WORDS);
    }
    oriel_roster_seal(roster);
}

static void check(const oriel_roster_t *roster)
{
    for (int rank = 0; rank < COUNT; rank++) {
        uint64_t record[WORDS];
        oriel_roster_read(roster, rank, 0, sizeof(record), record);
        for (size_t word = 0; word < WORDS; word++) {
            assert_int_equal(record[word], word_of(rank, word));
        }
        assert_int_equal(oriel_roster_find(roster, record[0]), rank);
        assert_int_equal(oriel_roster_find(roster, record[0] + 1), -1);
    }
}

static size_t bytes_in(const oriel_heap_t *heap)
{
    struct stat file;
    assert_int_equal(fstat(heap->supply.arena.fd, &file), 0);
    return (size_t)file.st_blocks * 512;
}

static oriel_roster_t *share(oriel_heap_t *heap, oriel_roster_offer_t *offer,
                             oriel_roster_t **read_p)
{
    oriel_roster_t *own;
    assert_ok(oriel_roster_create_shared(heap, shape, offer, &own));
    assert_ok(oriel_roster_attach(offer, shape, read_p));
    fill(own);
    return own;
}

static void common_words_are_stored_once(void **state)
{
    oriel_heap_t *heap = ((loopback_t *)*state)->net->config.heap;
    size_t before = bytes_in(heap);
    oriel_roster_offer_t offer;
    oriel_roster_t *read;
    oriel_roster_t *own = share(heap, &offer, &read);
    check(read);
    size_t needed = COUNT * (2 * sizeof(uint64_t) + 2 * sizeof(int));
    assert_in_range(bytes_in(heap) - before, needed, needed + 2 * oriel_page_size());
    oriel_roster_release(read);
    oriel_roster_release(own);
    assert_int_equal(bytes_in(heap), before);
}

static void a_place_is_reused_only_after_its_last_reader(void **state)
{
    oriel_heap_t *heap = ((loopback_t *)*state)->net->config.heap;
    size_t before = bytes_in(heap);
    oriel_roster_offer_t offers[3];
    oriel_roster_t *read[3];
    oriel_roster_release(share(heap, &offers[0], &read[0]));
    oriel_roster_release(share(heap, &offers[1], &read[1]));
    assert_int_not_equal(offers[1].offset, offers[0].offset);
    check(read[0]);
    oriel_roster_release(read[0]);
    oriel_roster_release(read[1]);
    assert_int_equal(bytes_in(heap), before + 2 * oriel_page_size());
    oriel_roster_release(share(heap, &offers[2], &read[2]));
    assert_int_equal(offers[2].offset, offers[0].offset);
    oriel_roster_release(read[2]);
}

static void a_reader_outlasts_the_owners_context(void **state)
{
    loopback_open(state);
    oriel_roster_offer_t offer;
    oriel_roster_t *read;
    oriel_roster_release(share(((loopback_t *)*state)->net->config.heap, &offer, &read));
    loopback_close(state);
    check(read);
    oriel_roster_release(read);
}

int test_roster(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(common_words_are_stored_once, loopback_open,
                                        loopback_close),
        cmocka_unit_test_setup_teardown(a_place_is_reused_only_after_its_last_reader, loopback_open,
                                        loopback_close),
        cmocka_unit_test(a_reader_outlasts_the_owners_context),
    };
    return RUN_SUITE(tests);
}
