/* The public calls that make and free windows, and those that prepare for either. */
#include "api/context.h"
#include "sync/epoch.h"
#include "sync/flush.h"
#include "sync/signal.h"
#include "sync/survivors.h"
#include "window/lifecycle.h"

#include <oriel/sync.h>

oriel_status_t oriel_hint_check(const char *name, const char *value)
{
    oriel_settings_t discarded;
    return oriel_blame(__func__, oriel_settings_set_hint(&discarded, name, value, false));
}

static oriel_status_t make(const char *call, oriel_group_t *group, oriel_window_spec_t spec,
                           void *base_p, oriel_window_t **window_p)
{
    if (group == NULL) {
        return oriel_blame(call, oriel_fail_null("group"));
    }
    oriel_call_begin(call);
    bool allocates = spec.flavor == ORIEL_FLAVOR_ALLOCATE || spec.flavor == ORIEL_FLAVOR_SHARED;
    oriel_status_t status = ORIEL_OK;
    if (window_p == NULL || (allocates && base_p == NULL)) {
        status = oriel_fail_null(window_p == NULL ? "window_p" : "base_p");
    }
    oriel_window_t *window;
    status = oriel_window_make(&group->context->windows, group, &spec, status, &window);
    if (status != ORIEL_OK || window_p == NULL) {
        return oriel_fail(status, "%s at rank %d: %s", call, group->rank, oriel_last_error());
    }
    if (base_p != NULL) {
        memcpy(base_p, &window->base, sizeof(window->base));
    }
    *window_p = window;
    return ORIEL_OK;
}

oriel_status_t oriel_window_allocate(oriel_group_t *group, size_t size,
                                     const oriel_window_params_t *params, void *base_p,
                                     oriel_window_t **window_p)
{
    const oriel_window_spec_t spec = {ORIEL_FLAVOR_ALLOCATE, NULL, size, params};
    return make(__func__, group, spec, base_p, window_p);
}

oriel_status_t oriel_window_allocate_shared(oriel_group_t *group, size_t size,
                                            const oriel_window_params_t *params, void *base_p,
                                            oriel_window_t **window_p)
{
    const oriel_window_spec_t spec = {ORIEL_FLAVOR_SHARED, NULL, size, params};
    return make(__func__, group, spec, base_p, window_p);
}

oriel_status_t oriel_window_create(oriel_group_t *group, void *base, size_t size,
                                   const oriel_window_params_t *params, oriel_window_t **window_p)
{
    const oriel_window_spec_t spec = {ORIEL_FLAVOR_CREATE, base, size, params};
    return make(__func__, group, spec, NULL, window_p);
}

oriel_status_t oriel_window_create_dynamic(oriel_group_t *group,
                                           const oriel_window_params_t *params,
                                           oriel_window_t **window_p)
{
    const oriel_window_spec_t spec = {ORIEL_FLAVOR_DYNAMIC, NULL, 0, params};
    return make(__func__, group, spec, NULL, window_p);
}

static oriel_status_t end_access_epoch(oriel_window_t *window)
{
    if (window->epoch.state == ORIEL_EPOCH_LOCK_ALL) {
        return oriel_unlock_all(window);
    }
    if (window->epoch.state == ORIEL_EPOCH_START) {
        return oriel_complete(window);
    }
    oriel_status_t status = ORIEL_OK;
    for (int rank = 0; window->epoch.state == ORIEL_EPOCH_LOCK && rank < window->size; rank++) {
        if (oriel_peek(&window->targets[rank].rights) != 0) {
            oriel_keep_first(&status, oriel_unlock(window, rank));
        }
    }
    return status;
}

oriel_status_t oriel_end_epochs(oriel_window_t *window)
{
    if (window == NULL) {
        return oriel_blame(__func__, oriel_fail_null("window"));
    }
    oriel_status_t status = end_access_epoch(window);

    /* Also after oriel_complete(), since its target need not wait for the data any more. */
    oriel_call_begin(__func__);
    oriel_keep_first(&status, oriel_complete_window(window, ORIEL_COMPLETE_THERE));
    oriel_epoch_end_exposure(window);
    oriel_keep_first(&status, oriel_epoch_advance(window, ORIEL_DO_FENCE, 0));
    return oriel_window_blame(window, __func__, status);
}

/* Returns whether no other rank will touch this one's part any more. */
static bool leave(oriel_window_t *window, oriel_status_t *status_p)
{
    /* With no epoch open anywhere, nothing that matters is outstanding after the barrier. */
    *status_p = oriel_window_barrier(window);
    if (*status_p == ORIEL_OK) {
        return true;
    }
    if (window->deserted) {
        /* The other ranks may still be in an epoch on this one. */
        oriel_signal_departure(window);
        oriel_signal_await_departures(window);
    }
    if (!oriel_port_is_poisoned(&window->port)) {
        return false;
    }
    oriel_survivors_withdraw(window);
    return oriel_survivors_await(window);
}

oriel_status_t oriel_window_free(oriel_window_t *window)
{
    oriel_call_begin(__func__);
    oriel_status_t status = oriel_window_check(window, 0);
    if (status == ORIEL_OK && !oriel_port_is_poisoned(&window->port)) {
        status = oriel_epoch_advance(window, ORIEL_DO_FREE, 0);
    }
    if (status != ORIEL_OK) {
        return oriel_window_blame(window, __func__, status);
    }

    bool all_left = leave(window, &status);
    status =
        status == ORIEL_ERR_PEER_FAILED ? ORIEL_OK : oriel_window_blame(window, __func__, status);
    for (unsigned turn = 0; window->guests > 0; turn++) {
        oriel_backoff(turn);
    }
    if (all_left && window->profile != NULL) {
        oriel_worker_enter(window->port.worker);
        oriel_ledger_add(&window->group->context->ledger, window);
        oriel_worker_leave(window->port.worker);
    }
    if (all_left) {
        oriel_window_destroy(window);
    } else {
        oriel_window_abandon(window);
    }
    return status;
}
