/* A set of bytes in constant space. It may hold more than was added, and never less. */
#ifndef ORIEL_BASE_RANGES_H
#define ORIEL_BASE_RANGES_H

#include "base/bytes.h"

enum { ORIEL_RANGES_MAX = 4, ORIEL_GAPS_MAX = 16 };

typedef struct oriel_range {
    size_t low;
    size_t high; /* one past the last */
} oriel_range_t;

/* All zero is empty. */
typedef struct oriel_ranges {
    unsigned count;
    unsigned gaps_closed; /* by ranges that found no place of their own */
    oriel_range_t items[ORIEL_RANGES_MAX];
} oriel_ranges_t;

static inline bool oriel_range_overlaps(oriel_range_t a, oriel_range_t b)
{
    return a.low < b.high && b.low < a.high;
}

static inline bool oriel_ranges_overlap(const oriel_ranges_t *ranges, oriel_range_t range)
{
    for (unsigned i = 0; i < ranges->count; i++) {
        if (oriel_range_overlaps(ranges->items[i], range)) {
            return true;
        }
    }
    return false;
}

static inline void oriel_range_widen(oriel_range_t *range, oriel_range_t other)
{
    range->low = oriel_min(range->low, other.low);
    range->high = oriel_max(range->high, other.high);
}

/* A range that touches no other gets a place of its own, or else widens the nearest. */
void oriel_ranges_place(oriel_ranges_t *ranges, oriel_range_t range);

/*
 * Scattered ranges soon cover nearly everything, and to search for their places would add a third
 * to the time of a small accumulate. So a set that has closed many gaps becomes one range.
 */
static inline void oriel_ranges_add(oriel_ranges_t *ranges, oriel_range_t range)
{
    oriel_range_t *first = ranges->items;
    if (ranges->gaps_closed == ORIEL_GAPS_MAX ||
        (ranges->count > 0 && range.low >= first->low && range.low <= first->high)) {
        oriel_range_widen(first, range);
    } else if (ranges->count == 0) {
        ranges->items[ranges->count++] = range;
    } else {
        oriel_ranges_place(ranges, range);
    }
}

static inline void oriel_ranges_clear(oriel_ranges_t *ranges)
{
    ranges->count = 0;
    ranges->gaps_closed = 0;
}

#endif
