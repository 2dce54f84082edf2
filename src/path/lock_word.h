/*
 * A fair reader-writer lock in one word, which never blocks: a rank on the node works on it itself,
 * and the target does so for the others. Those who cannot enter at once take a ticket, and enter in
 * the order of their tickets.
 */
#ifndef ORIEL_PATH_LOCK_WORD_H
#define ORIEL_PATH_LOCK_WORD_H

#include "base/spin.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum oriel_lock_mode {
    ORIEL_LOCK_MODE_SHARED,
    ORIEL_LOCK_MODE_EXCLUSIVE,
    ORIEL_LOCK_MODE_PASSING, /* shared, and waits only for a writer that holds the lock */
    ORIEL_LOCK_MODE_COUNT
} oriel_lock_mode_t;

/* A place in the queue; 0 is none. */
typedef uint32_t oriel_lock_ticket_t;

/*
 * Tries to take the lock. If that fails, the caller has joined the queue, and must call again with
 * the same ticket until it succeeds. The ticket is 0 before the first call and after the last.
 */
bool oriel_lock_word_try(_Atomic uint64_t *word, oriel_lock_mode_t mode,
                         oriel_lock_ticket_t *ticket);

/* From the low end: the readers, the writer, the ticket being served, and the next ticket. */
enum { ORIEL_LOCK_FIELD_BITS = 21, ORIEL_LOCK_SERVING_SHIFT = 22, ORIEL_LOCK_NEXT_SHIFT = 43 };

#define ORIEL_LOCK_WRITER (UINT64_C(1) << ORIEL_LOCK_FIELD_BITS)
#define ORIEL_LOCK_FIELD_MASK (ORIEL_LOCK_WRITER - 1)

static inline uint64_t oriel_lock_field(uint64_t word, int shift)
{
    return word >> shift & ORIEL_LOCK_FIELD_MASK;
}

static inline uint64_t oriel_lock_weight(oriel_lock_mode_t mode)
{
    return mode == ORIEL_LOCK_MODE_EXCLUSIVE ? ORIEL_LOCK_WRITER : 1;
}

static inline bool oriel_lock_admits(uint64_t word, oriel_lock_mode_t mode)
{
    return (word & (ORIEL_LOCK_WRITER |
                    (mode == ORIEL_LOCK_MODE_EXCLUSIVE ? ORIEL_LOCK_FIELD_MASK : 0))) == 0;
}

static inline bool oriel_lock_is_open(uint64_t word, oriel_lock_mode_t mode)
{
    return oriel_lock_field(word, ORIEL_LOCK_NEXT_SHIFT) ==
               oriel_lock_field(word, ORIEL_LOCK_SERVING_SHIFT) &&
           oriel_lock_admits(word, mode);
}

/* Takes the lock if nobody is in the way or in the queue, and otherwise changes nothing. */
static inline bool oriel_lock_word_try_once(_Atomic uint64_t *word, oriel_lock_mode_t mode)
{
    oriel_prefetch_to_write(word);
    uint64_t seen = atomic_load_explicit(word, memory_order_relaxed);
    return oriel_lock_is_open(seen, mode) &&
           atomic_compare_exchange_strong(word, &seen, seen + oriel_lock_weight(mode));
}

/* The holder's accesses are then complete, so they also precede whatever it does next. */
static inline void oriel_lock_word_release(_Atomic uint64_t *word, oriel_lock_mode_t mode)
{
    atomic_fetch_sub(word, oriel_lock_weight(mode));
    oriel_fence_after_update();
}

/* For a report: how many are in the queue, and whether a writer holds it. */
unsigned oriel_lock_word_inspect(const _Atomic uint64_t *word, bool *exclusive_p);

#endif
