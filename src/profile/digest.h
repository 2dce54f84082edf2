/* What the job's summary needs to know. It has one size for any number of ranks and windows. */
#ifndef ORIEL_PROFILE_DIGEST_H
#define ORIEL_PROFILE_DIGEST_H

#include "path/profile/profile.h"
#include "window/label.h"

typedef struct oriel_counts {
    oriel_amount_t traffic[ORIEL_TRAFFIC_COUNT][ORIEL_PATH_COUNT];
    uint64_t time[ORIEL_TIME_COUNT];
} oriel_counts_t;

typedef enum oriel_fault {
    ORIEL_FAULT_SLOW,   /* to answer, to post or to complete */
    ORIEL_FAULT_LOCKED, /* by any rank */
    ORIEL_FAULT_LATE    /* for fences */
} oriel_fault_t;

/* A rank that others have waited for. */
typedef struct oriel_culprit {
    oriel_identity_t identity;
    oriel_fault_t fault;
    uint64_t time;
} oriel_culprit_t;

/*
 * The fences of all windows that have the same members. A rank cannot tell whom it waits for in a
 * barrier, but since all leave together, the late ones are those that wait least.
 */
typedef struct oriel_fences {
    uint64_t members; /* a hash, or 0 if this is unused */
    uint32_t size;
    uint32_t counted;
    uint64_t time;
    oriel_culprit_t least[4]; /* with their own waiting time, in ascending order */
} oriel_fences_t;

/* How much has been done in one habit, and the window with most of it. */
typedef struct oriel_finding {
    oriel_amount_t amount;
    uint64_t worst; /* its operations */
    oriel_label_t label;
    bool elsewhere_too;
} oriel_finding_t;

enum { ORIEL_CULPRITS = 32, ORIEL_FENCE_SETS = 16 };

typedef struct oriel_digest {
    oriel_identity_t identity; /* of the rank that holds it */
    uint32_t ranks;
    uint32_t job_size; /* or 0 */
    uint64_t elapsed;  /* summed, like all times */
    oriel_counts_t counts;
    oriel_culprit_t culprits[ORIEL_CULPRITS]; /* in descending order; lesser ones are forgotten */
    oriel_fences_t fences[ORIEL_FENCE_SETS];
    oriel_finding_t findings[ORIEL_HABIT_COUNT];
} oriel_digest_t;

void oriel_amount_add(oriel_amount_t *sum, oriel_amount_t amount);
void oriel_counts_add(oriel_counts_t *sum, const oriel_counts_t *counts);
void oriel_finding_add(oriel_finding_t *sum, const oriel_finding_t *finding);

void oriel_digest_blame(oriel_digest_t *digest, oriel_culprit_t culprit);

/* For the digest of one rank: adds its waiting in a window's fences. */
void oriel_digest_add_fences(oriel_digest_t *digest, uint64_t members, int size, uint64_t time);

/* Adds the digest of other ranks, which it may change. It suits a funnel. */
void oriel_digest_add(void *sum, void *digest);

/* Blames the late ranks of the fences that not all members have reported. */
void oriel_digest_finish(oriel_digest_t *digest);

const char *oriel_traffic_name(int kind);
const char *oriel_cause_name(int cause);

#endif
