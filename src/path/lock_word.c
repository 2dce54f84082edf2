#include "path/lock_word.h"

#define QUEUED (UINT32_C(1) << 31)

static uint64_t count_up(uint64_t word, int shift)
{
    return (word & ~(ORIEL_LOCK_FIELD_MASK << shift)) |
           ((oriel_lock_field(word, shift) + 1) & ORIEL_LOCK_FIELD_MASK) << shift;
}

static bool enter_or_queue(_Atomic uint64_t *word, oriel_lock_mode_t mode,
                           oriel_lock_ticket_t *ticket)
{
    oriel_prefetch_to_write(word);
    uint64_t seen = atomic_load_explicit(word, memory_order_relaxed);
    bool enters;
    do {
        enters = oriel_lock_is_open(seen, mode);
    } while (!atomic_compare_exchange_weak(word, &seen,
                                           enters ? seen + oriel_lock_weight(mode)
                                                  : count_up(seen, ORIEL_LOCK_NEXT_SHIFT)));
    *ticket = enters ? 0 : QUEUED | (uint32_t)oriel_lock_field(seen, ORIEL_LOCK_NEXT_SHIFT);
    return enters;
}

static bool enter_in_turn(_Atomic uint64_t *word, oriel_lock_mode_t mode,
                          oriel_lock_ticket_t *ticket)
{
    uint64_t seen = atomic_load_explicit(word, memory_order_relaxed);
    while (oriel_lock_field(seen, ORIEL_LOCK_SERVING_SHIFT) == (*ticket & ~QUEUED) &&
           oriel_lock_admits(seen, mode)) {
        if (atomic_compare_exchange_weak(
                word, &seen, count_up(seen, ORIEL_LOCK_SERVING_SHIFT) + oriel_lock_weight(mode))) {
            *ticket = 0;
            return true;
        }
    }
    return false;
}

/* It counts as a reader from the start, so the writer that it waits for is the last. */
static bool pass(_Atomic uint64_t *word, oriel_lock_ticket_t *ticket)
{
    uint64_t seen = *ticket == 0 ? atomic_fetch_add(word, 1) : atomic_load(word);
    *ticket = (seen & ORIEL_LOCK_WRITER) != 0 ? QUEUED : 0;
    return *ticket == 0;
}

bool oriel_lock_word_try(_Atomic uint64_t *word, oriel_lock_mode_t mode,
                         oriel_lock_ticket_t *ticket)
{
    if (mode == ORIEL_LOCK_MODE_PASSING) {
        return pass(word, ticket);
    }
    return *ticket == 0 ? enter_or_queue(word, mode, ticket) : enter_in_turn(word, mode, ticket);
}

unsigned oriel_lock_word_inspect(const _Atomic uint64_t *word, bool *exclusive_p)
{
    uint64_t seen = atomic_load(word);
    *exclusive_p = (seen & ORIEL_LOCK_WRITER) != 0;
    return (unsigned)((oriel_lock_field(seen, ORIEL_LOCK_NEXT_SHIFT) -
                       oriel_lock_field(seen, ORIEL_LOCK_SERVING_SHIFT)) &
                      ORIEL_LOCK_FIELD_MASK);
}
