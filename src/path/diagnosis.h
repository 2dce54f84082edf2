/* What can be told about a window's targets, for users and for stall reports. */
#ifndef ORIEL_PATH_DIAGNOSIS_H
#define ORIEL_PATH_DIAGNOSIS_H

#include "path/target.h"

/* How work reaches a target that has been opened, and over which of UCX's transports. */
oriel_path_t oriel_target_path(const oriel_target_t *target, oriel_work_t work);
oriel_status_t oriel_target_transport(const oriel_target_t *target, const char **transport_p);

/* Why it has no faster path, or "" if there is none. */
const char *oriel_target_path_reason(const oriel_target_t *target);

/* This rank's answer to a status query. */
oriel_port_status_t oriel_targets_status(const oriel_targets_t *targets, uint32_t subject);

/* Asks a target for the same, and waits for it until `deadline`. The subject may be -1. */
void oriel_target_ask(const oriel_target_t *target, int subject, uint64_t topic);
bool oriel_target_hear(const oriel_target_t *target, int subject, uint64_t topic, uint64_t deadline,
                       oriel_port_status_t *status_p);

/* Another rank that is within an accumulate on a target that this one waits for, or -1. */
int oriel_target_stripe_holder(const oriel_target_t *target);

/* What is outstanding on a target. */
typedef struct oriel_backlog {
    int rank;
    size_t accesses;
    bool awaits_grant;
} oriel_backlog_t;

/* Calls `visit`, which must not wait, for each target that is busy. */
void oriel_targets_visit_backlogs(oriel_targets_t *targets,
                                  void (*visit)(const oriel_backlog_t *backlog, void *arg),
                                  void *arg);

/* Whether a lock on the target has been requested, and not granted yet. */
bool oriel_target_awaits_grant(const oriel_target_t *target);

#endif
