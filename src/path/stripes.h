/*
 * The locks that make accumulates atomic. A stripe covers every eighth stretch of 16 KiB of a
 * target's window, and is taken by whichever CPU applies an operation there. Several are taken in
 * ascending order, and a holder never polls.
 */
#ifndef ORIEL_PATH_STRIPES_H
#define ORIEL_PATH_STRIPES_H

#include "datatype/run.h"
#include "path/path.h"

enum { ORIEL_STRIPE_SHIFT = 14 };
#define ORIEL_STRIPE_WIDTH ((size_t)1 << ORIEL_STRIPE_SHIFT)

/* A bit for each stripe. */
typedef unsigned oriel_stripe_set_t;

static inline size_t oriel_stripe_at(size_t offset)
{
    return (offset >> ORIEL_STRIPE_SHIFT) % ORIEL_STRIPE_COUNT;
}

/* The stripes over a span that is not empty, and lies `offset` bytes into the window. */
static inline oriel_stripe_set_t oriel_stripes_over(ptrdiff_t offset, oriel_span_t span)
{
    const oriel_stripe_set_t all = (1U << ORIEL_STRIPE_COUNT) - 1;
    size_t low = (size_t)offset + (size_t)span.low;
    size_t high = (size_t)offset + (size_t)span.high;
    size_t count = ((high - 1) >> ORIEL_STRIPE_SHIFT) - (low >> ORIEL_STRIPE_SHIFT) + 1;
    if (count >= ORIEL_STRIPE_COUNT) {
        return all;
    }
    oriel_stripe_set_t set = ((1U << count) - 1) << oriel_stripe_at(low);
    return (set | set >> ORIEL_STRIPE_COUNT) & all;
}

static inline bool oriel_stripe_try(oriel_stripe_t *stripe, int rank)
{
    unsigned nobody = 0;
    return atomic_compare_exchange_strong_explicit(&stripe->holder, &nobody, (unsigned)rank + 1,
                                                   memory_order_acquire, memory_order_relaxed);
}

static inline void oriel_stripe_release(oriel_stripe_t *stripe)
{
    atomic_store_explicit(&stripe->holder, 0, memory_order_release);
}

/* Waits for the stripes of a target whose control block is mapped, unless the window is revoked. */
oriel_status_t oriel_stripes_take(const oriel_target_t *target, oriel_stripe_set_t set);

/* For handlers, which may have preempted the holder: takes all or none, and soon gives up. */
bool oriel_stripes_try(oriel_control_t *control, oriel_stripe_set_t set, int rank);

void oriel_stripes_release(oriel_control_t *control, oriel_stripe_set_t set);

#endif
