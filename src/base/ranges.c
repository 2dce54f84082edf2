#include "base/ranges.h"

static void merge_all(oriel_ranges_t *ranges)
{
    while (ranges->count > 1) {
        oriel_range_widen(ranges->items, ranges->items[--ranges->count]);
    }
}

void oriel_ranges_place(oriel_ranges_t *ranges, oriel_range_t range)
{
    oriel_range_t *nearest = ranges->items;
    size_t least = SIZE_MAX;
    for (unsigned i = 0; i < ranges->count; i++) {
        size_t start = oriel_max(ranges->items[i].low, range.low);
        size_t gap = start - oriel_min(start, oriel_min(ranges->items[i].high, range.high));
        nearest = gap < least ? &ranges->items[i] : nearest;
        least = oriel_min(gap, least);
    }
    if (least > 0 && ranges->count < ORIEL_RANGES_MAX) {
        ranges->items[ranges->count++] = range;
        return;
    }
    oriel_range_widen(nearest, range);
    if (least > 0 && ++ranges->gaps_closed == ORIEL_GAPS_MAX) {
        merge_all(ranges);
    }
}
