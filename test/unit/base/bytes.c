/* Alignment, small copies, the hash and small files. */
#include "base/file.h"
#include "base/hash.h"
#include "unit/unit.h"

static void alignment_rounds_to_the_nearest_multiple(void **state)
{
    (void)state;
    for (size_t alignment = 1; alignment <= 64; alignment *= 2) {
        for (size_t value = 0; value < 200; value++) {
            assert_int_equal(oriel_align_down(value, alignment), value - value % alignment);
            assert_int_equal(oriel_align_up(value, alignment),
                             (value + alignment - 1) / alignment * alignment);
            assert_int_equal(oriel_is_power_of_two(value), __builtin_popcountl(value) == 1);
        }
    }
}

static void a_copy_may_overlap_and_moves_nothing_else(void **state)
{
    (void)state;
    for (size_t size = 0; size <= 17; size++) {
        char actual[] = "abcdefghijklmnopqrstuvwxyz";
        char expected[] = "abcdefghijklmnopqrstuvwxyz";
        oriel_copy(actual + 3, actual + 1, size);
        memmove(expected + 3, expected + 1, size);
        assert_string_equal(actual, expected);
    }
}

/* Ranks of different builds must agree on it. */
static void the_hash_is_fnv_1a_and_can_be_continued(void **state)
{
    (void)state;
    assert_int_equal(oriel_hash(ORIEL_HASH_SEED, "a", 1), 0xaf63dc4c8601ec8c);
    assert_int_equal(oriel_hash(oriel_hash(ORIEL_HASH_SEED, "foo", 3), "bar", 3),
                     0x85944171f73967e8);
}

static void a_file_is_cut_to_fit_or_read_as_empty(void **state)
{
    (void)state;
    char text[6];
    assert_true(oriel_file_read("/proc/self/status", text, sizeof(text)));
    assert_string_equal(text, "Name:");
    assert_false(oriel_file_read("/proc/self/missing", text, sizeof(text)));
    assert_string_equal(text, "");
    assert_false(oriel_file_read("/proc/self", text, sizeof(text)));
    assert_string_equal(text, "");
}

int test_bytes(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(alignment_rounds_to_the_nearest_multiple),
        cmocka_unit_test(a_copy_may_overlap_and_moves_nothing_else),
        cmocka_unit_test(the_hash_is_fnv_1a_and_can_be_continued),
        cmocka_unit_test(a_file_is_cut_to_fit_or_read_as_empty),
    };
    return RUN_SUITE(tests);
}
