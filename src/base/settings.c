#include "base/settings.h"

#include "base/error.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static void store(oriel_settings_t *settings, const oriel_setting_row_t *row, int64_t value,
                  const char *text)
{
    void *field = (char *)settings + row->offset;
    switch (row->type.kind) {
    case ORIEL_VALUE_BOOL:
        *(bool *)field = value != 0;
        break;
    case ORIEL_VALUE_SIZE:
    case ORIEL_VALUE_ALIGNMENT:
    case ORIEL_VALUE_SECONDS:
        *(size_t *)field = (size_t)value;
        break;
    case ORIEL_VALUE_OUTPUT:
        ((oriel_output_t *)field)->enabled = value != 0;
        oriel_word_copy(((oriel_output_t *)field)->path, ORIEL_SETTING_VALUE_MAX,
                        value == ORIEL_OUTPUT_FILE ? text : "");
        break;
    case ORIEL_VALUE_TEXT:
        oriel_word_copy(field, ORIEL_TEXT_VALUE_MAX, text);
        break;
    default:
        *(int *)field = (int)value;
    }
}

static int64_t load(const oriel_settings_t *settings, const oriel_setting_row_t *row)
{
    const void *field = (const char *)settings + row->offset;
    switch (row->type.kind) {
    case ORIEL_VALUE_BOOL:
        return *(const bool *)field;
    case ORIEL_VALUE_SIZE:
    case ORIEL_VALUE_ALIGNMENT:
    case ORIEL_VALUE_SECONDS:
        return (int64_t)(*(const size_t *)field);
    case ORIEL_VALUE_OUTPUT:
        return ((const oriel_output_t *)field)->enabled;
    default:
        return *(const int *)field;
    }
}

/* Empty for a value that is stored as a number. */
static const char *stored_text(const oriel_settings_t *settings, const oriel_setting_row_t *row)
{
    const void *field = (const char *)settings + row->offset;
    if (row->type.kind == ORIEL_VALUE_OUTPUT) {
        return ((const oriel_output_t *)field)->path;
    }
    return row->type.kind == ORIEL_VALUE_TEXT ? field : "";
}

/* `label` is the name under which the user gave the value. */
static oriel_status_t assign(oriel_settings_t *settings, const oriel_setting_row_t *row,
                             const char *label, const char *text)
{
    int64_t value;
    if (!oriel_value_parse(&row->type, text, &value)) {
        return oriel_fail(ORIEL_ERR_SETTING, "%s is '%.64s', but must be %s", label, text,
                          row->info.values);
    }
    store(settings, row, value, text);
    return ORIEL_OK;
}

static bool is_exactly(const char *name, const char *own)
{
    return name == own || (name[0] == own[0] && strcmp(name, own) == 0);
}

static const oriel_setting_row_t *find_by(bool (*matches)(const char *, const char *),
                                          const char *name, bool hint)
{
    const oriel_setting_row_t *row;
    for (size_t i = 0; (row = oriel_setting_row(i)) != NULL; i++) {
        const char *own = hint ? row->info.hint : row->info.name;
        if (own != NULL && matches(name, own)) {
            break;
        }
    }
    return row;
}

/* A host reads every hint of every window, so the usual spelling is tried first. */
static const oriel_setting_row_t *find(const char *name, bool hint)
{
    const oriel_setting_row_t *row = find_by(is_exactly, name, hint);
    return row != NULL ? row : find_by(oriel_word_matches, name, hint);
}

static oriel_status_t refuse_unknown(const char *name, bool hint)
{
    return oriel_fail(ORIEL_ERR_SETTING, "there is no %s called '%.64s'", hint ? "hint" : "setting",
                      name);
}

oriel_status_t oriel_settings_set(oriel_settings_t *settings, const char *name, const char *value)
{
    if (name == NULL || value == NULL) {
        return oriel_fail_null("a setting's name or value");
    }
    const oriel_setting_row_t *row = find(name, false);
    return row == NULL ? refuse_unknown(name, false) : assign(settings, row, row->info.name, value);
}

oriel_status_t oriel_settings_set_hint(oriel_settings_t *settings, const char *name,
                                       const char *value, bool live)
{
    if (name == NULL || value == NULL) {
        return oriel_fail_null("a hint's name or value");
    }
    const oriel_setting_row_t *row = find(name, true);
    if (row == NULL) {
        return ORIEL_OK;
    }
    oriel_settings_t discarded;
    return assign(live && !row->changeable ? &discarded : settings, row, row->info.hint, value);
}

static oriel_status_t get(const oriel_settings_t *settings, const char *name, bool hint,
                          char *value, size_t size)
{
    if (name == NULL || value == NULL) {
        return oriel_fail_null(name == NULL ? "name" : "value");
    }
    const oriel_setting_row_t *row = find(name, hint);
    if (row == NULL) {
        return refuse_unknown(name, hint);
    }
    char formatted[ORIEL_SETTING_VALUE_MAX];
    const char *text = stored_text(settings, row);
    if (text[0] == '\0') {
        oriel_value_format(&row->type, load(settings, row), formatted);
        text = formatted;
    }
    return oriel_text_hand_over(name, text, value, size);
}

oriel_status_t oriel_settings_get(const oriel_settings_t *settings, const char *name, char *value,
                                  size_t size)
{
    return get(settings, name, false, value, size);
}

oriel_status_t oriel_settings_get_hint(const oriel_settings_t *settings, const char *name,
                                       char *value, size_t size)
{
    return get(settings, name, true, value, size);
}

static bool is_known_variable(const char *name, size_t length)
{
    const oriel_setting_row_t *row;
    for (size_t i = 0; (row = oriel_setting_row(i)) != NULL; i++) {
        const char *own = row->info.variable;
        if (own != NULL && strlen(own) == length && memcmp(own, name, length) == 0) {
            return true;
        }
    }
    return false;
}

static void warn_of_unknown_variables(const oriel_log_t *log)
{
    for (char **entry = environ; entry != NULL && *entry != NULL; entry++) {
        size_t length = strcspn(*entry, "=");
        if (strncasecmp(*entry, "ORIEL_", strlen("ORIEL_")) == 0 &&
            !is_known_variable(*entry, length)) {
            oriel_log(log, "%.*s is not a setting, and is ignored", (int)length, *entry);
        }
    }
}

static oriel_status_t load_row(oriel_settings_t *settings, const oriel_setting_row_t *row)
{
    const char *text = row->info.variable != NULL ? getenv(row->info.variable) : NULL;
    if (text != NULL && !oriel_word_matches(text, "")) {
        return assign(settings, row, row->info.variable, text);
    }
    return assign(settings, row, "a default", row->info.default_value);
}

oriel_status_t oriel_settings_load(oriel_settings_t *settings, const oriel_setting_t *overrides,
                                   size_t count, const oriel_log_t *log)
{
    if (overrides == NULL && count > 0) {
        return oriel_fail_null("settings");
    }
    warn_of_unknown_variables(log);

    oriel_status_t status = ORIEL_OK;
    for (size_t i = 0; status == ORIEL_OK && oriel_setting_row(i) != NULL; i++) {
        status = load_row(settings, oriel_setting_row(i));
    }
    for (size_t i = 0; status == ORIEL_OK && i < count; i++) {
        status = oriel_settings_set(settings, overrides[i].name, overrides[i].value);
    }
    return status;
}
