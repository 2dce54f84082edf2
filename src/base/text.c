#include "base/text.h"

#include "base/bytes.h"
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void oriel_text_add(oriel_text_t *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text->bytes + text->used, text->size - text->used, format, arguments);
    va_end(arguments);
    text->used = oriel_min(text->used + (size_t)(length > 0 ? length : 0), text->size - 1);
}

void oriel_text_add_ranks(oriel_text_t *text, const oriel_rank_sample_t *sample)
{
    int named = (int)oriel_min((size_t)sample->count, ORIEL_COUNT_OF(sample->first));
    oriel_text_add(text, "rank%s %d", sample->count > 1 ? "s" : "", sample->first[0]);
    for (int i = 1; i < named; i++) {
        oriel_text_add(text, "%s%d", i + 1 == sample->count ? " and " : ", ", sample->first[i]);
    }
    if (named < sample->count) {
        oriel_text_add(text, " and %d more", sample->count - named);
    }
}

oriel_status_t oriel_text_hand_over(const char *name, const char *text, char *value, size_t size)
{
    size_t needed = strlen(text) + 1;
    if (needed > size) {
        return oriel_fail(ORIEL_ERR_TRUNCATE, "the value of %s needs %zu bytes, but has only %zu",
                          name, needed, size);
    }
    memcpy(value, text, needed);
    return ORIEL_OK;
}
