#include "tools/bench/engine/histogram.h"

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

void histogram_reduce(histogram_t *histogram, const job_t *job)
{
    job_reduce(job, histogram->bins, HISTOGRAM_BINS, ORIEL_UINT64, ORIEL_OP_SUM);
    job_reduce(job, &histogram->count, 1, ORIEL_UINT64, ORIEL_OP_SUM);
    job_reduce(job, &histogram->sum, 1, ORIEL_DOUBLE, ORIEL_OP_SUM);
    job_reduce(job, &histogram->max, 1, ORIEL_UINT64, ORIEL_OP_MAX);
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
    return histogram->count > 0 ? (double)histogram->max : NAN;
}
