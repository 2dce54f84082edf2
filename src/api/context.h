/* A context is the layers below, put together. */
#ifndef ORIEL_API_CONTEXT_H
#define ORIEL_API_CONTEXT_H

#include "check/checker.h"
#include "memory/allocator.h"
#include "profile/recorder.h"
#include "runtime/deaths.h"

struct oriel_context {
    oriel_net_t net;
    oriel_settings_t settings;
    oriel_log_t log;
    oriel_heap_t heap;
    oriel_registry_t registry;
    oriel_allocator_t allocator;
    oriel_group_set_t groups;
    oriel_window_set_t windows;
    oriel_funnel_t funnel;
    oriel_checker_t *checker;   /* NULL unless the setting check is on */
    oriel_recorder_t *recorder; /* NULL unless the profile is on */

    atomic_bool announced;
    bool hosted;
    enum { ORIEL_NATIVE, ORIEL_HOSTED, ORIEL_CHECKED } manner; /* one test for oriel_progress() */
    int job_rank; /* negative if the host has not said */
    oriel_job_t job;
    oriel_failure_handler_t failure_handler;
    oriel_group_t *world;
};

#endif
