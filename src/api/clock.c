/* The public calls by which a host tells the race checker of its own order. */
#include "api/context.h"

#include <oriel/clock.h>

static oriel_status_t check_context(const oriel_context_t *context)
{
    if (context == NULL) {
        return oriel_fail_null("context");
    }
    return context->checker != NULL
               ? ORIEL_OK
               : oriel_fail(ORIEL_ERR_SETTING, "the setting check (ORIEL_CHECK) is off");
}

size_t oriel_clock_length(const oriel_context_t *context)
{
    return context != NULL && context->checker != NULL
               ? oriel_checker_clock_length(context->checker)
               : 0;
}

oriel_status_t oriel_clock_release(oriel_context_t *context, uint64_t *clock)
{
    oriel_call_begin(__func__);
    oriel_status_t status = clock != NULL ? check_context(context) : oriel_fail_null("clock");
    if (status == ORIEL_OK) {
        oriel_checker_release(context->checker, clock);
    }
    return oriel_blame(__func__, status);
}

oriel_status_t oriel_clock_acquire(oriel_context_t *context, const uint64_t *clock)
{
    oriel_status_t status = check_context(context);
    if (status == ORIEL_OK) {
        oriel_checker_acquire(context->checker, clock);
    }
    return oriel_blame(__func__, status);
}

oriel_status_t oriel_clock_acquire_from(oriel_group_t *group, int rank)
{
    oriel_status_t status =
        group != NULL ? check_context(oriel_group_context(group)) : oriel_fail_null("group");
    if (status == ORIEL_OK) {
        status = oriel_ranks_check(&rank, 1, oriel_group_size(group));
    }
    if (status == ORIEL_OK) {
        oriel_checker_acquire_from(oriel_group_context(group)->checker,
                                   oriel_port_peer(oriel_group_port(group), rank));
    }
    return oriel_blame(__func__, status);
}
