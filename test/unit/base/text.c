/* Text that is built piece by piece. */
#include "base/text.h"
#include "unit/unit.h"

static void what_does_not_fit_is_cut(void **state)
{
    (void)state;
    char bytes[] = "........!";
    oriel_text_t text = oriel_text_in(bytes, 8);
    assert_string_equal(bytes, "");
    oriel_text_add(&text, "%s %d", "ab", 12);
    assert_string_equal(bytes, "ab 12");
    oriel_text_add(&text, "3456");
    oriel_text_add(&text, "more");
    assert_string_equal(bytes, "ab 1234");
    assert_int_equal(text.used, 7);
    assert_int_equal(bytes[8], '!');
}

static void check_roll(int count, const char *expected)
{
    char bytes[128];
    oriel_text_t text = oriel_text_in(bytes, sizeof(bytes));
    oriel_rank_sample_t sample = {0};
    for (int rank = 1; rank <= count; rank++) {
        oriel_rank_sample_add(&sample, rank);
    }
    oriel_text_add_ranks(&text, &sample);
    assert_string_equal(bytes, expected);
}

static void a_sample_names_its_first_ranks(void **state)
{
    (void)state;
    check_roll(1, "rank 1");
    check_roll(2, "ranks 1 and 2");
    check_roll(8, "ranks 1, 2, 3, 4, 5, 6, 7 and 8");
    check_roll(9, "ranks 1, 2, 3, 4, 5, 6, 7, 8 and 1 more");
}

static void text_is_handed_over_whole_or_not_at_all(void **state)
{
    (void)state;
    char value[] = "old";
    assert_refused(oriel_text_hand_over("it", "new", value, 3), ORIEL_ERR_TRUNCATE, "needs 4");
    assert_string_equal(value, "old");
    assert_ok(oriel_text_hand_over("it", "new", value, 4));
    assert_string_equal(value, "new");
}

int test_text(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_does_not_fit_is_cut),
        cmocka_unit_test(a_sample_names_its_first_ranks),
        cmocka_unit_test(text_is_handed_over_whole_or_not_at_all),
    };
    return RUN_SUITE(tests);
}
