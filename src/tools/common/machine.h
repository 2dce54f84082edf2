/* What Linux says of this process and its host. */
#ifndef TOOLS_MACHINE_H
#define TOOLS_MACHINE_H

#include <stddef.h>
#include <stdint.h>
#include <time.h>

static inline uint64_t now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000U + (uint64_t)time.tv_nsec;
}

/* The CPUs that this process may run on, such as "0-3,8", and how many they are. */
void machine_list_cpus(char *text, size_t size);
size_t machine_count_cpus(void);

/* What can be allocated without swapping, within the limits of this process's control groups. */
double machine_free_bytes(void);

#endif
