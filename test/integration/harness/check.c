#include "check.h"

#include "job.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static _Thread_local char note[160];

void check_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof(note), format, arguments);
    va_end(arguments);
}

void check_fail(place_t place, const char *format, ...)
{
    char values[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(values, sizeof(values), format, arguments);
    va_end(arguments);
    fprintf(stderr,
            "FAILED on rank %d of %d in %s [%s %s] %s\n  %s:%d: %s\n  %s\n  last error: %s\n",
            job.rank, job.size, job.case_name, flavor_name(job.flavor), sync_name(job.sync), note,
            place.file, place.line, place.text, values, oriel_last_error());
    /* Exit handlers could wait for the other ranks, which the launcher is about to end. */
    _exit(EXIT_FAILURE);
}

void check_equal(place_t place, intmax_t actual, intmax_t wanted)
{
    if (actual != wanted) {
        check_fail(place, "got %jd (%#jx), wanted %jd (%#jx)", actual, (uintmax_t)actual, wanted,
                   (uintmax_t)wanted);
    }
}

void check_at_most(place_t place, intmax_t actual, intmax_t limit)
{
    if (actual > limit) {
        check_fail(place, "got %jd, wanted at most %jd", actual, limit);
    }
}

void check_text(place_t place, const char *actual, const char *wanted)
{
    if (strcmp(actual, wanted) != 0) {
        check_fail(place, "got \"%s\", wanted \"%s\"", actual, wanted);
    }
}

static _Noreturn void fail_at_byte(place_t place, size_t index, size_t size, int actual, int wanted)
{
    check_fail(place, "byte %zu of %zu is 0x%02x, wanted 0x%02x", index, size, (unsigned)actual,
               (unsigned)wanted);
}

void check_bytes(place_t place, const void *actual, const void *wanted, size_t size)
{
    if (size == 0 || memcmp(actual, wanted, size) == 0) {
        return;
    }
    const unsigned char *left = actual;
    const unsigned char *right = wanted;
    size_t index = 0;
    while (index < size - 1 && left[index] == right[index]) {
        index++;
    }
    fail_at_byte(place, index, size, left[index], right[index]);
}

void check_blank(place_t place, const void *actual, size_t size)
{
    const unsigned char *bytes = actual;
    if (size == 0 || (bytes[0] == BLANK && memcmp(bytes, bytes + 1, size - 1) == 0)) {
        return;
    }
    size_t index = 0;
    while (index < size - 1 && bytes[index] == BLANK) {
        index++;
    }
    fail_at_byte(place, index, size, bytes[index], BLANK);
}

static uint64_t pattern_word(size_t offset, int seed)
{
    return (offset + 1) * 0x9E3779B97F4A7C15U + ((uint64_t)seed + 1) * 0xD1B54A32D192ED03U;
}

void pattern_fill(void *buffer, size_t size, int seed)
{
    unsigned char *bytes = buffer;
    size_t offset = 0;
    for (; size - offset >= sizeof(uint64_t); offset += sizeof(uint64_t)) {
        uint64_t word = pattern_word(offset, seed);
        memcpy(bytes + offset, &word, sizeof(word));
    }
    if (offset < size) {
        uint64_t word = pattern_word(offset, seed);
        memcpy(bytes + offset, &word, size - offset);
    }
}

void check_pattern(place_t place, const void *actual, size_t size, int seed)
{
    void *wanted = pattern_buffer(size, seed);
    check_bytes(place, actual, wanted, size);
    free(wanted);
}

void *blank_buffer(size_t size)
{
    void *buffer = malloc(size + 1);
    CHECK(buffer != NULL);
    return memset(buffer, BLANK, size);
}

void *pattern_buffer(size_t size, int seed)
{
    void *buffer = malloc(size + 1);
    CHECK(buffer != NULL);
    pattern_fill(buffer, size, seed);
    return buffer;
}

/* True if the sentence has `word`, and not just as a part of a longer name or number. */
static bool sentence_has_word(const char *word)
{
    const char *sentence = oriel_last_error();
    for (const char *hit = strstr(sentence, word); hit != NULL; hit = strstr(hit + 1, word)) {
        char after = hit[strlen(word)];
        bool starts = hit == sentence || !isalnum((unsigned char)hit[-1]);
        if (starts && !isalnum((unsigned char)after) && after != '_') {
            return true;
        }
    }
    return false;
}

void check_refused(place_t place, oriel_status_t actual, oriel_status_t wanted)
{
    check_status(place, actual, wanted);
    char call[64];
    snprintf(call, sizeof(call), "%.*s", (int)strcspn(place.text, "("), place.text);
    if (strncmp(call, "oriel_", strlen("oriel_")) == 0 && !sentence_has_word(call)) {
        check_fail(place, "the sentence does not name %s", call);
    }
}

void check_says(place_t place, const char *text)
{
    if (strcasestr(oriel_last_error(), text) == NULL) {
        check_fail(place, "the sentence does not say \"%s\"", text);
    }
}

void check_says_number(place_t place, intmax_t number)
{
    char text[32];
    snprintf(text, sizeof(text), "%jd", number);
    if (!sentence_has_word(text)) {
        check_fail(place, "the sentence does not say %s", text);
    }
}

void check_says_address(place_t place, uintptr_t address)
{
    char text[32];
    snprintf(text, sizeof(text), "0x%" PRIxPTR, address);
    if (!sentence_has_word(text)) {
        check_says_number(place, (intmax_t)address);
    }
}
