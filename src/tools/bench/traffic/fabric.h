/* This rank's part of a plan, made real: blocks, contexts, registrations and windows. */
#ifndef BENCH_FABRIC_H
#define BENCH_FABRIC_H

#include "tools/bench/traffic/receiver.h"
#include "tools/common/job.h"

/* One of the registrations that a zone's lanes use in turn. */
typedef struct keys {
    /* Over the zone's slices, under lock-all. NULL for the origin block, and for the receive block
     * unless the zone receives. */
    oriel_window_t *windows[BLOCK_KINDS];
    oriel_memory_t *origin; /* of its origin slices; NULL if there are none here */
} keys_t;

/* Where a lane is in the windows of its zone. */
typedef struct link {
    const keys_t *keys; /* NULL if this rank is at neither end */
    oriel_context_t *context;
    int origin;
    int target;
    ptrdiff_t disps[BLOCK_KINDS];
} link_t;

typedef struct fabric {
    const job_t *job;
    const plan_t *plan;
    oriel_memory_t *blocks[BLOCK_KINDS];
    size_t context_count; /* not counting the job's */
    oriel_context_t *contexts[MAX_CONTEXTS_PER_RANK];
    size_t key_count;
    keys_t *keys;
    link_t *links; /* by lane */
    receiver_t receiver;
    void (*on_wait)(void);

    oriel_setting_t settings[2];
    oriel_context_params_t params;
} fabric_t;

/* The parameters for the job's own context, whose waits then serve all the others. Every wait in
 * any of them also keeps calling on_wait. */
const oriel_context_params_t *fabric_init(fabric_t *fabric, const memory_policy_t *policy,
                                          void (*on_wait)(void));

/* Collective. On failure nothing is left to close. */
bool fabric_open(fabric_t *fabric, const job_t *job, const plan_t *plan, problem_t *problem);
void fabric_close(fabric_t *fabric);

/* Serve every context of this rank once. */
void fabric_progress(const fabric_t *fabric);

/* Collective. Order this rank's loads and stores against the operations of all others. */
void fabric_meet(const fabric_t *fabric);

/* The lane's slice of a block that this rank owns; NULL if it is empty. */
char *fabric_slice(const fabric_t *fabric, const lane_t *lane, block_kind_t block);

#endif
