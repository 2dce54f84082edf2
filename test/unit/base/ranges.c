/* The bounded set of bytes. */
#include "base/ranges.h"
#include "support/random_type.h"
#include "unit/unit.h"

enum { SPACE = 200, LONGEST = 12 };

static bool has(const oriel_ranges_t *ranges, size_t byte)
{
    return oriel_ranges_overlap(ranges, (oriel_range_t){byte, byte + 1});
}

static void it_loses_no_byte_and_is_exact_while_it_has_room(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int round = 0; round < 200; round++) {
        oriel_ranges_t ranges = {0};
        bool added[SPACE + LONGEST] = {0};
        for (int count = 1; count <= 4 * ORIEL_GAPS_MAX; count++) {
            size_t low = random_below(&seed, SPACE);
            size_t size = 1 + random_below(&seed, LONGEST);
            memset(&added[low], true, size);
            oriel_ranges_add(&ranges, (oriel_range_t){low, low + size});
            for (size_t byte = 0; byte < sizeof(added); byte++) {
                assert_true(has(&ranges, byte) == added[byte] ||
                            (!added[byte] && count > ORIEL_RANGES_MAX));
            }
        }
    }
}

static void a_full_set_widens_the_nearest_range(void **state)
{
    (void)state;
    oriel_ranges_t ranges = {0};
    for (size_t i = 0; i < ORIEL_RANGES_MAX; i++) {
        oriel_ranges_add(&ranges, (oriel_range_t){100 * i, 100 * i + 10});
    }
    oriel_ranges_add(&ranges, (oriel_range_t){80, 90});
    assert_true(has(&ranges, 95));
    assert_false(has(&ranges, 79) || has(&ranges, 110));
}

static void a_scattered_set_becomes_one_range_until_it_is_cleared(void **state)
{
    (void)state;
    oriel_ranges_t ranges = {0};
    const size_t last = ORIEL_RANGES_MAX + ORIEL_GAPS_MAX - 1;
    for (size_t i = 0; i <= last; i++) {
        assert_false(has(&ranges, 50));
        oriel_ranges_add(&ranges, (oriel_range_t){100 * i, 100 * i + 10});
    }
    assert_true(has(&ranges, 0) && has(&ranges, 50) && has(&ranges, 100 * last + 9));
    assert_false(has(&ranges, 100 * last + 10));

    oriel_ranges_clear(&ranges);
    oriel_ranges_add(&ranges, (oriel_range_t){100, 110});
    oriel_ranges_add(&ranges, (oriel_range_t){200, 210});
    assert_false(has(&ranges, 0) || has(&ranges, 150));
}

int test_ranges(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_loses_no_byte_and_is_exact_while_it_has_room),
        cmocka_unit_test(a_full_set_widens_the_nearest_range),
        cmocka_unit_test(a_scattered_set_becomes_one_range_until_it_is_cleared),
    };
    return RUN_SUITE(tests);
}
