/* The public call that ends the job. */
#include "net/abort.h"
#include "api/context.h"
#include "base/last_act.h"
#include "runtime/abort.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void explain(const oriel_group_t *group, int exit_status, const char *message)
{
    char who[256] = "a rank";
    const oriel_log_t *log = &(oriel_log_t){0};
    if (group != NULL) {
        const oriel_context_t *context = oriel_group_context(group);
        oriel_text_t text = oriel_text_in(who, sizeof(who));
        oriel_text_add(&text, "rank %d (", oriel_group_rank(group));
        oriel_text_add_identity(&text, oriel_net_identity(&context->net));
        oriel_text_add(&text, ")");
        log = &context->log;
    }
    oriel_log(log, "%s aborts the job with status %d%s%s", who, exit_status,
              message != NULL ? ": " : "", message != NULL ? message : "");
}

void oriel_group_abort(oriel_group_t *group, int exit_status, const char *message)
{
    oriel_context_t *context = group != NULL ? oriel_group_context(group) : NULL;
    exit_status = exit_status >= 1 && exit_status <= UINT8_MAX ? exit_status : EXIT_FAILURE;
    oriel_call_begin(__func__);
    oriel_abort_begin(exit_status);
    explain(group, exit_status, message);
    fflush(stderr);
    fflush(stdout);
    oriel_last_acts_run();
    if (context != NULL && context->checker != NULL) {
        oriel_checker_report_now(context->checker);
    }
    oriel_abort_by_launcher(exit_status);
    if (context != NULL) {
        oriel_net_abort(&context->net, exit_status);
    }
    _exit(exit_status);
}
