/*
 * Each rank of a window has a control block, which holds its lock, the stripes and seats that make
 * its accumulates atomic, and the counters and the queue that signals change. Ranks on its node
 * work on the block directly. For the others, its owner does.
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

enum { ORIEL_STRIPE_COUNT = 8, ORIEL_SEAT_BITS = 4, ORIEL_BARRIER_COUNTERS = 32 };

typedef struct oriel_stripe {
    alignas(ORIEL_CACHE_LINE) atomic_uint holder; /* its rank + 1, or 0 */
} oriel_stripe_t;

typedef struct oriel_seat {
    /* 0, or its holder's rank + 1, times ORIEL_STRIPE_COUNT, plus the stripe that it works in. */
    alignas(ORIEL_CACHE_LINE) _Atomic uint64_t holder;
    atomic_bool used; /* its bit in `seats_used` is set */
} oriel_seat_t;

/* What one rank of the window has told the block's owner. Only that rank changes it. */
typedef struct oriel_marks {
    atomic_uint posts;
    atomic_uint completes;
    atomic_bool departed; /* it has closed its context with the window open */
} oriel_marks_t;

typedef struct oriel_control {
    oriel_stripe_t stripes[ORIEL_STRIPE_COUNT];
    oriel_seat_t seats[1 << ORIEL_SEAT_BITS];

    _Atomic uint64_t arrivals[ORIEL_COUNTER_COUNT]; /* the counters of notified access */
    alignas(ORIEL_CACHE_LINE) _Atomic uint64_t notices_pushed;
    alignas(ORIEL_CACHE_LINE) _Atomic uint64_t notices_popped;
    atomic_uint barriers;                            /* how many its owner has entered */
    alignas(ORIEL_CACHE_LINE) unsigned notice_shift; /* log2 of the queue's capacity */
    int ranks;
    atomic_uint seats_used;  /* a bit for each that has ever been taken */
    atomic_uint cooperation; /* whether its owner copies for an origin, or may */
    atomic_bool closing;     /* its owner will take no more notices */

    alignas(ORIEL_CACHE_LINE) atomic_uint barrier_counters[ORIEL_BARRIER_COUNTERS];

    alignas(ORIEL_CACHE_LINE) _Atomic uint64_t lock;
    /* By rank, so that a stall report can name them. The first ranks' share the lock's line. */
    atomic_bool holders[];
} oriel_control_t;

/* The marks follow by rank, and then the queue's cells. */
typedef struct oriel_notice_cell {
    _Atomic uint64_t turn;
    oriel_notice_t notice;
} oriel_notice_cell_t;

static inline size_t oriel_marks_offset(int ranks, int rank)
{
    return oriel_align_up(offsetof(oriel_control_t, holders) + (size_t)ranks, ORIEL_CACHE_LINE) +
           (size_t)rank * sizeof(oriel_marks_t);
}

static inline oriel_marks_t *oriel_control_marks(const oriel_control_t *control, int rank)
{
    return (void *)oriel_at(control, (ptrdiff_t)oriel_marks_offset(control->ranks, rank));
}

static inline size_t oriel_control_size(int ranks, size_t notices)
{
    size_t head = oriel_marks_offset(ranks, ranks);
    return oriel_align_up(head, ORIEL_CACHE_LINE) + notices * sizeof(oriel_notice_cell_t);
}

static inline oriel_notice_cell_t *oriel_notice_cells(oriel_control_t *control)
{
    return (void *)((char *)control + oriel_control_size(control->ranks, 0));
}

/* Sets up `size` bytes as a control block whose queue holds 2 to the power of `notice_shift`. */
static inline oriel_control_t *oriel_control_init(void *memory, size_t size, int ranks,
                                                  unsigned notice_shift)
{
    oriel_control_t *control = memset(memory, 0, size);
    control->ranks = ranks;
    control->notice_shift = notice_shift;
    return control;
}

/* The rest is for the block's owner. */

/* These three give a counter that signals raise. The owner remembers how many it has seen. */

static inline const atomic_uint *oriel_control_posts(const oriel_control_t *control, int rank)
{
    return &oriel_control_marks(control, rank)->posts;
}

static inline const atomic_uint *oriel_control_completes(const oriel_control_t *control, int rank)
{
    return &oriel_control_marks(control, rank)->completes;
}

static inline const atomic_uint *oriel_control_barrier_counter(const oriel_control_t *control,
                                                               size_t index)
{
    return &control->barrier_counters[index];
}

/* Whether such a counter has reached `value`. It may wrap around. */
static inline bool oriel_has_counted(const atomic_uint *counter, unsigned value)
{
    return (int)(atomic_load_explicit(counter, memory_order_acquire) - value) >= 0;
}

static inline bool oriel_control_has_departed(const oriel_control_t *control, int rank)
{
    return atomic_load_explicit(&oriel_control_marks(control, rank)->departed,
                                memory_order_acquire);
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
