#include "api/context.h"

#include "api/leftovers.h"
#include "api/parting.h"
#include "base/yield.h"
#include "notify/notify.h"
#include "rma/serve.h"
#include "sync/stall.h"
#include "window/lending.h"
#include "window/lifecycle.h"

#include <stdlib.h>

const char *oriel_version(void)
{
    return PACKAGE_VERSION;
}

/* The fields that the mask leaves out are zero in the copy. */
static oriel_context_params_t complete_params(const oriel_context_params_t *given)
{
    oriel_context_params_t params = {.field_mask = given != NULL ? given->field_mask : 0};
    if ((params.field_mask & ORIEL_CONTEXT_FIELD_SETTINGS) != 0) {
        params.settings = given->settings;
        params.setting_count = given->setting_count;
    }
    if ((params.field_mask & ORIEL_CONTEXT_FIELD_HOSTED) != 0) {
        params.hosted = given->hosted;
    }
    if ((params.field_mask & ORIEL_CONTEXT_FIELD_PROGRESS) != 0) {
        params.progress = given->progress;
        params.progress_arg = given->progress_arg;
    }
    if ((params.field_mask & ORIEL_CONTEXT_FIELD_LOG) != 0) {
        params.log = given->log;
        params.log_arg = given->log_arg;
    }
    return params;
}

/* The one place where a layer is given the functions of those above it. */
static void wire(oriel_context_t *context, const oriel_context_params_t *params)
{
    context->hosted = params->hosted != 0;
    context->log = (oriel_log_t){params->log, params->log_arg};
    context->worker = (oriel_worker_t){.settings = &context->settings,
                                       .heap = &context->heap,
                                       .host_progress = params->progress,
                                       .host_progress_arg = params->progress_arg,
                                       .log = &context->log,
                                       .report_stall = oriel_stall_report,
                                       .describe_port = oriel_stall_describe_port};
    context->windows = (oriel_window_set_t){.worker = &context->worker,
                                            .registry = &context->registry,
                                            .kernels = oriel_kernels_best(),
                                            .serve = oriel_window_serve,
                                            .serve_notification = oriel_notify_serve,
                                            .loans_mutex = PTHREAD_MUTEX_INITIALIZER};
    oriel_list_init(&context->windows.windows);
    oriel_list_init(&context->windows.loans);
    oriel_list_init(&context->groups);
}

static oriel_status_t start_layers(oriel_context_t *context, const oriel_context_params_t *params)
{
    wire(context, params);
    oriel_status_t status = oriel_settings_load(&context->settings, params->settings,
                                                params->setting_count, &context->log);
    if (status == ORIEL_OK) {
        status = oriel_ledger_open(&context->ledger, &context->settings);
    }
    if (status != ORIEL_OK) {
        return status;
    }
    status = oriel_heap_open(&context->heap, &context->settings);
    if (status != ORIEL_OK) {
        goto err_close_ledger;
    }
    status = oriel_worker_open(&context->worker);
    if (status != ORIEL_OK) {
        goto err_close_heap;
    }
    oriel_registry_init(&context->registry, &context->heap);
    context->windows.careful = context->settings.profile.enabled;
    return ORIEL_OK;

err_close_heap:
    oriel_heap_close(&context->heap);
err_close_ledger:
    oriel_ledger_close(&context->ledger);
    return status;
}

static oriel_status_t create(const oriel_context_params_t *params, oriel_context_t **context_p)
{
    oriel_status_t status = oriel_check_fields(
        params->field_mask, ORIEL_CONTEXT_FIELD_SETTINGS | ORIEL_CONTEXT_FIELD_HOSTED |
                                ORIEL_CONTEXT_FIELD_PROGRESS | ORIEL_CONTEXT_FIELD_LOG);
    if (status != ORIEL_OK) {
        return status;
    }
    oriel_context_t *context = calloc(1, sizeof(*context));
    if (context == NULL) {
        return oriel_fail_no_memory("a context");
    }
    status = start_layers(context, params);
    if (status != ORIEL_OK) {
        free(context);
        return status;
    }
    *context_p = context;
    return ORIEL_OK;
}

/* The windows' memory stays for now: UCX may still be sending from it. */
static void disconnect(oriel_context_t *context)
{
    ORIEL_LIST_FOR_EACH (node, &context->windows.windows) {
        oriel_window_stop(oriel_window_at(node));
    }
    oriel_worker_disconnect(&context->worker);
}

static void destroy(oriel_context_t *context)
{
    ORIEL_LIST_FOR_EACH (node, &context->windows.windows) {
        oriel_window_destroy(oriel_window_at(node));
    }
    ORIEL_LIST_FOR_EACH (node, &context->groups) {
        oriel_group_release(ORIEL_CONTAINER_OF(node, oriel_group_t, node));
    }
    oriel_registry_clear(&context->registry);
    oriel_pages_reclaim(&context->windows);
    oriel_pages_abandon(&context->windows);
    oriel_ledger_close(&context->ledger);
    oriel_worker_close(&context->worker);
    oriel_registry_destroy(&context->registry);
    oriel_heap_close(&context->heap);
    free(context);
}

void oriel_context_adopt(oriel_context_t *context, oriel_group_t *group)
{
    group->context = context;
    oriel_worker_enter(&context->worker);
    oriel_list_append(&context->groups, &group->node);
    oriel_worker_leave(&context->worker);
}

static void hear_of_death(oriel_mourner_t *mourner, int rank)
{
    oriel_context_t *context = ORIEL_CONTAINER_OF(mourner, oriel_context_t, mourner);
    oriel_worker_enter(&context->worker);
    oriel_peer_die(context->world->peers[rank]);
    oriel_worker_leave(&context->worker);
}

/* `context` is NULL where `status` is a failure, of which the other ranks must still hear. */
static oriel_status_t join_world(oriel_context_t *context, oriel_status_t status)
{
    oriel_job_t orphan;
    oriel_job_t *job = context != NULL ? &context->job : &orphan;
    oriel_status_t joined = oriel_job_join(job);
    if (joined != ORIEL_OK) {
        return joined;
    }
    oriel_group_t *world;
    status = oriel_group_bootstrap(context != NULL ? &context->worker : NULL, status, job->rank,
                                   job->size, (oriel_bootstrap_t){.job = job}, &world);
    if (status != ORIEL_OK || context == NULL) {
        oriel_job_leave();
        return status;
    }
    context->world = world;
    oriel_context_adopt(context, world);
    context->mourner.hear = hear_of_death;
    oriel_deaths_add_mourner(&context->mourner);
    return ORIEL_OK;
}

oriel_status_t oriel_context_open(const oriel_context_params_t *params, oriel_context_t **context_p)
{
    oriel_call_begin(__func__);
    const oriel_context_params_t full = complete_params(params);
    oriel_context_t *context = NULL;
    oriel_status_t status =
        context_p != NULL ? create(&full, &context) : oriel_fail_null("context_p");
    if (!full.hosted) {
        status = join_world(context, status);
    }
    if (context != NULL && status == ORIEL_OK) {
        *context_p = context;
    } else if (context != NULL) {
        disconnect(context);
        destroy(context);
    }
    return oriel_blame(__func__, status);
}

static oriel_status_t publish_profile(oriel_context_t *context)
{
    oriel_ledger_t *ledger = &context->ledger;
    ORIEL_LIST_FOR_EACH (node, &context->windows.windows) {
        oriel_ledger_add(ledger, oriel_window_at(node));
    }
    if (ledger->fd >= 0) {
        return oriel_ledger_write(ledger, context->hosted ? -1 : context->job.rank);
    }
    oriel_ledger_print(ledger, &context->log);
    return ORIEL_OK;
}

static void leave_world(oriel_context_t *context)
{
    bool fences_work = oriel_parting_await_all(context);
    oriel_deaths_remove_mourner(&context->mourner);
    disconnect(context);
    if (fences_work) {
        oriel_parting_linger(context);
    }
    oriel_job_leave();
}

oriel_status_t oriel_context_close(oriel_context_t *context)
{
    oriel_call_begin(__func__);
    if (context == NULL) {
        return oriel_blame(__func__, oriel_fail_null("context"));
    }
    oriel_status_t left_open = oriel_leftovers_report(context);
    oriel_saved_error_t report;
    oriel_error_save(&report);

    oriel_leftovers_settle(context);
    if (context->hosted) {
        disconnect(context);
    } else {
        leave_world(context);
    }
    oriel_status_t status = publish_profile(context);
    destroy(context);
    if (status == ORIEL_OK) {
        oriel_error_restore(&report);
        status = left_open;
    }
    return oriel_blame(__func__, status);
}

unsigned oriel_progress(oriel_context_t *context)
{
    if (context == NULL) {
        return 0;
    }
    unsigned events = oriel_worker_progress(&context->worker);
    /* A host calls this from its own waits, and decides itself when those yield. */
    if (events == 0 && !context->hosted) {
        oriel_yield_if_due(0);
    }
    return events;
}

oriel_status_t oriel_context_get_setting(const oriel_context_t *context, const char *name,
                                         char *value, size_t size)
{
    return oriel_blame(__func__, context == NULL
                                     ? oriel_fail_null("context")
                                     : oriel_settings_get(&context->settings, name, value, size));
}
