#include "tools/common/field.h"

#include "tools/common/quantity.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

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

bool field_choice(const field_t *field, const char *text, void *value, problem_t *problem)
{
    char known[256] = "";
    for (int i = 0; field->choices[i] != NULL; i++) {
        if (name_matches(text, field->choices[i])) {
            memcpy(value, &i, sizeof(i));
            return true;
        }
        size_t used = strlen(known);
        snprintf(known + used, sizeof(known) - used, "%s%s", i > 0 ? ", " : "", field->choices[i]);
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

bool field_read_list(const field_t *field, const char *text, void *value, field_reader_t *read_item,
                     problem_t *problem)
{
    do {
        char item[128];
        size_t length = strcspn(text, ",");
        if (length >= sizeof(item)) {
            return problem_refuse(problem, "'%.60s...' is too long", text);
        }
        memcpy(item, text, length);
        item[length] = '\0';
        if (!read_item(field, item, value, problem)) {
            return false;
        }
        text += length;
    } while (*text++ == ',');
    return true;
}
