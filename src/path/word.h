/* Reading a word of this rank's own memory, which any path may be writing at that moment. */
#ifndef ORIEL_PATH_WORD_H
#define ORIEL_PATH_WORD_H

#include "path/path.h"

typedef struct oriel_word {
    const oriel_target_t *self;
    ptrdiff_t offset;
    size_t size; /* 4 or 8 */
    oriel_kind_t kind;
} oriel_word_t;

typedef union oriel_word_value {
    uint32_t narrow;
    uint64_t wide;
} oriel_word_value_t;

/* Refuses a word that this rank does not expose, or that is not aligned. */
oriel_status_t oriel_word_locate(oriel_target_t *self, ptrdiff_t disp, size_t size,
                                 oriel_word_t *word);

/* Takes no lock, and so may catch the kernel or a driver halfway through writing the word back. */
oriel_status_t oriel_word_peek(const oriel_word_t *word, oriel_word_value_t *value_p);

/* Is atomic against every accumulate, and has acquire order. */
oriel_status_t oriel_word_read(const oriel_word_t *word, oriel_word_value_t *value_p);

static inline oriel_range_t oriel_word_range(const oriel_word_t *word)
{
    return (oriel_range_t){(size_t)word->offset, (size_t)word->offset + word->size};
}

#endif
