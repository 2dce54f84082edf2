/* The wrapper that counts a window's accesses, under the setting `profile`. */
#ifndef ORIEL_PATH_PROFILE_PROFILE_H
#define ORIEL_PATH_PROFILE_PROFILE_H

#include "path/path.h"

enum {
    ORIEL_TRAFFIC_COUNT = ORIEL_TRAFFIC_COMPARE_AND_SWAP + 1,
    ORIEL_PATH_COUNT = ORIEL_PATH_MESSAGE + 1
};

/* Time in calls goes to a cause of waiting, or to one of these. */
enum { ORIEL_TIME_TRANSFER = ORIEL_CAUSE_COUNT, ORIEL_TIME_CREATE, ORIEL_TIME_COUNT };

/* Ways of using a window that have a faster alternative. */
typedef enum oriel_habit {
    ORIEL_HABIT_PRIVATE_MEMORY, /* accesses that would be direct if the memory were shared */
    ORIEL_HABIT_LONE_PUTS,      /* small puts with a flush or an unlock between them */
    ORIEL_HABIT_COUNT
} oriel_habit_t;

enum { ORIEL_SMALL_PUT_MAX = 1024 };

typedef struct oriel_amount {
    uint64_t operations;
    uint64_t bytes;
} oriel_amount_t;

extern const oriel_path_ops_t oriel_profile_wrapper;

/* Gives the window its counters, and wraps its targets. */
oriel_status_t oriel_profile_start(oriel_targets_t *targets);

bool oriel_profile_is_on(const oriel_targets_t *targets);

/* The rest is for a window that has counters. This ends the time that its creation took. */
void oriel_profile_note_created(oriel_targets_t *targets);

/* A node by which the layer above may list the window. */
oriel_list_t *oriel_profile_node(const oriel_targets_t *targets);
oriel_targets_t *oriel_profile_targets_at(oriel_list_t *node);

/* Any thread may read the counters. */
oriel_amount_t oriel_profile_of_kind(const oriel_targets_t *targets, int kind, int path);
oriel_amount_t oriel_profile_of_target(const oriel_targets_t *targets, int rank);
oriel_amount_t oriel_profile_of_habit(const oriel_targets_t *targets, oriel_habit_t habit);
uint64_t oriel_profile_time(const oriel_targets_t *targets, int cause);

/* The time spent waiting for the lock on `rank`, or else for that rank itself. */
uint64_t oriel_profile_time_for(const oriel_targets_t *targets, int rank, bool lock);

#endif
