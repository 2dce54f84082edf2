#include "tools/common/field.h"

#include "tools/common/quantity.h"
#include "tools/common/text.h"

#include <ctype.h>
#include <inttypes.h>

static int fold(char letter)
{
    return letter == '_' || letter == ' ' ? '-' : tolower((unsigned char)letter);
}

bool name_matches(const char *text, const char *name)
{
    text += strspn(text, " \t");
    for (; *name != '\0'; text++, name++) {
        if (fold(*text) != fold(*name)) {
            return false;
        }
    }
    return text[strspn(text, " \t\r\n")] == '\0';
}

bool field_switch(const field_t *field, const char *text, void *value, problem_t *problem)
{
    static const char *const answers[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    (void)field;
    for (size_t i = 0; i < LENGTH_OF(answers); i++) {
        if (name_matches(text, answers[i])) {
            *(bool *)value = i % 2 == 1;
            return true;
        }
    }
    return problem_refuse(problem, "'%.60s' is neither true nor false", text);
}

bool field_text(const field_t *field, const char *text, void *value, problem_t *problem)
{
    (void)field;
    if (*text == '\0') {
        return problem_refuse(problem, "the value is empty");
    }
    *(const char **)value = text;
    return true;
}

bool field_word(const field_t *field, const char *text, void *value, problem_t *problem)
{
    size_t length = 0;
    (void)field;
    while (isalnum((unsigned char)text[length]) ||
           (length > 0 && (text[length] == '-' || text[length] == '_'))) {
        length++;
    }
    if (length == 0 || length >= WORD_SIZE || text[length] != '\0') {
        return problem_refuse(problem, "'%.60s' is not a word of up to %d letters, digits, - and _",
                              text, WORD_SIZE - 1);
    }
    memcpy(value, text, length + 1);
    return true;
}

bool field_choice(const field_t *field, const char *text, void *value, problem_t *problem)
{
    char known[256] = "";
    for (int i = 0; field->choices[i] != NULL; i++) {
        if (name_matches(text, field->choices[i])) {
            memcpy(value, &i, sizeof(i));
            return true;
        }
        TEXT_APPEND(known, "%s%s", i > 0 ? ", " : "", field->choices[i]);
    }
    return problem_refuse(problem, "'%.60s' is not one of %s", text, known);
}

static bool read_bounded(const field_t *field, const char *text, const dimension_t *dimension,
                         const char *unit, uint64_t *value_p, problem_t *problem)
{
    uint64_t number = 0;
    if (!quantity_read_whole(text, dimension, &number, problem)) {
        return false;
    }
    if (number < field->min || number > field->max) {
        return problem_refuse(problem, "'%.60s' is not between %" PRIu64 " and %" PRIu64 "%s", text,
                              field->min, field->max, unit);
    }
    *value_p = number;
    return true;
}

bool field_count(const field_t *field, const char *text, void *value, problem_t *problem)
{
    return read_bounded(field, text, &dimension_count, "", value, problem);
}

bool field_size(const field_t *field, const char *text, void *value, problem_t *problem)
{
    return read_bounded(field, text, &dimension_bytes, " bytes", value, problem);
}

bool field_duration(const field_t *field, const char *text, void *value, problem_t *problem)
{
    return read_bounded(field, text, &dimension_nanoseconds, " ns", value, problem);
}

bool field_percent(const field_t *field, const char *text, void *value, problem_t *problem)
{
    (void)field;
    return quantity_read(text, &dimension_percent, value, problem);
}

const field_t *field_find(const field_t *table, const char *name)
{
    for (const field_t *field = table; field->name != NULL; field++) {
        if (name_matches(name, field->name)) {
            return field;
        }
    }
    return NULL;
}

bool field_set(const field_t *field, const char *text, void *object, problem_t *problem)
{
    return field->read(field, text, (char *)object + field->offset, problem);
}

bool field_list(const field_t *field, const char *text, void *value, problem_t *problem)
{
    do {
        char item[128];
        size_t length = strcspn(text, ",");
        if (length >= sizeof(item)) {
            return problem_refuse(problem, "'%.60s...' is too long", text);
        }
        memcpy(item, text, length);
        item[length] = '\0';
        if (!field->read_item(field, item, value, problem)) {
            return false;
        }
        text += length;
    } while (*text++ == ',');
    return true;
}
