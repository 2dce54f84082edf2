/* This rank's part of a workload, made real: blocks, contexts, registrations and windows. */
#ifndef BENCH_FABRIC_H
#define BENCH_FABRIC_H

#include "tools/bench/engine/channel.h"

typedef struct fabric {
    job_t job;
    void (*on_wait)(void);
    oriel_setting_t settings[2];
    oriel_context_params_t params;

    plan_t plan;
    char *blocks[BLOCK_KINDS];
    oriel_memory_t *allocations[BLOCK_KINDS]; /* NULL for a block on the heap */
    site_t *sites;                            /* by zone */
    channel_t *channels;                      /* by lane */
    size_t outgoing_count;
    channel_t **outgoing; /* those that start at this rank */
    size_t window_count;
    oriel_window_t **windows; /* site by site */
    size_t registration_count;
    oriel_memory_t **registrations; /* of origin slices */

    /* What a wait has to serve, besides the job's context. */
    size_t context_count;
    oriel_context_t **contexts;
    size_t queue_count;
    oriel_window_t **queues; /* windows with receive slots on this rank */
} fabric_t;

/*
 * Open the job, with the settings that the policy implies. Given on_wait, every wait in Oriel keeps
 * calling it, and also serves the other contexts and takes the notices.
 */
void fabric_join(fabric_t *fabric, const memory_policy_t *policy, void (*on_wait)(void));

/* Collective. Plan the workload and make all but its windows. On failure nothing is left. */
bool fabric_open(fabric_t *fabric, const workload_t *workload, problem_t *problem);
void fabric_close(fabric_t *fabric);

/* Collective. Make and free the windows, and no more. Only a zone's members hear of a failure. */
bool fabric_expose(fabric_t *fabric, problem_t *problem);
void fabric_withdraw(fabric_t *fabric);

/* Collective. Give all slices their first contents, before the windows are used or used again. */
void fabric_reset(fabric_t *fabric);

/* Collective. Open, expose and reset; on failure nothing is left. */
bool fabric_make(fabric_t *fabric, const workload_t *workload, problem_t *problem);

/* Make a call on each window. */
void fabric_each_window(const fabric_t *fabric, oriel_status_t (*call)(oriel_window_t *window));

/* Collective. Order this rank's loads and stores against the operations of all others. */
void fabric_meet(const fabric_t *fabric);

/* Serve every context of this rank once. */
void fabric_progress(const fabric_t *fabric);

/* Take the notices that have come, up to a limit. Returns whether there were any. Thread safe. */
bool fabric_take_notices(const fabric_t *fabric);

#endif
