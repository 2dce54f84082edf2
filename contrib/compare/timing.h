/* The clock and the statistic that every program here uses. */
#ifndef COMPARE_TIMING_H
#define COMPARE_TIMING_H

#include <stdlib.h>
#include <time.h>

static inline double clock_ns(clockid_t clock)
{
    struct timespec t;
    clock_gettime(clock, &t);
    return ((double)t.tv_sec * 1e9) + (double)t.tv_nsec;
}

static inline double now(void)
{
    return clock_ns(CLOCK_MONOTONIC);
}

static inline int by_value(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Sorts an odd number of values and returns the middle one. */
static inline double median(double *values, size_t count)
{
    qsort(values, count, sizeof(*values), by_value);
    return values[count / 2];
}

#endif
