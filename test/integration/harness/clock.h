/* Monotonic time, from an arbitrary start. */
#ifndef TEST_HARNESS_CLOCK_H
#define TEST_HARNESS_CLOCK_H

#include <time.h>

static inline double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static inline long clock_milliseconds(void)
{
    return (long)(clock_seconds() * 1000);
}

#endif
