/*
 * The locks that make accumulates atomic. A stripe covers every eighth stretch of 16 KiB of a
 * target's window, and is taken by whichever CPU applies an operation there. Several are taken in
 * ascending order, and a holder never polls.
 *
 * An update of one word needs no stripe against its like, as it is one atomic instruction. To keep
 * clear of a stripe's holder it takes a seat instead, which is a lock on a cache line that other
 * ranks seldom write. It then looks that the stripe is free, and whoever takes a stripe then looks
 * that no seat names it. So at least one of the two sees the other.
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

static inline oriel_stripe_set_t oriel_stripes_over_piece(ptrdiff_t offset,
                                                          const oriel_piece_t *piece)
{
    oriel_span_t span;
    size_t size;
    oriel_runs_measure(piece->runs, piece->count, &span, &size);
    return oriel_stripes_over(offset, span);
}

static inline bool oriel_stripe_try(oriel_stripe_t *stripe, int rank)
{
    return atomic_compare_exchange_strong(&stripe->holder, &(unsigned){0}, (unsigned)rank + 1);
}

static inline void oriel_stripe_release(oriel_stripe_t *stripe)
{
    atomic_store_explicit(&stripe->holder, 0, memory_order_release);
}

/* Returns a rank that has a seat in one of those stripes, or -1. */
static inline int oriel_stripes_seated(const oriel_control_t *control, oriel_stripe_set_t set)
{
    for (unsigned left = control->seats_used; left != 0; left &= left - 1) {
        uint64_t holder = control->seats[__builtin_ctz(left)].holder;
        if (holder != 0 && (set >> holder % ORIEL_STRIPE_COUNT & 1) != 0) {
            return (int)(holder / ORIEL_STRIPE_COUNT) - 1;
        }
    }
    return -1;
}

static inline void oriel_seat_release(oriel_seat_t *seat)
{
    atomic_store_explicit(&seat->holder, 0, memory_order_release);
}

/* Returns NULL if the rank's seat or that stripe is taken. Ranks on a node differ by any stride. */
static ORIEL_INLINE oriel_seat_t *oriel_seat_try(oriel_control_t *control, size_t stripe, int rank)
{
    const uint32_t golden_ratio = 0x9E3779B9;
    unsigned index = (uint32_t)rank * golden_ratio >> (32 - ORIEL_SEAT_BITS);
    oriel_seat_t *seat = &control->seats[index];
    if (ORIEL_UNLIKELY(!seat->used)) {
        control->seats_used |= 1U << index;
        seat->used = true;
    }
    uint64_t holder = ((uint64_t)rank + 1) * ORIEL_STRIPE_COUNT + stripe;
    if (ORIEL_UNLIKELY(!atomic_compare_exchange_strong(&seat->holder, &(uint64_t){0}, holder))) {
        return NULL;
    }
    if (ORIEL_UNLIKELY(control->stripes[stripe].holder != 0)) {
        oriel_seat_release(seat);
        return NULL;
    }
    return seat;
}

/* Waits for the stripes of a target whose control block is mapped, unless the window is revoked. */
oriel_status_t oriel_stripes_take(const oriel_target_t *target, oriel_stripe_set_t set);

/* For handlers, which may have preempted the holder: takes all or none, and soon gives up. */
bool oriel_stripes_try(oriel_control_t *control, oriel_stripe_set_t set, int rank);

void oriel_stripes_release(oriel_control_t *control, oriel_stripe_set_t set);

#endif
