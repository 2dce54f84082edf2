/* The settings parser. An input is NAME=VALUE, and is tried as a setting, variable and hint. */
#include "base/settings.h"

#include "fuzz.h"
#include "memory/kind.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The ways in which a value comes in. */
typedef enum way { SETTING, HINT, LIVE_HINT } way_t;

static void count_warning(void *count, const char *line)
{
    (void)line;
    ++*(int *)count;
}

/* Loads with `entry` as the whole environment. */
static oriel_status_t load(oriel_settings_t *settings, char *entry, int *warnings_p)
{
    char **real = environ;
    char *entries[] = {entry, NULL};
    environ = entries;
    *warnings_p = 0;
    *settings = (oriel_settings_t){0};
    oriel_status_t status =
        oriel_settings_load(settings, NULL, 0, &(oriel_log_t){count_warning, warnings_p});
    environ = real;
    return status;
}

static const oriel_settings_t *defaults(void)
{
    static oriel_settings_t settings;
    int warnings;
    if (settings.slots == 0) {
        REQUIRE(load(&settings, NULL, &warnings) == ORIEL_OK && warnings == 0);
    }
    return &settings;
}

static const char *name_of(const oriel_setting_row_t *row, way_t way)
{
    return way == SETTING ? row->info.name : row->info.hint;
}

static const oriel_setting_row_t *find_row(const char *name, way_t way)
{
    const oriel_setting_row_t *row;
    for (size_t i = 0; (row = oriel_setting_row(i)) != NULL; i++) {
        if (name_of(row, way) != NULL && oriel_word_matches(name, name_of(row, way))) {
            break;
        }
    }
    return row;
}

static oriel_status_t set(oriel_settings_t *settings, way_t way, const char *name, const char *text)
{
    *settings = *defaults();
    return way == SETTING ? oriel_settings_set(settings, name, text)
                          : oriel_settings_set_hint(settings, name, text, way == LIVE_HINT);
}

static void show(const oriel_settings_t *settings, const oriel_setting_row_t *row, char *text)
{
    way_t way = row->info.name != NULL ? SETTING : HINT;
    REQUIRE((way == SETTING ? oriel_settings_get : oriel_settings_get_hint)(
                settings, name_of(row, way), text, ORIEL_SETTING_VALUE_MAX) == ORIEL_OK);
}

/* Whether every row but `except`, which may be NULL, reads the same in both. */
static bool agree(const oriel_settings_t *a, const oriel_settings_t *b,
                  const oriel_setting_row_t *except)
{
    if (memcmp((const char *)a, (const char *)b, sizeof(*a)) == 0) {
        return true;
    }
    const oriel_setting_row_t *row;
    for (size_t i = 0; (row = oriel_setting_row(i)) != NULL; i++) {
        char texts[2][ORIEL_SETTING_VALUE_MAX];
        show(a, row, texts[0]);
        show(b, row, texts[1]);
        if (row != except && strcmp(texts[0], texts[1]) != 0) {
            return false;
        }
    }
    return true;
}

/* The C library's reading of the same text is the reference. */
static void check_number(const oriel_setting_row_t *row, const char *text, const char *shown)
{
    char *unit;
    long double given = strtold(text, &unit);
    long double kept = strtold(shown, NULL);
    if (row->type.kind == ORIEL_VALUE_SECONDS) {
        REQUIRE(fabsl(given - kept) < 2e-9L);
        REQUIRE((given == 0) == (kept == 0)); /* 0 means never */
    } else if (row->type.kind == ORIEL_VALUE_SIZE || row->type.kind == ORIEL_VALUE_ALIGNMENT) {
        int power = strpbrk(unit, "kK") ? 1 : 0;
        power += (strpbrk(unit, "mM") ? 2 : 0) + (strpbrk(unit, "gG") ? 3 : 0);
        REQUIRE(kept == ldexpl(given, 10 * power));
        REQUIRE(kept >= (long double)row->type.least && kept <= (long double)row->type.most);
    }
}

static void check_other_spelling(const oriel_settings_t *settings, const oriel_setting_row_t *row,
                                 way_t way, const char *text)
{
    char spelled[FUZZ_INPUT_MAX + 8];
    snprintf(spelled, sizeof(spelled), " \t%s\n", text);
    bool keeps_case = row->type.kind == ORIEL_VALUE_TEXT || row->type.kind == ORIEL_VALUE_OUTPUT;
    for (char *letter = spelled; !keeps_case && *letter != '\0'; letter++) {
        *letter = (char)toupper((unsigned char)*letter);
    }
    oriel_settings_t other;
    REQUIRE(set(&other, way, name_of(row, way), spelled) == ORIEL_OK);
    REQUIRE(agree(settings, &other, NULL));
}

static void check_accepted(const oriel_settings_t *settings, const oriel_setting_row_t *row,
                           way_t way, const char *text)
{
    if (way == LIVE_HINT && !row->changeable) {
        REQUIRE(agree(settings, defaults(), NULL));
        return;
    }
    REQUIRE(agree(settings, defaults(), row));
    char shown[ORIEL_SETTING_VALUE_MAX];
    show(settings, row, shown);
    oriel_settings_t again;
    REQUIRE(set(&again, way, name_of(row, way), shown) == ORIEL_OK);
    REQUIRE(agree(settings, &again, NULL));
    check_number(row, text, shown);
    check_other_spelling(settings, row, way, text);
}

/* What is left of a list of memory kinds means the same, and loses nothing more. */
static void check_kinds(const char *given)
{
    const oriel_kind_set_t supported = UCS_BIT(UCS_MEMORY_TYPE_HOST) |
                                       UCS_BIT(UCS_MEMORY_TYPE_CUDA) |
                                       UCS_BIT(UCS_MEMORY_TYPE_CUDA_MANAGED);
    char list[ORIEL_TEXT_VALUE_MAX];
    memcpy(list, given, sizeof(list));
    oriel_kind_set_t kinds;
    if (oriel_kinds_from_mpi(supported, list, sizeof(list), &kinds) != ORIEL_OK) {
        REQUIRE(strcmp(list, given) == 0);
        return;
    }
    REQUIRE(kinds != 0 && (kinds & ~supported) == 0);
    char relisted[sizeof(list)];
    memcpy(relisted, list, sizeof(list));
    oriel_kind_set_t again;
    REQUIRE(oriel_kinds_from_mpi(supported, relisted, sizeof(relisted), &again) == ORIEL_OK);
    REQUIRE(again == kinds && strcmp(relisted, list) == 0);
}

/* A variable does what the setting does, except that an empty one is not set. */
static void check_variable(const oriel_settings_t *settings, oriel_status_t status,
                           const char *variable, const char *text)
{
    char entry[FUZZ_INPUT_MAX + 64];
    snprintf(entry, sizeof(entry), "%s=%s", variable, text);
    oriel_settings_t loaded;
    int warnings;
    REQUIRE(load(&loaded, entry, &warnings) == (oriel_word_matches(text, "") ? ORIEL_OK : status));
    REQUIRE(warnings == 0);
    REQUIRE(status != ORIEL_OK || agree(settings, &loaded, NULL));
}

static bool try_way(way_t way, const char *name, const char *text)
{
    const oriel_setting_row_t *row = find_row(name, way);
    oriel_settings_t settings;
    oriel_status_t status = set(&settings, way, name, text);
    if (row == NULL) {
        REQUIRE(status == (way == SETTING ? ORIEL_ERR_SETTING : ORIEL_OK));
        REQUIRE(agree(&settings, defaults(), NULL));
        return false;
    }
    if (status == ORIEL_OK) {
        check_accepted(&settings, row, way, text);
        check_kinds(settings.alloc_kinds);
    } else {
        REQUIRE(status == ORIEL_ERR_SETTING && agree(&settings, defaults(), NULL));
        REQUIRE(strstr(oriel_last_error(), name_of(row, way)) != NULL);
        REQUIRE(strstr(oriel_last_error(), row->info.values) != NULL);
    }
    if (way == SETTING) {
        check_variable(&settings, status, row->info.variable, text);
    }
    return status == ORIEL_OK;
}

static bool run(const char *input, size_t size)
{
    char *name = strndup(input, oriel_min(size, FUZZ_INPUT_MAX));
    REQUIRE(name != NULL);
    oriel_settings_t loaded;
    int warnings;
    oriel_status_t status = load(&loaded, name, &warnings);
    REQUIRE(status == ORIEL_OK || status == ORIEL_ERR_SETTING);
    REQUIRE(warnings == 0 || (status == ORIEL_OK && agree(&loaded, defaults(), NULL)));

    char *text = name;
    strsep(&text, "=");
    bool accepted = false;
    for (way_t way = SETTING; text != NULL && way <= LIVE_HINT; way++) {
        accepted |= try_way(way, name, text);
    }
    free(name);
    return accepted;
}

static void emit(fuzz_sink_t sink, const char *name, const char *text, bool accepted)
{
    fuzz_seed_t seed;
    seed.size = (size_t)snprintf(seed.bytes, sizeof(seed.bytes), "%s=%s", name, text);
    sink(seed.bytes, &seed, accepted);
}

static void make_seeds(fuzz_sink_t sink)
{
    static const struct {
        const char *name;
        const char *text;
        bool accepted;
    } cases[] = {
        {" Shared-Memory ", "off", true},
        {"path", "cross_memory", true},
        {"progress", "no", true},
        {"numa", "3", true},
        {"oriel_numa", "interleaved", true},
        {"numa", "2147483648", false},
        {"staging_size", "64 GiB", true},
        {"staging_size", "9007199254740992k", false},
        {"slots", "9223372036854775808", false},
        {"mpi_minimum_memory_alignment", "48", false},
        {"stall_seconds", "9223372035.999999999 s", true},
        {"stall_seconds", "off", true},
        {"stall_seconds", "0.0000000001", true},
        {"stall_seconds", "1 .5", false},
        {"profile", "out/profile.json", true},
        {"accumulate_ordering", "waw, rar", true},
        {"accumulate_ordering", "none", true},
        {"accumulate_ordering", "rar,", false},
        {"mpi_memory_alloc_kinds", "rocm,cuda:device, cuda:managed,cuda:host", true},
        {"ORIEL_SLOTS", "12", false},
        {"ORIEL_SLOT", "12", false},
    };
    for (size_t i = 0; i < ORIEL_COUNT_OF(cases); i++) {
        emit(sink, cases[i].name, cases[i].text, cases[i].accepted);
    }
    const oriel_setting_info_t *info;
    for (size_t i = 0; (info = oriel_setting_info(i)) != NULL; i++) {
        emit(sink, info->name != NULL ? info->name : info->hint, info->default_value, true);
    }
}

const fuzz_target_t fuzz_settings = {"settings", run, make_seeds};
