#include "check/wrapper.h"

#include "base/sanitizer.h"
#include "check/courier.h"
#include "check/finding.h"
#include "check/order.h"
#include "check/ticket.h"
#include "check/watchdog.h"

static oriel_watch_t *watch_of(const oriel_target_t *target)
{
    return oriel_window_watch(oriel_window_of(oriel_target_port(target)));
}

/* Oriel's own calls promise all but the first. */
static void warn_of_liberties(oriel_watch_t *watch, const oriel_access_t *access,
                              const oriel_site_t *site)
{
    if (!watch->checker->is_hosted) {
        return;
    }
    if (oriel_access_is_contiguous(access) && oriel_result_overlaps(access, ORIEL_SOURCE)) {
        oriel_report_warning(watch, site,
                             "has one buffer for its source and its result, which MPI forbids.");
    }
    if (access->request_p != NULL && watch->style != ORIEL_STYLE_LOCK) {
        oriel_report_warning(watch, site, "makes a request, which MPI allows only under a lock.");
    }
    if (access->kind == ORIEL_ACCESS_SWAP && access->element > ORIEL_UINT64 &&
        access->element != ORIEL_BOOL) {
        oriel_report_warning(watch, site, "compares a type that MPI does not allow it to.");
    }
}

static oriel_status_t hold(oriel_queue_t *queue, const oriel_access_t *access, oriel_site_t *site)
{
    oriel_watch_t *watch = queue->watch;
    oriel_status_t status = ORIEL_OK;
    if (oriel_holds_too_much(watch)) {
        status = oriel_held_complete(watch, (oriel_scope_t){.runs = true, .closes = true});
    }
    oriel_held_t *held = NULL;
    if (status == ORIEL_OK) {
        status = oriel_hold(queue, access, site, &held);
    }
    if (status != ORIEL_OK) {
        return status;
    }
    if (watch->style == ORIEL_STYLE_FENCE && watch->access_site == NULL) {
        watch->access_site = site;
    }
    warn_of_liberties(watch, access, site);
    oriel_watchdog_start(watch->checker);
    if (access->frees_source) {
        status = oriel_held_complete(
            watch, (oriel_scope_t){.only = held, .is_ordered = watch->style != ORIEL_STYLE_LOCK});
    } else if (access->request_p != NULL &&
               oriel_ticket_issue(queue, held, site, access->request_p) != ORIEL_OK) {
        status = oriel_held_complete(watch, (oriel_scope_t){.only = held}); /* it needs none now */
    }
    return status;
}

static oriel_status_t hold_back(oriel_target_t *target, oriel_stack_t below, oriel_access_t *access)
{
    (void)below;
    if (access->frees_source) {
        access->request_p = NULL; /* it is not the program's, and the copy frees the source */
    }
    oriel_watch_t *watch = watch_of(target);
    int rank = oriel_target_rank(target);
    oriel_sanitizer_pause();
    oriel_status_t status = oriel_port_check(oriel_target_port(target));
    if (status == ORIEL_OK) {
        status = oriel_order_lock_if_due(watch, rank);
    }
    if (status == ORIEL_OK) {
        oriel_site_t *site = oriel_checker_site(watch->checker);
        oriel_turn_begin(watch->checker);
        oriel_queue_t *queue = oriel_queue_of(watch, rank);
        status = queue != NULL ? hold(queue, access, site) : ORIEL_ERR_NO_MEMORY;
        oriel_turn_end(watch->checker);
    }
    oriel_sanitizer_resume();
    return status;
}

/* A notification follows all that its origin has started on the target. */
static oriel_status_t run_before(oriel_target_t *target, const oriel_signal_t *signal)
{
    oriel_watch_t *watch = watch_of(target);
    oriel_status_t status = ORIEL_ERR_NO_MEMORY;
    oriel_turn_begin(watch->checker);
    oriel_queue_t *queue = oriel_queue_of(watch, oriel_target_rank(target));
    if (queue != NULL) {
        bool is_active = watch->style != ORIEL_STYLE_LOCK; /* such an epoch has no flags */
        status = oriel_held_complete(watch,
                                     (oriel_scope_t){queue, .runs = true, .is_ordered = is_active});
        oriel_courier_meet(queue,
                           ORIEL_POINT(signal->kind == ORIEL_SIGNAL_COUNTER
                                           ? ORIEL_POINT_COUNTERS + signal->notice.tag
                                           : ORIEL_POINT_NOTICE),
                           0);
        oriel_courier_deliver(watch->checker, true);
    }
    oriel_turn_end(watch->checker);
    return status;
}

static oriel_status_t pass_signal(oriel_target_t *target, oriel_stack_t below,
                                  const oriel_signal_t *signal)
{
    oriel_sanitizer_pause();
    oriel_status_t status =
        oriel_signal_is_notification(signal) ? run_before(target, signal) : ORIEL_OK;
    if (status == ORIEL_OK) {
        status = oriel_stack_signal(target, below, signal);
    }
    oriel_sanitizer_resume();
    return status;
}

const oriel_path_ops_t oriel_check_wrapper = {.access = hold_back, .signal = pass_signal};
