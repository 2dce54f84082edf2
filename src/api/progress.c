/* The public calls that make progress. */
#include "api/context.h"
#include "base/sanitizer.h"
#include "base/yield.h"
#include "net/host.h"
#include "net/liveness.h"
#include "net/poll.h"
#include "net/wait.h"

/* A host calls this from its own waits, and decides itself when those yield. */
static ORIEL_INLINE unsigned poll_once(oriel_context_t *context, bool hosted)
{
    unsigned events = oriel_lanes_progress(oriel_net_lane(&context->net));
    if (events > 0) {
        oriel_liveness_catch_up(&context->net); /* a waiting rank may have asked this to watch */
    }
    oriel_host_note_poll(&context->net);
    if (events == 0 && !hosted) {
        oriel_yield_if_due(0);
    }
    return events;
}

static ORIEL_NOINLINE unsigned poll_checked(oriel_context_t *context)
{
    oriel_sanitizer_pause();
    unsigned events = poll_once(context, context->hosted);
    oriel_sanitizer_resume();
    return events;
}

unsigned oriel_progress(oriel_context_t *context)
{
    if (context == NULL) {
        return 0;
    }
    if (context->manner == ORIEL_HOSTED) {
        return poll_once(context, true);
    }
    return context->manner < ORIEL_HOSTED ? poll_once(context, false) : poll_checked(context);
}

oriel_status_t oriel_progress_until(oriel_context_t *context, int (*done)(void *arg), void *arg)
{
    if (context == NULL || done == NULL) {
        return oriel_blame(__func__, oriel_fail_null(context == NULL ? "context" : "done"));
    }
    if (ORIEL_LIKELY(context->manner != ORIEL_CHECKED)) {
        oriel_wait_for_host(&context->net, done, arg);
    } else {
        oriel_sanitizer_pause();
        oriel_wait_for_host(&context->net, done, arg);
        oriel_sanitizer_resume();
    }
    return ORIEL_OK;
}
