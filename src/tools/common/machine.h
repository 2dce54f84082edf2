/* What Linux says of this process and its host. */
#ifndef TOOLS_MACHINE_H
#define TOOLS_MACHINE_H

#include <sched.h>
#include <stdint.h>
#include <time.h>

static inline uint64_t now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000U + (uint64_t)time.tv_nsec;
}

/* Those that this thread may run on. */
static inline size_t machine_count_cpus(void)
{
    /* The call fails on a host with more CPUs than the set holds. */
    cpu_set_t cpus;
    return sched_getaffinity(0, sizeof(cpus), &cpus) == 0 ? (size_t)CPU_COUNT(&cpus) : CPU_SETSIZE;
}

#endif
