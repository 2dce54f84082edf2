#include "path/device/serve.h"

#include "memory/device_copy.h"
#include "memory/survey.h"
#include "path/update.h"

#include <stdlib.h>

/* The regions of a dynamic window may differ in kind. */
static oriel_status_t find_kind(const oriel_targets_t *targets, const oriel_parsed_record_t *parsed,
                                const char *base, oriel_kind_t *kind_p)
{
    if (targets->flavor != ORIEL_FLAVOR_DYNAMIC) {
        *kind_p = targets->kind;
        return ORIEL_OK;
    }
    oriel_survey_t survey = oriel_survey_begin(targets->registry, true);
    oriel_status_t status = oriel_survey_runs(&survey, base, parsed->runs, parsed->count);
    *kind_p = oriel_survey_kind(&survey);
    return status;
}

/* `host` has room for the record's bytes twice. What was in the window is left at its start. */
static oriel_status_t read_and_update(const oriel_parsed_record_t *parsed,
                                      const oriel_device_runs_t *runs, char *host)
{
    if (parsed->kernel == NULL) {
        return oriel_device_gather(runs, host);
    }
    size_t size = parsed->record.size;
    char *new = host + size;
    const oriel_update_t update = {parsed->record.element, parsed->kernel, parsed->source,
                                   parsed->expected, host};
    oriel_status_t status = oriel_device_gather(runs, new);
    if (status == ORIEL_OK && oriel_update_apply(&update, &(oriel_run_t){0, size, 1, 0}, 1, new)) {
        status = oriel_device_scatter(runs, new);
    }
    return status;
}

static oriel_status_t apply(oriel_inbox_t *inbox, const oriel_parsed_record_t *parsed,
                            const oriel_device_runs_t *runs)
{
    const oriel_record_t *record = &parsed->record;
    if (record->kind == ORIEL_RECORD_PUT) {
        return oriel_device_scatter(runs, parsed->source);
    }
    char *host = malloc(2 * (size_t)record->size);
    oriel_status_t status =
        host != NULL ? read_and_update(parsed, runs, host) : ORIEL_ERR_NO_MEMORY;
    if (status == ORIEL_OK && parsed->fetches) {
        memcpy(oriel_inbox_add_result(inbox, record->slot, record->size), host, record->size);
    }
    free(host);
    return status;
}

oriel_device_outcome_t oriel_device_serve(const oriel_targets_t *targets, oriel_inbox_t *inbox,
                                          const oriel_parsed_record_t *parsed, char *base)
{
    if (oriel_lane_is_in_handler(oriel_net_lane(targets->net))) {
        return ORIEL_DEVICE_NOT_DONE; /* copying polls a worker, which a callback must not do */
    }
    oriel_device_runs_t runs = {
        .registry = targets->registry, .base = base, .runs = parsed->runs, .count = parsed->count};
    oriel_status_t status = find_kind(targets, parsed, base, &runs.kind);
    if (status == ORIEL_OK && !oriel_kind_is_device(runs.kind)) {
        return ORIEL_DEVICE_NOT_INVOLVED;
    }
    if (status == ORIEL_OK && (status = apply(inbox, parsed, &runs)) == ORIEL_OK) {
        return ORIEL_DEVICE_DONE;
    }
    /*
     * A refusal would tell only the origin, while a signal behind the access told this rank that
     * the data is there. So this rank fails, and serves nothing more.
     */
    oriel_net_fail_self(targets->net, status == ORIEL_ERR_NO_MEMORY
                                          ? "it had no memory to copy its device memory"
                                          : "it could not reach its device memory");
    return ORIEL_DEVICE_NOT_DONE;
}
