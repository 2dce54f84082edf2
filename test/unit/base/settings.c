/* The table of settings, and how the environment, overrides and hints are laid over it. */
#include "base/settings.h"
#include "unit/unit.h"

#include <stdio.h>

static oriel_settings_t settings;
static char warnings[1024];

static void keep_warning(void *arg, const char *line)
{
    (void)arg;
    size_t used = strlen(warnings);
    snprintf(warnings + used, sizeof(warnings) - used, "%s\n", line);
}

static oriel_status_t load(const oriel_setting_t *overrides, size_t count)
{
    warnings[0] = '\0';
    return oriel_settings_load(&settings, overrides, count, &(oriel_log_t){.write = keep_warning});
}

static oriel_status_t load_with(const char *variable, const char *value,
                                const oriel_setting_t *override)
{
    setenv(variable, value, 1);
    oriel_status_t status = load(override, override != NULL);
    unsetenv(variable);
    return status;
}

/* A field that is too narrow for its row, or that two rows share, would not read back. */
static void every_default_parses_and_reads_back(void **state)
{
    (void)state;
    memset(&settings, 0xff, sizeof(settings));
    assert_ok(load(NULL, 0));
    assert_string_equal(warnings, "");
    const oriel_setting_row_t *row;
    for (size_t i = 0; (row = oriel_setting_row(i)) != NULL; i++) {
        const oriel_setting_info_t *info = &row->info;
        char text[ORIEL_SETTING_VALUE_MAX];
        assert_ok(info->name != NULL
                      ? oriel_settings_get(&settings, info->name, text, sizeof(text))
                      : oriel_settings_get_hint(&settings, info->hint, text, sizeof(text)));
        int64_t expected = 0;
        int64_t actual = 0;
        assert_true(oriel_value_parse(&row->type, info->default_value, &expected));
        assert_true(oriel_value_parse(&row->type, text, &actual));
        assert_int_equal(actual, expected);
    }
    assert_int_equal(settings.fragment_size, 64 * ORIEL_KIB);
}

static void rows_are_complete_and_have_fields_of_their_own(void **state)
{
    (void)state;
    const oriel_setting_row_t *row;
    for (size_t i = 0; (row = oriel_setting_row(i)) != NULL; i++) {
        const oriel_setting_info_t *info = &row->info;
        assert_ptr_equal(oriel_setting_info(i), info);
        assert_true(strlen(info->help) > 0 && strlen(info->values) > 0);
        if (info->name != NULL) {
            assert_memory_equal(info->variable, "ORIEL_", strlen("ORIEL_"));
            assert_true(oriel_word_matches(info->variable + strlen("ORIEL_"), info->name));
        }
        for (const char *const *word = row->type.words; word != NULL && *word != NULL; word++) {
            assert_non_null(strstr(info->values, *word));
        }
        for (size_t j = 0; j < i; j++) {
            assert_int_not_equal(oriel_setting_row(j)->offset, row->offset);
        }
    }
}

static void every_row_refuses_a_bad_value_by_the_name_that_was_used(void **state)
{
    (void)state;
    const oriel_setting_info_t *info;
    for (size_t i = 0; (info = oriel_setting_info(i)) != NULL; i++) {
        if (oriel_setting_row(i)->type.kind == ORIEL_VALUE_TEXT) {
            assert_refused(oriel_settings_set_hint(&settings, info->hint, " ", true),
                           ORIEL_ERR_SETTING, info->hint);
            continue; /* any other text is judged when a window is made */
        }
        if (info->name != NULL) {
            assert_refused(load_with(info->variable, "%s?", NULL), ORIEL_ERR_SETTING,
                           info->variable);
            assert_refused(oriel_settings_set(&settings, info->name, "%s?"), ORIEL_ERR_SETTING,
                           info->name);
        }
        if (info->hint != NULL) {
            assert_refused(oriel_settings_set_hint(&settings, info->hint, "%s?", true),
                           ORIEL_ERR_SETTING, info->hint);
        }
        assert_non_null(strstr(oriel_last_error(), "'%s?'"));
        assert_non_null(strstr(oriel_last_error(), info->values));
    }
}

static void words_mean_the_constants_of_their_names(void **state)
{
    (void)state;
    const struct {
        oriel_setting_t setting;
        const int *field;
        int value;
    } cases[] = {
        {{"path", "auto"}, &settings.path, ORIEL_FORCE_NOTHING},
        {{"path", "cross-memory"}, &settings.path, ORIEL_FORCE_CROSS_MEMORY},
        {{"path", "rdma"}, &settings.path, ORIEL_FORCE_RDMA},
        {{"path", "message"}, &settings.path, ORIEL_FORCE_MESSAGE},
        {{"exchange", "auto"}, &settings.exchange, ORIEL_EXCHANGE_AUTO},
        {{"exchange", "pmix"}, &settings.exchange, ORIEL_EXCHANGE_PMIX},
        {{"exchange", "ucx"}, &settings.exchange, ORIEL_EXCHANGE_UCX},
        {{"progress", "thread"}, &settings.progress, ORIEL_PROGRESS_THREAD},
        {{"progress", "off"}, &settings.progress, ORIEL_PROGRESS_OFF},
        {{"staging", "shared"}, &settings.staging, ORIEL_STAGING_SHARED},
        {{"staging", "endpoint"}, &settings.staging, ORIEL_STAGING_ENDPOINT},
    };
    for (size_t i = 0; i < ORIEL_COUNT_OF(cases); i++) {
        assert_ok(load(&cases[i].setting, 1));
        assert_int_equal(*cases[i].field, cases[i].value);
    }
}

static void overrides_beat_variables_which_beat_defaults(void **state)
{
    (void)state;
    assert_ok(load_with("ORIEL_SLOTS", "2k", NULL));
    assert_int_equal(settings.slots, 2048);
    assert_ok(load_with("ORIEL_SLOTS", "2k", &(oriel_setting_t){" SLOTS ", "7"}));
    assert_int_equal(settings.slots, 7);
    assert_ok(load_with("ORIEL_SLOTS", " ", NULL));
    assert_int_equal(settings.slots, 4096);
    assert_string_equal(warnings, "");
}

static void unknown_variables_get_a_warning(void **state)
{
    (void)state;
    assert_ok(load_with("ORIEL_SLOT", "1", NULL));
    assert_string_equal(warnings, "oriel: ORIEL_SLOT is not a setting, and is ignored\n");
    assert_ok(load_with("ORIEL_SLOTS_%n", "1", NULL));
    assert_non_null(strstr(warnings, "ORIEL_SLOTS_%n is not"));
    assert_ok(load_with("oriel_slots", "1", NULL));
    assert_non_null(strstr(warnings, "oriel_slots is not"));
    assert_int_equal(settings.slots, 4096);
    assert_ok(load_with("ORIELS", "1", NULL));
    assert_string_equal(warnings, "");
}

static void bad_overrides_are_refused_and_change_nothing(void **state)
{
    (void)state;
    assert_refused(load(&(oriel_setting_t){"slot", "1"}, 1), ORIEL_ERR_SETTING, "called 'slot'");
    assert_refused(load(&(oriel_setting_t){"no_locks", "1"}, 1), ORIEL_ERR_SETTING, "no setting");
    assert_refused(load(&(oriel_setting_t){NULL, "1"}, 1), ORIEL_ERR_NULL, "name");
    assert_refused(load(&(oriel_setting_t){"slots", NULL}, 1), ORIEL_ERR_NULL, "value");
    assert_refused(load(NULL, 1), ORIEL_ERR_NULL, "settings");
    assert_ok(load(NULL, 0));
    assert_refused(oriel_settings_set(&settings, "slots", "0"), ORIEL_ERR_SETTING, "slots is '0'");
    assert_int_equal(settings.slots, 4096);
}

static void a_live_window_takes_only_the_hints_that_can_change(void **state)
{
    (void)state;
    assert_ok(load(NULL, 0));
    assert_ok(oriel_settings_set_hint(&settings, "no_locks", "true", true));
    assert_ok(oriel_settings_set_hint(&settings, "same_size", "true", true));
    assert_true(settings.no_locks && !settings.same_size);
    assert_ok(oriel_settings_set_hint(&settings, "same_size", "true", false));
    assert_true(settings.same_size);
    assert_ok(oriel_settings_set_hint(&settings, "slots", "1", false));
    assert_int_equal(settings.slots, 4096);
}

static void a_value_is_written_only_if_it_fits(void **state)
{
    (void)state;
    char text[] = "....";
    assert_ok(load(NULL, 0));
    assert_refused(oriel_settings_get(&settings, "path", text, 4), ORIEL_ERR_TRUNCATE, "needs 5");
    assert_refused(oriel_settings_get_hint(&settings, "path", text, 5), ORIEL_ERR_SETTING,
                   "no hint called 'path'");
    assert_string_equal(text, "....");
    assert_ok(oriel_settings_get(&settings, "path", text, 5));
    assert_string_equal(text, "auto");
}

int test_settings(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_default_parses_and_reads_back),
        cmocka_unit_test(rows_are_complete_and_have_fields_of_their_own),
        cmocka_unit_test(every_row_refuses_a_bad_value_by_the_name_that_was_used),
        cmocka_unit_test(words_mean_the_constants_of_their_names),
        cmocka_unit_test(overrides_beat_variables_which_beat_defaults),
        cmocka_unit_test(unknown_variables_get_a_warning),
        cmocka_unit_test(bad_overrides_are_refused_and_change_nothing),
        cmocka_unit_test(a_live_window_takes_only_the_hints_that_can_change),
        cmocka_unit_test(a_value_is_written_only_if_it_fits),
    };
    return RUN_SUITE(tests);
}
