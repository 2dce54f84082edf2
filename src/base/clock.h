/* Monotonic time in nanoseconds. */
#ifndef ORIEL_BASE_CLOCK_H
#define ORIEL_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define ORIEL_MICROSECOND UINT64_C(1000)
#define ORIEL_MILLISECOND UINT64_C(1000000)
#define ORIEL_SECOND UINT64_C(1000000000)

static inline uint64_t oriel_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * ORIEL_SECOND + (uint64_t)now.tv_nsec;
}

static inline struct timespec oriel_timespec(uint64_t time)
{
    return (struct timespec){(time_t)(time / ORIEL_SECOND), (long)(time % ORIEL_SECOND)};
}

#endif
