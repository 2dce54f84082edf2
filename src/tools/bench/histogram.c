#include "tools/bench/histogram.h"

#include <math.h>
#include <stddef.h>

enum { BINS_PER_POWER = 1 << HISTOGRAM_PRECISION_BITS };

static size_t bin_of(uint64_t ns)
{
    if (ns >> HISTOGRAM_RANGE_BITS != 0) {
        return HISTOGRAM_BINS - 1;
    }
    size_t shift = (size_t)(63 - HISTOGRAM_PRECISION_BITS - __builtin_clzll(ns | BINS_PER_POWER));
    return shift * BINS_PER_POWER + (ns >> shift);
}

static double middle_of(size_t bin)
{
    size_t shift = bin < BINS_PER_POWER ? 0 : bin / BINS_PER_POWER - 1;
    uint64_t first = (uint64_t)(bin - shift * BINS_PER_POWER) << shift;
    return (double)first + (double)((UINT64_C(1) << shift) - 1) / 2;
}

void histogram_add(histogram_t *histogram, uint64_t ns)
{
    histogram->bins[bin_of(ns)]++;
    histogram->count++;
    histogram->sum += (double)ns;
    if (ns > histogram->max) {
        histogram->max = ns;
    }
}

void histogram_merge(histogram_t *into, const histogram_t *from)
{
    for (size_t bin = 0; bin < HISTOGRAM_BINS; bin++) {
        into->bins[bin] += from->bins[bin];
    }
    into->count += from->count;
    into->sum += from->sum;
    if (from->max > into->max) {
        into->max = from->max;
    }
}

double histogram_percentile(const histogram_t *histogram, double percent)
{
    /* The margin keeps 99.9% of 1000 from rounding up to the last sample. */
    uint64_t wanted = (uint64_t)fmax(1, ceil((double)histogram->count * percent / 100 - 1e-6));
    uint64_t seen = 0;
    for (size_t bin = 0; bin < HISTOGRAM_BINS && wanted < histogram->count; bin++) {
        seen += histogram->bins[bin];
        if (seen >= wanted) {
            return fmin(middle_of(bin), (double)histogram->max);
        }
    }
    return (double)histogram->max;
}
