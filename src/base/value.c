#include "base/value.h"

#include "base/bytes.h"
#include "base/clock.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <oriel/settings.h>
#include <stdio.h>
#include <string.h>

/* A stretch of text with no blanks at its ends. */
typedef struct token {
    const char *start;
    size_t length;
} token_t;

static token_t trim(const char *start, size_t length)
{
    while (length > 0 && isspace((unsigned char)start[0])) {
        start++;
        length--;
    }
    while (length > 0 && isspace((unsigned char)start[length - 1])) {
        length--;
    }
    return (token_t){start, length};
}

/* tolower() would depend on the program's locale. */
static int fold(char letter)
{
    if (letter >= 'A' && letter <= 'Z') {
        return letter - 'A' + 'a';
    }
    return letter == '-' ? '_' : letter;
}

static bool token_is(token_t token, const char *word)
{
    size_t i = 0;
    while (i < token.length && word[i] != '\0' && fold(token.start[i]) == fold(word[i])) {
        i++;
    }
    return i == token.length && word[i] == '\0';
}

bool oriel_word_matches(const char *text, const char *word)
{
    return token_is(trim(text, strlen(text)), word);
}

static int find_word(token_t token, const char *const *words)
{
    for (int i = 0; words[i] != NULL; i++) {
        if (token_is(token, words[i])) {
            return i;
        }
    }
    return -1;
}

static bool parse_bool(token_t token, int64_t *value_p)
{
    static const char *const words[] = {"0",     "1",    "no", "yes", "off", "on",
                                        "false", "true", "n",  "y",   NULL};
    int index = find_word(token, words);
    *value_p = index % 2;
    return index >= 0;
}

static bool parse_set(token_t token, const char *const *words, int64_t *value_p)
{
    *value_p = 0;
    if (token_is(token, "none")) {
        return true;
    }
    const char *end = token.start + token.length;
    for (const char *item = token.start;;) {
        const char *comma = memchr(item, ',', (size_t)(end - item));
        int index = find_word(trim(item, (size_t)((comma != NULL ? comma : end) - item)), words);
        if (index < 0) {
            return false;
        }
        *value_p |= INT64_C(1) << index;
        if (comma == NULL) {
            return true;
        }
        item = comma + 1;
    }
}

/* Takes the leading digits off the token. */
static bool parse_digits(token_t *token, int64_t *value_p)
{
    size_t used = 0;
    *value_p = 0;
    for (; used < token->length && isdigit((unsigned char)token->start[used]); used++) {
        if (__builtin_mul_overflow(*value_p, 10, value_p) ||
            __builtin_add_overflow(*value_p, token->start[used] - '0', value_p)) {
            return false;
        }
    }
    *token = (token_t){token->start + used, token->length - used};
    return used > 0;
}

static bool parse_size(token_t token, const oriel_value_type_t *type, int64_t *value_p)
{
    /* Three spellings for each power of 1024. */
    static const char *const units[] = {"",   "b",   "bytes", "k",  "kb",  "kib", "m",
                                        "mb", "mib", "g",     "gb", "gib", NULL};
    if (!parse_digits(&token, value_p)) {
        return false;
    }
    int unit = find_word(trim(token.start, token.length), units);
    return unit >= 0 && !__builtin_mul_overflow(*value_p, INT64_C(1) << (unit / 3 * 10), value_p) &&
           *value_p >= type->least && *value_p <= type->most;
}

static bool parse_seconds(token_t token, int64_t *value_p)
{
    int64_t scale = (int64_t)ORIEL_SECOND;
    if (!parse_digits(&token, value_p) || __builtin_mul_overflow(*value_p, scale, value_p) ||
        *value_p > INT64_MAX - scale) {
        return false;
    }
    size_t used = 0;
    if (token.length > 0 && token.start[0] == '.') {
        for (used = 1; used < token.length && isdigit((unsigned char)token.start[used]); used++) {
            scale /= 10;
            *value_p += (token.start[used] - '0') * scale;
            /* Less than a nanosecond must not become 0, which means never. */
            *value_p += *value_p == 0 && token.start[used] != '0';
        }
    }
    token = trim(token.start + used, token.length - used);
    return token_is(token, "") || token_is(token, "s");
}

static bool parse_output(token_t token, int64_t *value_p)
{
    size_t suffix = strlen(".json");
    if (token.length > suffix && token.length < ORIEL_SETTING_VALUE_MAX &&
        token_is((token_t){token.start + token.length - suffix, suffix}, ".json")) {
        *value_p = ORIEL_OUTPUT_FILE;
        return true;
    }
    return parse_bool(token, value_p);
}

void oriel_word_copy(char *to, size_t size, const char *text)
{
    token_t token = trim(text, strlen(text));
    size_t length = oriel_min(token.length, size - 1);
    memcpy(to, token.start, length);
    to[length] = '\0';
}

static bool parse_numa(token_t token, int64_t *value_p)
{
    if (token_is(token, "local")) {
        *value_p = ORIEL_NUMA_LOCAL;
        return true;
    }
    if (token_is(token, "interleave") || token_is(token, "interleaved")) {
        *value_p = ORIEL_NUMA_INTERLEAVE;
        return true;
    }
    return parse_digits(&token, value_p) && token.length == 0 && *value_p <= INT_MAX;
}

/* Where a choice can be "off", any word for no means that, and any word for yes the first word. */
static bool parse_choice(token_t token, const char *const *words, int64_t *value_p)
{
    *value_p = find_word(token, words);
    int off = find_word(trim("off", strlen("off")), words);
    if (*value_p < 0 && off >= 0 && parse_bool(token, value_p)) {
        *value_p = *value_p != 0 ? 0 : off;
    }
    return *value_p >= 0;
}

bool oriel_value_parse(const oriel_value_type_t *type, const char *text, int64_t *value_p)
{
    token_t token = trim(text, strlen(text));
    switch (type->kind) {
    case ORIEL_VALUE_BOOL:
        return parse_bool(token, value_p);
    case ORIEL_VALUE_CHOICE:
        return parse_choice(token, type->words, value_p);
    case ORIEL_VALUE_SET:
        return parse_set(token, type->words, value_p);
    case ORIEL_VALUE_SIZE:
        return parse_size(token, type, value_p);
    case ORIEL_VALUE_ALIGNMENT:
        return parse_size(token, type, value_p) && oriel_is_power_of_two((size_t)*value_p);
    case ORIEL_VALUE_NUMA:
        return parse_numa(token, value_p);
    case ORIEL_VALUE_TEXT:
        *value_p = 0;
        return token.length > 0 && token.length < ORIEL_TEXT_VALUE_MAX;
    case ORIEL_VALUE_SECONDS:
        return parse_seconds(token, value_p) || (parse_bool(token, value_p) && *value_p == 0);
    case ORIEL_VALUE_OUTPUT:
        return parse_output(token, value_p);
    }
    return false;
}

static void format_set(const char *const *words, int64_t value, char *text)
{
    snprintf(text, ORIEL_SETTING_VALUE_MAX, "none");
    size_t used = 0;
    for (int i = 0; words[i] != NULL; i++) {
        if ((value >> i & 1) != 0) {
            used += (size_t)snprintf(text + used, ORIEL_SETTING_VALUE_MAX - used, "%s%s",
                                     used > 0 ? "," : "", words[i]);
        }
    }
}

/* The decimal point of %g would depend on the program's locale. */
static void format_seconds(uint64_t time, char *text)
{
    int end = snprintf(text, ORIEL_SETTING_VALUE_MAX, "%" PRIu64 ".%09" PRIu64, time / ORIEL_SECOND,
                       time % ORIEL_SECOND);
    while (text[end - 1] == '0') {
        end--;
    }
    text[text[end - 1] == '.' ? end - 1 : end] = '\0';
}

void oriel_value_format(const oriel_value_type_t *type, int64_t value, char *text)
{
    const char *word = NULL;
    if (type->kind == ORIEL_VALUE_BOOL || type->kind == ORIEL_VALUE_OUTPUT) {
        word = value != 0 ? "true" : "false";
    } else if (type->kind == ORIEL_VALUE_CHOICE) {
        word = type->words[value];
    } else if (type->kind == ORIEL_VALUE_NUMA && value < 0) {
        word = value == ORIEL_NUMA_LOCAL ? "local" : "interleave";
    }

    if (word != NULL) {
        memcpy(text, word, strlen(word) + 1);
    } else if (type->kind == ORIEL_VALUE_SET) {
        format_set(type->words, value, text);
    } else if (type->kind == ORIEL_VALUE_SECONDS) {
        format_seconds((uint64_t)value, text);
    } else {
        snprintf(text, ORIEL_SETTING_VALUE_MAX, "%" PRId64, value);
    }
}
