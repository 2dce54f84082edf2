/* Times in a fixed amount of memory, however many there are. */
#ifndef BENCH_HISTOGRAM_H
#define BENCH_HISTOGRAM_H

#include "tools/common/job.h"

/* Each power of two has 64 bins, so a bin's middle is within 0.8% of all its samples. */
enum {
    HISTOGRAM_PRECISION_BITS = 6,
    HISTOGRAM_RANGE_BITS = 42, /* 73 minutes; longer times share the last bin */
    HISTOGRAM_BINS = (HISTOGRAM_RANGE_BITS - HISTOGRAM_PRECISION_BITS + 1)
                     << HISTOGRAM_PRECISION_BITS
};

/* All zeros is empty. */
typedef struct histogram {
    uint64_t count;
    uint64_t max;
    double sum;
    uint64_t bins[HISTOGRAM_BINS];
} histogram_t;

void histogram_add(histogram_t *histogram, uint64_t ns);
void histogram_merge(histogram_t *into, const histogram_t *from);

/* Collective. Merge those of all ranks. */
void histogram_reduce(histogram_t *histogram, const job_t *job);

/* The time that percent of the samples do not exceed; NAN if there are none. 100 is exact. */
double histogram_percentile(const histogram_t *histogram, double percent);

#endif
