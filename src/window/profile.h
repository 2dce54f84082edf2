/* A window's counters. They exist only under the setting `profile`. */
#ifndef ORIEL_WINDOW_PROFILE_H
#define ORIEL_WINDOW_PROFILE_H

#include <oriel/profile.h>
#include <stdatomic.h>
#include <stddef.h>

enum {
    ORIEL_TRAFFIC_COUNT = ORIEL_TRAFFIC_COMPARE_AND_SWAP + 1,
    ORIEL_PATH_COUNT = ORIEL_PATH_MESSAGE + 1,
    ORIEL_CAUSE_COUNT = ORIEL_CAUSE_ROOM + 1
};

typedef struct oriel_tally {
    _Atomic uint64_t operations;
    _Atomic uint64_t bytes;
} oriel_tally_t;

typedef struct oriel_profile {
    oriel_tally_t traffic[ORIEL_TRAFFIC_COUNT][ORIEL_PATH_COUNT];
    _Atomic uint64_t waited[ORIEL_CAUSE_COUNT];
    oriel_tally_t targets[];
} oriel_profile_t;

static inline void oriel_tally_add(oriel_tally_t *tally, uint64_t operations, uint64_t bytes)
{
    atomic_fetch_add_explicit(&tally->operations, operations, memory_order_relaxed);
    atomic_fetch_add_explicit(&tally->bytes, bytes, memory_order_relaxed);
}

#endif
