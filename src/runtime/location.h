/* Where a process runs, in a form that other processes can compare with their own. */
#ifndef ORIEL_RUNTIME_LOCATION_H
#define ORIEL_RUNTIME_LOCATION_H

#include <stdbool.h>
#include <stdint.h>

enum { ORIEL_CPU_WORDS = 8 };

typedef struct oriel_location {
    uint64_t machine;               /* equal where processes compete for CPUs */
    uint64_t node;                  /* equal where they may also share memory */
    uint64_t cpus[ORIEL_CPU_WORDS]; /* a bit for each CPU that it may use, folded to fit */
} oriel_location_t;

/* The known processes on this machine. */
typedef struct oriel_census {
    unsigned processes;
    uint64_t cpus[ORIEL_CPU_WORDS];
} oriel_census_t;

void oriel_location_find(oriel_location_t *location);

/* `pid` is in this PID namespace. A zombie counts as ended. */
bool oriel_process_has_ended(int32_t pid);

/* Counts one more process, and tells whether they now outnumber their CPUs. */
bool oriel_census_add(oriel_census_t *census, const oriel_location_t *location);

#endif
