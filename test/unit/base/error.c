/* Error sentences, the names of statuses, and warnings. */
#include "base/log.h"
#include "unit/unit.h"

#include <pthread.h>
#include <stdio.h>

static void blame_prefixes_only_failures(void **state)
{
    (void)state;
    assert_int_equal(oriel_blame("call", oriel_fail_null("base")), ORIEL_ERR_NULL);
    assert_int_equal(oriel_blame("other", ORIEL_OK), ORIEL_OK);
    assert_string_equal(oriel_last_error(), "call: base is NULL");
}

static void a_long_sentence_loses_its_end(void **state)
{
    (void)state;
    oriel_blame("call", oriel_fail(ORIEL_ERR_LIMIT, "%0*d", 2 * ORIEL_ERROR_MAX, 1));
    assert_int_equal(strlen(oriel_last_error()), ORIEL_ERROR_MAX - 1);
    assert_memory_equal(oriel_last_error(), "call: 000", 9);
}

static void *fail_elsewhere(void *was_empty)
{
    *(bool *)was_empty = oriel_last_error()[0] == '\0';
    oriel_error_set("theirs");
    return NULL;
}

static void a_sentence_survives_other_threads_and_can_be_saved(void **state)
{
    (void)state;
    oriel_error_set("mine");
    pthread_t thread;
    bool was_empty = false;
    assert_int_equal(pthread_create(&thread, NULL, fail_elsewhere, &was_empty), 0);
    pthread_join(thread, NULL);
    assert_true(was_empty);

    oriel_saved_error_t saved;
    oriel_error_save(&saved);
    oriel_error_set("a later one");
    oriel_error_restore(&saved);
    assert_string_equal(oriel_last_error(), "mine");
}

static void the_first_failure_is_kept(void **state)
{
    (void)state;
    oriel_status_t first = ORIEL_OK;
    oriel_keep_first(&first, ORIEL_ERR_RANK);
    oriel_keep_first(&first, ORIEL_OK);
    oriel_keep_first(&first, ORIEL_ERR_SYNC);
    assert_int_equal(first, ORIEL_ERR_RANK);
}

static void unknown_fields_are_named(void **state)
{
    (void)state;
    assert_ok(oriel_check_fields(0x5, 0x7));
    assert_refused(oriel_check_fields(0x10000000009, 0x7), ORIEL_ERR_ARGUMENT, "0x10000000008,");
}

static void every_status_has_a_name(void **state)
{
    (void)state;
    for (int status = ORIEL_ERR_NULL; status <= ORIEL_ERR_SYSTEM; status++) {
        assert_memory_equal(oriel_status_name((oriel_status_t)status), "ORIEL_ERR_", 10);
    }
    assert_string_equal(oriel_status_name(ORIEL_ERR_RANGE), "ORIEL_ERR_RANGE");
    assert_string_equal(oriel_status_name((oriel_status_t)1000), "an unknown status");
    assert_string_equal(oriel_status_name((oriel_status_t)-1), "an unknown status");
}

static void the_headers_have_the_version_of_the_library(void **state)
{
    (void)state;
    char version[32];
    snprintf(version, sizeof(version), "%d.%d.%d", ORIEL_VERSION_MAJOR, ORIEL_VERSION_MINOR,
             ORIEL_VERSION_PATCH);
    assert_string_equal(oriel_version(), version);
}

static void measure_line(void *length, const char *line)
{
    assert_memory_equal(line, "oriel: 000", 10);
    *(size_t *)length = strlen(line);
}

static void a_warning_is_prefixed_and_bounded(void **state)
{
    (void)state;
    size_t length = 0;
    const oriel_log_t log = {.write = measure_line, .arg = &length};
    oriel_log(&log, "%04d", 1);
    assert_int_equal(length, strlen("oriel: 0001"));
    oriel_log(&log, "%0100000d", 1);
    assert_in_range(length, 1000, 99999);
}

int test_error(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blame_prefixes_only_failures),
        cmocka_unit_test(a_long_sentence_loses_its_end),
        cmocka_unit_test(a_sentence_survives_other_threads_and_can_be_saved),
        cmocka_unit_test(the_first_failure_is_kept),
        cmocka_unit_test(unknown_fields_are_named),
        cmocka_unit_test(every_status_has_a_name),
        cmocka_unit_test(the_headers_have_the_version_of_the_library),
        cmocka_unit_test(a_warning_is_prefixed_and_bounded),
    };
    return RUN_SUITE(tests);
}
