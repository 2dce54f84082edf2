/* A set of bytes in constant space. It may hold more than was added, and never less. */
#ifndef ORIEL_BASE_RANGES_H
#define ORIEL_BASE_RANGES_H

#include "base/bytes.h"

enum { ORIEL_RANGES_MAX = 4 };

typedef struct oriel_range {
    size_t low;
    size_t high; /* one past the last */
} oriel_range_t;

/* All zero is empty. */
typedef struct oriel_ranges {
    unsigned count;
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

/* A range that touches no other gets a place of its own, or else widens the nearest. */
static inline void oriel_ranges_add(oriel_ranges_t *ranges, oriel_range_t range)
{
    oriel_range_t *nearest = ranges->items;
    size_t least = SIZE_MAX;
    for (unsigned i = 0; i < ranges->count; i++) {
        if (range.low >= ranges->items[i].low && range.low <= ranges->items[i].high) {
            ranges->items[i].high = oriel_max(ranges->items[i].high, range.high);
            return;
        }
        size_t start = oriel_max(ranges->items[i].low, range.low);
        size_t gap = start - oriel_min(start, oriel_min(ranges->items[i].high, range.high));
        nearest = gap < least ? &ranges->items[i] : nearest;
        least = oriel_min(gap, least);
    }
    if (least > 0 && ranges->count < ORIEL_RANGES_MAX) {
        ranges->items[ranges->count++] = range;
    } else {
        nearest->low = oriel_min(nearest->low, range.low);
        nearest->high = oriel_max(nearest->high, range.high);
    }
}

#endif
