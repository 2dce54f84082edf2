#include "api/context.h"

#include "check/serve.h"
#include "epoch/departure.h"
#include "epoch/stall.h"
#include "group/bootstrap.h"
#include "group/collective.h"
#include "group/shutdown.h"
#include "link/completion.h"
#include "link/inbox.h"
#include "net/lifecycle.h"
#include "net/wait.h"
#include "window/lifecycle.h"
#include "window/page_sharing.h"
#include "window/paths.h"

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
    if ((params.field_mask & ORIEL_CONTEXT_FIELD_JOB_SIZE) != 0) {
        params.job_size = given->job_size;
        params.ranks_per_node = given->ranks_per_node;
    }
    if ((params.field_mask & ORIEL_CONTEXT_FIELD_CALLER) != 0) {
        params.caller = given->caller;
    }
    if ((params.field_mask & ORIEL_CONTEXT_FIELD_PASSES_CLOCKS) != 0) {
        params.passes_clocks = given->passes_clocks;
    }
    params.job_rank =
        (params.field_mask & ORIEL_CONTEXT_FIELD_JOB_RANK) != 0 ? given->job_rank : -1;
    return params;
}

/* The file comes first, for whoever sees the report and then ends the job. */
static void report_stall(oriel_net_t *net, const oriel_stall_t *stall)
{
    oriel_recorder_t *recorder = ORIEL_CONTAINER_OF(net, oriel_context_t, net)->recorder;
    oriel_recorder_save_stalled(recorder);
    oriel_stall_report(net, stall);
    oriel_recorder_print_stalled(recorder);
}

oriel_status_t oriel_report_stall(oriel_context_t *context, const char *line)
{
    if (context == NULL || line == NULL) {
        return oriel_blame(__func__, oriel_fail_null(context == NULL ? "context" : "line"));
    }
    oriel_recorder_save_stalled(context->recorder);
    oriel_log(&context->log, "%s", line);
    oriel_recorder_print_stalled(context->recorder);
    return ORIEL_OK;
}

/* Here the network is given the functions of the layers above it. */
static oriel_status_t open_net(oriel_context_t *context, const oriel_context_params_t *params)
{
    const oriel_net_config_t config = {.settings = &context->settings,
                                       .heap = &context->heap,
                                       .log = &context->log,
                                       .identity = oriel_identity_own(params->job_rank),
                                       .host_progress = params->progress,
                                       .host_progress_arg = params->progress_arg,
                                       .host_caller = params->caller,
                                       .slot_size = sizeof(oriel_operation_t),
                                       .receive_batch = oriel_inbox_receive,
                                       .receive_reply = oriel_link_receive,
                                       .receive_check = oriel_letter_receive,
                                       .checker = context->checker,
                                       .review_links = oriel_links_review,
                                       .report_stall = report_stall};
    return oriel_net_open(&context->net, &config);
}

/* Targets answer the checker's letters while they compute, which takes the progress thread. */
static oriel_status_t start_checker(oriel_context_t *context, const oriel_context_params_t *params)
{
    context->manner = context->settings.check ? ORIEL_CHECKED
                      : context->hosted       ? ORIEL_HOSTED
                                              : ORIEL_NATIVE;
    if (!context->settings.check) {
        return ORIEL_OK;
    }
    context->settings.progress = ORIEL_PROGRESS_THREAD;
    const oriel_checker_config_t config = {params->job_rank, params->job_size, context->hosted,
                                           params->passes_clocks != 0};
    return oriel_checker_create(&context->net, &config, &context->checker);
}

static oriel_status_t start_layers(oriel_context_t *context, const oriel_context_params_t *params)
{
    context->hosted = params->hosted != 0;
    context->job_rank = params->job_rank;
    context->log = (oriel_log_t){params->log, params->log_arg};
    oriel_status_t status = oriel_settings_load(&context->settings, params->settings,
                                                params->setting_count, &context->log);
    if (status == ORIEL_OK) {
        const oriel_recorder_config_t config = {&context->settings.profile, &context->log,
                                                oriel_identity_own(params->job_rank),
                                                params->job_size, context->hosted};
        status = oriel_recorder_open(&config, &context->recorder);
    }
    if (status != ORIEL_OK) {
        return status;
    }
    const oriel_job_shape_t shape = {(size_t)params->job_size, (size_t)params->ranks_per_node};
    status = oriel_heap_open(&context->heap, &context->settings, shape);
    if (status != ORIEL_OK) {
        goto err_close_recorder;
    }
    oriel_transports_warn(oriel_heap_transports(&context->heap), &context->log);
    status = start_checker(context, params);
    if (status == ORIEL_OK) {
        status = open_net(context, params);
    }
    if (status != ORIEL_OK) {
        goto err_close_heap;
    }
    oriel_registry_init(&context->registry, &context->heap);
    oriel_allocator_init(&context->allocator, &context->registry, &context->settings);
    oriel_group_set_init(&context->groups, context,
                         context->checker != NULL ? oriel_checked_run : oriel_group_run);
    oriel_funnel_init(&context->funnel, &context->net, oriel_recorder_prints(context->recorder));
    oriel_window_set_init(&context->windows, &context->net, &context->registry,
                          context->checker != NULL ? oriel_checker_paths(context->checker)
                                                   : oriel_paths);
    return ORIEL_OK;

err_close_heap:
    oriel_checker_destroy(context->checker);
    oriel_heap_close(&context->heap);
err_close_recorder:
    oriel_recorder_close(context->recorder);
    return status;
}

static oriel_status_t create(const oriel_context_params_t *params, oriel_context_t **context_p)
{
    oriel_status_t status = oriel_check_fields(
        params->field_mask, ORIEL_CONTEXT_FIELD_SETTINGS | ORIEL_CONTEXT_FIELD_HOSTED |
                                ORIEL_CONTEXT_FIELD_PROGRESS | ORIEL_CONTEXT_FIELD_LOG |
                                ORIEL_CONTEXT_FIELD_JOB_SIZE | ORIEL_CONTEXT_FIELD_CALLER |
                                ORIEL_CONTEXT_FIELD_JOB_RANK | ORIEL_CONTEXT_FIELD_PASSES_CLOCKS);
    if (status != ORIEL_OK) {
        return status;
    }
    if (params->job_size < 0 || params->ranks_per_node < 0) {
        return oriel_fail(ORIEL_ERR_ARGUMENT,
                          "job_size is %d and ranks_per_node %d; neither may be negative",
                          params->job_size, params->ranks_per_node);
    }
    oriel_context_t *context = aligned_alloc(alignof(oriel_context_t), sizeof(*context));
    if (context == NULL) {
        return oriel_fail_no_memory("a context");
    }
    memset(context, 0, sizeof(*context));
    status = start_layers(context, params);
    if (status != ORIEL_OK) {
        free(context);
        return status;
    }
    *context_p = context;
    return ORIEL_OK;
}

/* The windows' memory stays for now, as UCX may still be sending from it. */
static void disconnect(oriel_context_t *context)
{
    oriel_window_t *window = NULL;
    while ((window = oriel_windows_next(&context->windows, window)) != NULL) {
        oriel_window_stop(window);
    }
    oriel_net_disconnect(&context->net);
}

static void destroy(oriel_context_t *context)
{
    oriel_recorder_close(context->recorder);
    context->recorder = NULL;
    oriel_window_t *window;
    while ((window = oriel_windows_next(&context->windows, NULL)) != NULL) {
        oriel_checker_drop_window(window);
        oriel_window_destroy(window);
    }
    oriel_funnel_clear(&context->funnel);
    oriel_group_set_clear(&context->groups);
    oriel_allocator_close(&context->allocator);
    oriel_registry_clear(&context->registry);
    oriel_pages_close(&context->windows);
    oriel_net_close(&context->net);
    oriel_checker_destroy(context->checker);
    oriel_registry_destroy(&context->registry);
    oriel_rosters_disown(&context->heap);
    oriel_heap_close(&context->heap);
    free(context);
}

static void hear_of_death(oriel_failure_handler_t *handler, int rank)
{
    const oriel_context_t *context = ORIEL_CONTAINER_OF(handler, oriel_context_t, failure_handler);
    oriel_peer_fail_dead(oriel_port_peer(oriel_group_port(context->world), rank));
}

/* `context` is NULL where `status` is a failure, of which the other ranks must still hear. */
static oriel_status_t join_world(oriel_context_t *context, oriel_job_t *job, oriel_status_t status)
{
    if (context != NULL) {
        context->job = *job;
        job = &context->job;
    }
    const oriel_bootstrap_t bootstrap = {.job = job,
                                         .funnel = context != NULL ? &context->funnel : NULL};
    oriel_group_t *world;
    status = oriel_group_bootstrap(context != NULL ? &context->net : NULL, status, job->rank,
                                   job->size, bootstrap, &world);
    if (status != ORIEL_OK || context == NULL) {
        oriel_job_leave();
        return status;
    }
    context->world = world;
    oriel_group_set_add(&context->groups, world, false);
    oriel_checker_add_group(context->checker, world);
    oriel_deaths_add_handler(&context->failure_handler, hear_of_death);
    return ORIEL_OK;
}

oriel_status_t oriel_context_open(const oriel_context_params_t *params, oriel_context_t **context_p)
{
    oriel_call_begin(__func__);
    oriel_context_params_t full = complete_params(params);
    oriel_job_t job;
    if (!full.hosted) {
        oriel_status_t joined = oriel_job_join(&job);
        if (joined != ORIEL_OK) {
            return oriel_blame(__func__, joined);
        }
        full.job_rank = job.rank;
        full.job_size = full.job_size != 0 ? full.job_size : job.size;
        full.ranks_per_node = full.ranks_per_node != 0 ? full.ranks_per_node : job.ranks_per_node;
    }
    oriel_context_t *context = NULL;
    oriel_status_t status =
        context_p != NULL ? create(&full, &context) : oriel_fail_null("context_p");
    if (!full.hosted) {
        status = join_world(context, &job, status);
    }
    if (context != NULL && status == ORIEL_OK) {
        *context_p = context;
    } else if (context != NULL) {
        disconnect(context);
        destroy(context);
    }
    return oriel_blame(__func__, status);
}

static void leave_world(oriel_context_t *context)
{
    oriel_call_begin("oriel_context_close");
    bool fences_work = oriel_shutdown_await_all(context->world);
    oriel_recorder_print_job(context->recorder, &context->funnel);
    oriel_deaths_remove_handler(&context->failure_handler);
    disconnect(context);
    if (fences_work) {
        oriel_shutdown_linger(context->world);
    }
    oriel_job_leave();
}

oriel_status_t oriel_context_close(oriel_context_t *context)
{
    oriel_call_begin(__func__);
    if (context == NULL) {
        return oriel_blame(__func__, oriel_fail_null("context"));
    }
    oriel_net_retire(&context->net);
    oriel_status_t left_open = oriel_leftovers_report(&context->windows);
    oriel_saved_error_t report;
    oriel_error_save(&report);

    if (context->checker != NULL) {
        oriel_checker_finish(context->checker);
    }
    oriel_leftovers_settle(&context->windows, context->hosted);
    if (context->hosted) {
        oriel_recorder_print_job(context->recorder, &context->funnel);
        disconnect(context);
    } else {
        leave_world(context);
    }
    oriel_status_t status = oriel_recorder_save_closed(context->recorder);
    destroy(context);
    if (status == ORIEL_OK) {
        oriel_error_restore(&report);
        status = left_open;
    }
    return oriel_blame(__func__, status);
}

oriel_status_t oriel_context_get_setting(const oriel_context_t *context, const char *name,
                                         char *value, size_t size)
{
    return oriel_blame(__func__, context == NULL
                                     ? oriel_fail_null("context")
                                     : oriel_settings_get(&context->settings, name, value, size));
}
