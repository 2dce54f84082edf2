/* What a rank does for its fabric while it waits. */
#include "tools/bench/engine/fabric.h"
#include "tools/bench/results/output.h"

#include <inttypes.h>

/* From one window at once, so that a flood cannot keep a rank from its own flows. */
enum { MAX_NOTICES = 256 };

void fabric_progress(const fabric_t *fabric)
{
    oriel_progress(fabric->job.context);
    for (size_t i = 0; i < fabric->context_count; i++) {
        oriel_progress(fabric->contexts[i]);
    }
}

static bool take_notice(const fabric_t *fabric, oriel_window_t *window)
{
    oriel_notice_t notice;
    int found = 0;
    require(oriel_notice_test(window, &notice, &found));
    if (found && notice.tag >= fabric->plan.lane_count) {
        die("a notice has the tag %" PRIu64 ", which no flow gave", notice.tag);
    }
    if (found) {
        receipts_add(&fabric->channels[notice.tag].taken, notice.source, notice.offset,
                     notice.length);
    }
    return found;
}

bool fabric_take_notices(const fabric_t *fabric)
{
    bool took = false;
    for (size_t i = 0; i < fabric->queue_count; i++) {
        for (int n = 0; n < MAX_NOTICES && take_notice(fabric, fabric->queues[i]); n++) {
            took = true;
        }
    }
    return took;
}

/* A rank that waits must serve its other contexts and empty its queues of notices, or two ranks
 * could wait forever. */
static void serve_all(void *argument)
{
    const fabric_t *fabric = argument;
    if (fabric->context_count > 0) {
        fabric_progress(fabric);
    }
    fabric_take_notices(fabric);
    fabric->on_wait();
}

void fabric_join(fabric_t *fabric, const memory_policy_t *policy, void (*on_wait)(void))
{
    size_t count = 0;
    *fabric = (fabric_t){.on_wait = on_wait};
    if (policy->staging != STAGING_UNSET) {
        fabric->settings[count++] = (oriel_setting_t){"staging", staging_names[policy->staging]};
    }
    if (policy->numa[0] != '\0') {
        fabric->settings[count++] = (oriel_setting_t){"numa", policy->numa};
    }
    fabric->params =
        (oriel_context_params_t){.field_mask = ORIEL_CONTEXT_FIELD_SETTINGS |
                                               (on_wait != NULL ? ORIEL_CONTEXT_FIELD_PROGRESS : 0),
                                 .settings = fabric->settings,
                                 .setting_count = count,
                                 .progress = serve_all,
                                 .progress_arg = fabric};
    output_claim();
    job_open(&fabric->job, &fabric->params);
}
