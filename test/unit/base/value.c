/* Every spelling of every kind of value, and what is no value. */
#include "base/value.h"
#include "unit/unit.h"

#include <inttypes.h>
#include <oriel/settings.h>

#define TEXTS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The first text is also how the value is written. */
static void accepts(const oriel_value_type_t *type, int64_t expected, const char *const *texts)
{
    char written[ORIEL_SETTING_VALUE_MAX];
    oriel_value_format(type, expected, written);
    assert_string_equal(written, texts[0]);
    for (; *texts != NULL; texts++) {
        int64_t value = 0;
        if (!oriel_value_parse(type, *texts, &value) || value != expected) {
            fail_msg("'%s' should mean %" PRId64, *texts, expected);
        }
    }
}

static void refuses(const oriel_value_type_t *type, const char *const *texts)
{
    for (; *texts != NULL; texts++) {
        int64_t value;
        if (oriel_value_parse(type, *texts, &value)) {
            fail_msg("'%s' was taken for %" PRId64, *texts, value);
        }
    }
}

static void words_match_as_people_mean_them(void **state)
{
    (void)state;
    assert_true(oriel_word_matches(" \tShared-MEMORY\n", "shared_memory"));
    assert_true(oriel_word_matches("  ", ""));
    assert_false(oriel_word_matches("shared", "shared_memory"));
    assert_false(oriel_word_matches("shared_memory", "shared"));
    assert_false(oriel_word_matches("shared memory", "shared_memory"));
}

static void booleans(void **state)
{
    (void)state;
    const oriel_value_type_t type = {.kind = ORIEL_VALUE_BOOL};
    accepts(&type, 1, TEXTS("true", "1", "yes", "on", "y", "TRUE", " On "));
    accepts(&type, 0, TEXTS("false", "0", "no", "off", "n", "False", "\tNO"));
    refuses(&type, TEXTS("", " ", "2", "-1", "01", "tru", "truer", "o n", "yes,no", "\xff"));
}

static void choices(void **state)
{
    (void)state;
    const oriel_value_type_t type = {.kind = ORIEL_VALUE_CHOICE,
                                     .words = TEXTS("auto", "cross-memory")};
    accepts(&type, 0, TEXTS("auto", " AUTO "));
    accepts(&type, 1, TEXTS("cross-memory", "Cross_Memory"));
    refuses(&type, TEXTS("", "cross", "0", "1", "off", "auto,auto"));
}

static void a_choice_with_off_also_takes_booleans(void **state)
{
    (void)state;
    const oriel_value_type_t type = {.kind = ORIEL_VALUE_CHOICE,
                                     .words = TEXTS("thread", "other", "off")};
    accepts(&type, 0, TEXTS("thread", "1", "yes", "on", "true"));
    accepts(&type, 1, TEXTS("other"));
    accepts(&type, 2, TEXTS("off", "0", "no", "false"));
    refuses(&type, TEXTS("", "2", "threads"));
}

static void sets(void **state)
{
    (void)state;
    const oriel_value_type_t type = {.kind = ORIEL_VALUE_SET, .words = TEXTS("rar", "raw", "war")};
    accepts(&type, 0, TEXTS("none", " None "));
    accepts(&type, 2, TEXTS("raw", "raw,raw"));
    accepts(&type, 5, TEXTS("rar,war", " WAR , rar "));
    refuses(&type, TEXTS("", ",", "rar,", ",rar", "rar,,raw", "rar raw", "none,rar", "rar,waw"));
}

static void sizes(void **state)
{
    (void)state;
    const oriel_value_type_t type = {.kind = ORIEL_VALUE_SIZE, .most = INT64_MAX};
    accepts(&type, 0, TEXTS("0", "0G"));
    accepts(&type, 10, TEXTS("10", "010", "10b", "10 bytes"));
    accepts(&type, 4096, TEXTS("4096", "4k", "4K", "4kb", "4KiB", " 4 kB "));
    accepts(&type, 3 << 20, TEXTS("3145728", "3m", "3MB", "3MiB", "3072k"));
    accepts(&type, INT64_C(5) << 30, TEXTS("5368709120", "5g", "5GB", "5GiB"));
    accepts(&type, INT64_MAX, TEXTS("9223372036854775807"));
    refuses(&type, TEXTS("", "k", "-1", "+1", "1.5k", "0x10", "1e3", "4kk", "4 4", "4ki"));
    refuses(&type, TEXTS("9223372036854775808", "18446744073709551617", "17179869184G"));
}

static void a_range_includes_its_ends(void **state)
{
    (void)state;
    const oriel_value_type_t type = {.kind = ORIEL_VALUE_SIZE, .least = 256, .most = 1024};
    accepts(&type, 256, TEXTS("256"));
    accepts(&type, 1024, TEXTS("1024", "1k"));
    refuses(&type, TEXTS("255", "1025", "256k"));
}

static void alignments(void **state)
{
    (void)state;
    const oriel_value_type_t type = {.kind = ORIEL_VALUE_ALIGNMENT, .most = 4096};
    accepts(&type, 1, TEXTS("1"));
    accepts(&type, 4096, TEXTS("4096", "4k"));
    refuses(&type, TEXTS("0", "3", "3k", "8k"));
}

static void numa_placements(void **state)
{
    (void)state;
    const oriel_value_type_t type = {.kind = ORIEL_VALUE_NUMA};
    accepts(&type, ORIEL_NUMA_LOCAL, TEXTS("local", "LOCAL"));
    accepts(&type, ORIEL_NUMA_INTERLEAVE, TEXTS("interleave", "Interleaved"));
    accepts(&type, 0, TEXTS("0"));
    accepts(&type, 12, TEXTS("12", " 12 "));
    refuses(&type, TEXTS("", "-1", "-2", "1k", "0,1", "2147483648", "node0"));
}

static void seconds(void **state)
{
    (void)state;
    const oriel_value_type_t type = {.kind = ORIEL_VALUE_SECONDS};
    accepts(&type, 0, TEXTS("0", "0.0", "off", "no"));
    accepts(&type, 1, TEXTS("0.000000001", "0.0000000019"));
    accepts(&type, 250000000, TEXTS("0.25", " 0.250 s "));
    accepts(&type, 60000000000, TEXTS("60", "60.", "60s"));
    refuses(&type, TEXTS("", "-1", "on", "1,5", "1.2.3", "1e3", "1 min", "9223372037"));
}

static void outputs(void **state)
{
    (void)state;
    const oriel_value_type_t type = {.kind = ORIEL_VALUE_OUTPUT};
    accepts(&type, 0, TEXTS("false", "0"));
    accepts(&type, 1, TEXTS("true", "1"));
    int64_t value = 0;
    assert_true(oriel_value_parse(&type, " a b/p.JSON ", &value));
    assert_int_equal(value, ORIEL_OUTPUT_FILE);
    refuses(&type, TEXTS("", ".json", "p.txt", "p.json.gz", "2"));
}

static void free_text_has_a_limit(void **state)
{
    (void)state;
    const oriel_value_type_t type = {.kind = ORIEL_VALUE_TEXT};
    char text[ORIEL_TEXT_VALUE_MAX + 1] = {0};
    int64_t value = 0;
    memset(text, 'x', ORIEL_TEXT_VALUE_MAX);
    assert_true(oriel_value_parse(&type, text + 1, &value));
    refuses(&type, TEXTS("", "  ", text));

    oriel_word_copy(text, 4, "  a bc ");
    assert_string_equal(text, "a b");
}

int test_value(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_match_as_people_mean_them),
        cmocka_unit_test(booleans),
        cmocka_unit_test(choices),
        cmocka_unit_test(a_choice_with_off_also_takes_booleans),
        cmocka_unit_test(sets),
        cmocka_unit_test(sizes),
        cmocka_unit_test(a_range_includes_its_ends),
        cmocka_unit_test(alignments),
        cmocka_unit_test(numa_placements),
        cmocka_unit_test(seconds),
        cmocka_unit_test(outputs),
        cmocka_unit_test(free_text_has_a_limit),
    };
    return RUN_SUITE(tests);
}
