/* A context is the layers below, put together. */
#ifndef ORIEL_API_CONTEXT_H
#define ORIEL_API_CONTEXT_H

#include "api/ledger.h"
#include "runtime/deaths.h"

struct oriel_context {
    oriel_worker_t worker;
    oriel_settings_t settings;
    oriel_log_t log;
    oriel_heap_t heap;
    oriel_registry_t registry;
    oriel_window_set_t windows;
    oriel_ledger_t ledger;
    bool hosted;
    oriel_job_t job;
    oriel_mourner_t mourner;
    oriel_group_t *world;
    oriel_list_t groups; /* guarded by the worker's lock */
};

/* Makes the context answer for a new group, until the user frees it. */
void oriel_context_adopt(oriel_context_t *context, oriel_group_t *group);

#endif
