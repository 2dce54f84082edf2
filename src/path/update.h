/* What an accumulate does to memory once it has stripes or a seat. */
#ifndef ORIEL_PATH_UPDATE_H
#define ORIEL_PATH_UPDATE_H

#include "base/bytes.h"
#include "base/spin.h"
#include "datatype/run.h"

/* All buffers hold packed elements. */
typedef struct oriel_update {
    oriel_element_t element;
    oriel_kernel_t kernel;
    const void *source;   /* NULL if it only reads */
    const void *expected; /* if not NULL: one element in one row, updated only if it equals this */
    void *result;         /* NULL if it does not fetch; apart from the other buffers */
} oriel_update_t;

/* Returns whether it wrote. */
bool oriel_update_apply(const oriel_update_t *update, const oriel_run_t *runs, size_t count,
                        void *base);

/* The same for one row of whole elements. */
static ORIEL_INLINE bool oriel_update_row(const oriel_update_t *update, void *row, size_t size)
{
    if (update->result != NULL) {
        oriel_copy(update->result, row, size);
    }
    if (update->source == NULL ||
        (update->expected != NULL && !oriel_equal(row, update->expected, size))) {
        return false;
    }
    update->kernel(row, update->source, size, 1, 0);
    return true;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type */
#define ORIEL_DEFINE_UPDATE_WORD(name, type)                                                       \
    static ORIEL_INLINE void name(const oriel_update_t *update, _Atomic type *word)                \
    {                                                                                              \
        type old;                                                                                  \
        type new;                                                                                  \
        if (update->source == NULL) {                                                              \
            old = *word;                                                                           \
        } else if (update->expected != NULL) {                                                     \
            memcpy(&old, update->expected, sizeof(old));                                           \
            memcpy(&new, update->source, sizeof(new));                                             \
            atomic_compare_exchange_strong(word, &old, new);                                       \
        } else if (update->kernel == NULL) {                                                       \
            memcpy(&new, update->source, sizeof(new));                                             \
            old = atomic_fetch_add(word, new);                                                     \
        } else {                                                                                   \
            old = oriel_peek(word);                                                                \
            do {                                                                                   \
                new = old;                                                                         \
                update->kernel(&new, update->source, sizeof(new), 1, 0);                           \
            } while (!atomic_compare_exchange_weak(word, &old, new));                              \
        }                                                                                          \
        if (update->result != NULL) {                                                              \
            memcpy(update->result, &old, sizeof(old));                                             \
        }                                                                                          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/*
 * The same for one aligned element of 4 or 8 bytes, by an atomic instruction. Here a kernel of
 * NULL stands for the sum of integers. The result may be an operand's buffer.
 */
ORIEL_DEFINE_UPDATE_WORD(oriel_update_word32, uint32_t)
ORIEL_DEFINE_UPDATE_WORD(oriel_update_word64, uint64_t)

#endif
