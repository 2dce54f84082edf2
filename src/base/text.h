/* Text that is put together piece by piece in a buffer of fixed size, and cut if it is too long. */
#ifndef ORIEL_BASE_TEXT_H
#define ORIEL_BASE_TEXT_H

#include "base/compiler.h"

#include <oriel/status.h>

typedef struct oriel_text {
    char *bytes;
    size_t size;
    size_t used;
} oriel_text_t;

static inline oriel_text_t oriel_text_in(char *bytes, size_t size)
{
    bytes[0] = '\0';
    return (oriel_text_t){bytes, size, 0};
}

ORIEL_PRINTF(2, 3) void oriel_text_add(oriel_text_t *text, const char *format, ...);

/* Some ranks of a group: all are counted, and the first few kept. */
typedef struct oriel_rank_sample {
    int count;
    int first[8];
} oriel_rank_sample_t;

static inline void oriel_rank_sample_add(oriel_rank_sample_t *sample, int rank)
{
    if ((size_t)sample->count < ORIEL_COUNT_OF(sample->first)) {
        sample->first[sample->count] = rank;
    }
    sample->count++;
}

/* "rank 3", "ranks 1, 2 and 5", or "ranks 1, ... 8 and 40 more". The sample is not empty. */
void oriel_text_add_ranks(oriel_text_t *text, const oriel_rank_sample_t *sample);

/* Copies the value of `name` to a user's buffer, unless it is too small. */
oriel_status_t oriel_text_hand_over(const char *name, const char *text, char *value, size_t size);

#endif
