/* The wrapper that counts a window's accesses, under the setting `profile`. */
#ifndef ORIEL_PATH_PROFILE_PROFILE_H
#define ORIEL_PATH_PROFILE_PROFILE_H

#include "path/path.h"

enum {
    ORIEL_TRAFFIC_COUNT = ORIEL_TRAFFIC_COMPARE_AND_SWAP + 1,
    ORIEL_PATH_COUNT = ORIEL_PATH_MESSAGE + 1,
    ORIEL_CAUSE_COUNT = ORIEL_CAUSE_ROOM + 1
};

typedef struct oriel_amount {
    uint64_t operations;
    uint64_t bytes;
} oriel_amount_t;

extern const oriel_path_ops_t oriel_profile_wrapper;

/* Gives the window its counters, and wraps its targets. */
oriel_status_t oriel_profile_start(oriel_targets_t *targets);

bool oriel_profile_is_on(const oriel_targets_t *targets);

/* These read the counters of a window that has them. */
oriel_amount_t oriel_profile_of_kind(const oriel_targets_t *targets, int kind, int path);
oriel_amount_t oriel_profile_of_target(const oriel_targets_t *targets, int rank);
uint64_t oriel_profile_time(const oriel_targets_t *targets, int cause);

#endif
