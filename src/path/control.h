/*
 * Each rank of a window has a control block, which holds its lock, the stripes that make its
 * accumulates atomic, and the counters and the queue that signals change. Ranks on its node work on
 * the block directly. For the others, its owner does.
 */
#ifndef ORIEL_PATH_CONTROL_H
#define ORIEL_PATH_CONTROL_H

#include "base/bytes.h"
#include "base/spin.h"

#include <oriel/notify.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

enum { ORIEL_STRIPE_COUNT = 8, ORIEL_BARRIER_ROUNDS = 32 };

typedef struct oriel_stripe {
    alignas(ORIEL_CACHE_LINE) atomic_uint holder; /* its rank + 1, or 0 */
} oriel_stripe_t;

typedef struct oriel_control {
    alignas(ORIEL_CACHE_LINE) _Atomic uint64_t lock;
    oriel_stripe_t stripes[ORIEL_STRIPE_COUNT];

    _Atomic uint64_t arrivals[ORIEL_COUNTER_COUNT]; /* the counters of notified access */
    alignas(ORIEL_CACHE_LINE) _Atomic uint64_t notices_pushed;
    alignas(ORIEL_CACHE_LINE) _Atomic uint64_t notices_popped;
    atomic_uint barriers;                            /* how many its owner has entered */
    alignas(ORIEL_CACHE_LINE) unsigned notice_shift; /* log2 of the queue's capacity */
    atomic_uint cooperation; /* whether its owner copies for an origin, or may */
    atomic_bool closing;     /* its owner will take no more notices */

    /* Each has one writer. For signals, the owner remembers how many it has seen. */
    alignas(ORIEL_CACHE_LINE) atomic_uint counters[];
} oriel_control_t;

/* The queue's cells follow the counters. */
typedef struct oriel_notice_cell {
    _Atomic uint64_t turn;
    oriel_notice_t notice;
} oriel_notice_cell_t;

static inline size_t oriel_barrier_counter(unsigned round)
{
    return round;
}

/*
 * Counts the ranks that closed their context after that many barriers. Its parity is enough, since
 * no rank is more than one barrier ahead of one that has left.
 */
static inline size_t oriel_departure_counter(unsigned barriers)
{
    return ORIEL_BARRIER_ROUNDS + barriers % 2;
}

static inline size_t oriel_post_counter(int sender)
{
    return ORIEL_BARRIER_ROUNDS + 2 + 4 * (size_t)sender;
}

static inline size_t oriel_complete_counter(int sender)
{
    return oriel_post_counter(sender) + 1;
}

/* 1 while that rank holds the lock, so that a stall report can name it. */
static inline size_t oriel_holder_mark(int rank)
{
    return oriel_post_counter(rank) + 2;
}

/* 1 once that rank has closed its context with the window open. */
static inline size_t oriel_departure_mark(int rank)
{
    return oriel_post_counter(rank) + 3;
}

static inline size_t oriel_counter_count(int ranks)
{
    return oriel_post_counter(ranks);
}

static inline size_t oriel_control_size(int ranks, size_t notices)
{
    size_t head = sizeof(oriel_control_t) + oriel_counter_count(ranks) * sizeof(atomic_uint);
    return oriel_align_up(head, ORIEL_CACHE_LINE) + notices * sizeof(oriel_notice_cell_t);
}

static inline oriel_notice_cell_t *oriel_notice_cells(oriel_control_t *control, int ranks)
{
    return (void *)((char *)control + oriel_control_size(ranks, 0));
}

/* Sets up `size` bytes as a control block whose queue holds 2 to the power of `notice_shift`. */
static inline oriel_control_t *oriel_control_init(void *memory, size_t size, unsigned notice_shift)
{
    oriel_control_t *control = memset(memory, 0, size);
    control->notice_shift = notice_shift;
    return control;
}

/* The rest is for the block's owner. */

/* Whether a counter has reached `value`. It may wrap around. */
static inline bool oriel_control_has_counted(const oriel_control_t *control, size_t counter,
                                             unsigned value)
{
    unsigned count = atomic_load_explicit(&control->counters[counter], memory_order_acquire);
    return (int)(count - value) >= 0;
}

static inline uint64_t oriel_control_arrivals(const oriel_control_t *control, unsigned counter)
{
    return atomic_load_explicit(&control->arrivals[counter], memory_order_acquire);
}

static inline unsigned oriel_control_barriers(const oriel_control_t *control)
{
    return oriel_peek(&control->barriers);
}

static inline void oriel_control_set_barriers(oriel_control_t *control, unsigned barriers)
{
    oriel_poke(&control->barriers, barriers);
}

/* From now on, notices that find the queue full are dropped, since nobody will take one. */
static inline void oriel_control_close_queue(oriel_control_t *control)
{
    control->closing = true;
}

#endif
