/*
 * Every offset and length is checked against this rank's own window. Epochs are not: the next
 * epoch's data may arrive while this rank is still in a fence.
 */
#include "rma/serve.h"

#include "rma/assist.h"
#include "rma/device.h"
#include "rma/stripes.h"
#include "rma/task.h"
#include "rma/update.h"
#include "sync/remote_lock.h"
#include "sync/signal.h"
#include "transport/failure.h"
#include "window/kinds.h"
#include "window/regions.h"

#include <stdlib.h>

static bool is_exposed(oriel_window_t *window, const oriel_task_t *task)
{
    const oriel_target_t *self = oriel_window_self(window);
    ptrdiff_t offset = task->record.offset;
    if (window->flavor == ORIEL_FLAVOR_DYNAMIC) {
        return oriel_regions_cover(self, offset, task->span) ||
               oriel_regions_cover_runs(self, offset, task->runs, task->count);
    }
    ptrdiff_t low;
    ptrdiff_t high;
    return !__builtin_add_overflow(offset, task->span.low, &low) && low >= 0 &&
           !__builtin_add_overflow(offset, task->span.high, &high) && (size_t)high <= self->size;
}

static oriel_verdict_t refuse(oriel_inbox_t *inbox, const oriel_task_t *task, bool already_told)
{
    if (task->fetches) {
        if (!oriel_inbox_reserve(inbox, 0)) {
            return ORIEL_STALLED;
        }
        oriel_inbox_add_result(inbox, task->record.slot, 0);
    }
    if (!already_told) {
        inbox->refused_guard = task->record.guard != 0 ? task->record.guard : inbox->refused_guard;
        oriel_inbox_refuse(inbox,
                           (int64_t)((uint64_t)task->record.offset + (uint64_t)task->span.low),
                           (uint64_t)task->span.high - (uint64_t)task->span.low);
    }
    return ORIEL_SERVED;
}

static void *add_result(oriel_inbox_t *inbox, const oriel_task_t *task)
{
    return oriel_inbox_add_result(inbox, task->record.slot, task->record.size);
}

static oriel_verdict_t accumulate(oriel_window_t *window, oriel_inbox_t *inbox,
                                  const oriel_task_t *task, char *base)
{
    oriel_control_t *control = oriel_window_self(window)->control;
    oriel_stripe_set_t stripes = oriel_stripes_over(task->record.offset, task->span);
    if (!oriel_stripes_try(control, stripes, window->rank)) {
        return ORIEL_STALLED;
    }
    const oriel_update_t update = {task->record.element, task->kernel, task->source, task->expected,
                                   task->fetches ? add_result(inbox, task) : NULL};
    oriel_update_apply(&update, task->runs, task->count, base);
    oriel_stripes_release(control, stripes);
    return ORIEL_SERVED;
}

/* The regions of a dynamic window may differ in kind. */
static oriel_status_t find_kind(oriel_window_t *window, const oriel_task_t *task, const char *base,
                                oriel_kind_t *kind_p)
{
    if (window->flavor != ORIEL_FLAVOR_DYNAMIC) {
        *kind_p = window->kind;
        return ORIEL_OK;
    }
    oriel_survey_t survey = oriel_survey_begin(window->set, true);
    oriel_status_t status = oriel_survey_runs(&survey, base, task->runs, task->count);
    *kind_p = survey.kind;
    return status;
}

/*
 * A refusal would tell only the origin, while the notice or signal behind the access told this rank
 * that the data is there. So the rank fails, and serves nothing more.
 */
static ORIEL_COLD oriel_verdict_t lose_access(oriel_window_t *window, oriel_status_t cause)
{
    oriel_worker_resign(window->port.worker, cause == ORIEL_ERR_NO_MEMORY
                                                 ? "it had no memory to copy its device memory"
                                                 : "it could not reach its device memory");
    return ORIEL_STALLED;
}

/* The reply has been reserved. */
static oriel_verdict_t perform_on_device(oriel_window_t *window, oriel_inbox_t *inbox,
                                         const oriel_task_t *task, char *base, oriel_kind_t kind)
{
    oriel_control_t *control = oriel_window_self(window)->control;
    oriel_stripe_set_t stripes =
        task->kernel != NULL ? oriel_stripes_over(task->record.offset, task->span) : 0;
    if (!oriel_stripes_try(control, stripes, window->rank)) {
        return ORIEL_STALLED;
    }
    void *fetched = NULL;
    oriel_status_t status = oriel_device_apply(window, task, base, kind, &fetched);
    oriel_stripes_release(control, stripes);
    if (status == ORIEL_OK && task->fetches) {
        memcpy(add_result(inbox, task), fetched, task->record.size);
    }
    free(fetched);
    return status == ORIEL_OK ? ORIEL_SERVED : lose_access(window, status);
}

static oriel_verdict_t perform(oriel_window_t *window, oriel_inbox_t *inbox,
                               const oriel_task_t *task)
{
    const oriel_record_t *record = &task->record;
    char *base = oriel_at(window->base, record->offset);
    bool on_device = oriel_window_self(window)->on_device && record->kind != ORIEL_RECORD_PROBE;
    if (ORIEL_UNLIKELY(on_device) && window->port.worker->in_handler) {
        return ORIEL_STALLED; /* copying polls a worker, which a UCX callback must not do */
    }
    if (record->kind == ORIEL_RECORD_PULL || record->kind == ORIEL_RECORD_PUSH) {
        return on_device ? ORIEL_MALFORMED : oriel_assist_serve(inbox, task, base);
    }
    if (record->kind == ORIEL_RECORD_GET_ATTACHED && on_device) {
        return ORIEL_MALFORMED;
    }
    if (record->kind == ORIEL_RECORD_GET_ATTACHED) {
        return oriel_inbox_send_attached(inbox, record->slot, base, record->size) ? ORIEL_SERVED
                                                                                  : ORIEL_STALLED;
    }
    if (task->fetches && record->size > oriel_inbox_result_max(inbox)) {
        return ORIEL_MALFORMED;
    }
    if (task->fetches && !oriel_inbox_reserve(inbox, record->size)) {
        return ORIEL_STALLED;
    }

    oriel_kind_t kind = UCS_MEMORY_TYPE_HOST;
    oriel_status_t status = on_device ? find_kind(window, task, base, &kind) : ORIEL_OK;
    if (status != ORIEL_OK) {
        return lose_access(window, status);
    }
    if (oriel_kind_is_device(kind)) {
        return perform_on_device(window, inbox, task, base, kind);
    }
    if (task->kernel != NULL) {
        return accumulate(window, inbox, task, base);
    }
    if (record->kind == ORIEL_RECORD_GET) {
        oriel_runs_gather(task->runs, task->count, base, add_result(inbox, task));
    } else if (record->kind == ORIEL_RECORD_PUT && record->runs == 0) {
        oriel_copy(base, task->source, record->size);
    } else if (record->kind == ORIEL_RECORD_PUT) {
        oriel_runs_scatter(task->runs, task->count, base, task->source);
    }
    return ORIEL_SERVED;
}

static oriel_verdict_t serve_record(oriel_window_t *window, oriel_inbox_t *inbox,
                                    oriel_reader_t *reader)
{
    oriel_task_t task;
    const oriel_record_t *record = &task.record;
    if (!oriel_reader_copy(reader, &task.record, sizeof(task.record))) {
        return ORIEL_MALFORMED;
    }
    if (record->kind == ORIEL_RECORD_LOCK || record->kind == ORIEL_RECORD_UNLOCK) {
        return oriel_remote_lock_serve(window, inbox, record);
    }
    if (record->kind == ORIEL_RECORD_SIGNAL) {
        return oriel_signal_serve(window, record) ? ORIEL_SERVED : ORIEL_MALFORMED;
    }
    if (record->kind == ORIEL_RECORD_NOTIFY) {
        return window->set->serve_notification(window, inbox, record, reader);
    }
    if (!oriel_task_read(&task, reader, window->kernels)) {
        return ORIEL_MALFORMED;
    }
    if (record->guard != 0 && record->guard == inbox->refused_guard) {
        return refuse(inbox, &task, true);
    }
    if (record->kind == ORIEL_RECORD_PROBE) {
        inbox->refused_guard = 0; /* guards wrap around */
    }
    return is_exposed(window, &task) ? perform(window, inbox, &task) : refuse(inbox, &task, false);
}

bool oriel_window_serve(oriel_inbox_t *inbox, oriel_reader_t *reader)
{
    oriel_window_t *window = oriel_window_of(inbox->port);
    oriel_verdict_t verdict = ORIEL_SERVED;
    while (verdict == ORIEL_SERVED && reader->left > 0) {
        oriel_reader_t rest = *reader;
        atomic_thread_fence(memory_order_acquire);
        verdict = serve_record(window, inbox, &rest);
        atomic_thread_fence(memory_order_release);
        if (verdict == ORIEL_SERVED) {
            *reader = rest;
        }
    }
    if (verdict == ORIEL_MALFORMED) {
        oriel_inbox_refuse_malformed(inbox, reader);
    }
    return verdict != ORIEL_STALLED;
}
