/*
 * No access overtakes an earlier one of its origin to the same bytes by taking another path. MPI
 * does not ask for that, but programs rely on it: ARMCI-MPI reads back after only a local flush.
 *
 * A link's footprint is the bytes that its outstanding accesses touch, for each way in which
 * they travel. An access that could pass one of them completes the link first. Needs the lock.
 */
#ifndef ORIEL_LINK_FOOTPRINT_H
#define ORIEL_LINK_FOOTPRINT_H

#include "base/ranges.h"

typedef enum oriel_way {
    ORIEL_WAY_BATCH_READ, /* a target applies batches in order */
    ORIEL_WAY_BATCH_WRITE,
    /* UCX orders nothing, and may give gets, puts and atomics their own queues. */
    ORIEL_WAY_UCX_READ,
    ORIEL_WAY_UCX_WRITE,
    ORIEL_WAY_UCX_ATOMIC,
    ORIEL_WAY_CPU_READ, /* these two finish within their call, and so are never outstanding */
    ORIEL_WAY_CPU_WRITE
} oriel_way_t;

/* All zero is nothing outstanding. */
typedef struct oriel_footprint {
    unsigned ways; /* a bit for each whose ranges are in use */
    oriel_ranges_t outstanding[ORIEL_WAY_CPU_READ];
} oriel_footprint_t;

/* The ways that `way` must not pass, as bits. */
static inline unsigned oriel_way_rivals(oriel_way_t way)
{
    const unsigned reads =
        1U << ORIEL_WAY_BATCH_READ | 1U << ORIEL_WAY_UCX_READ | 1U << ORIEL_WAY_CPU_READ;
    const unsigned batches = 1U << ORIEL_WAY_BATCH_READ | 1U << ORIEL_WAY_BATCH_WRITE;
    unsigned own = 1U << way;
    return ~(own | ((own & reads) != 0 ? reads : 0) | ((own & batches) != 0 ? batches : 0));
}

/* Whether something is outstanding in `range`, by one of the `ways` given as bits. */
static inline bool oriel_footprint_touches(const oriel_footprint_t *footprint, unsigned ways,
                                           oriel_range_t range)
{
    for (unsigned left = footprint->ways & ways; left != 0; left &= left - 1) {
        if (oriel_ranges_overlap(&footprint->outstanding[__builtin_ctz(left)], range)) {
            return true;
        }
    }
    return false;
}

static inline bool oriel_footprint_conflicts(const oriel_footprint_t *footprint, oriel_way_t way,
                                             oriel_range_t range)
{
    return oriel_footprint_touches(footprint, oriel_way_rivals(way), range);
}

static inline void oriel_footprint_add(oriel_footprint_t *footprint, oriel_way_t way,
                                       oriel_range_t range)
{
    if ((footprint->ways & 1U << way) == 0) {
        footprint->ways |= 1U << way;
        oriel_ranges_clear(&footprint->outstanding[way]);
    }
    oriel_ranges_add(&footprint->outstanding[way], range);
}

/* Forgets all but the `ways` given as bits. */
static inline void oriel_footprint_keep(oriel_footprint_t *footprint, unsigned ways)
{
    footprint->ways &= ways;
}

#endif
