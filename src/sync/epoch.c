#include "sync/epoch.h"

#define IN(state) (1U << ORIEL_EPOCH_##state)
#define IDLE (IN(NONE) | IN(FENCED))

typedef struct rule {
    unsigned from;
    oriel_epoch_state_t to;
    bool not_while_exposed;
    const char *needs; /* completes "the call needs ..." */
} rule_t;

static const rule_t rules[] = {
    [ORIEL_DO_FENCE] = {IDLE | IN(FENCE), ORIEL_EPOCH_NONE, false, "other epochs to have ended"},
    [ORIEL_DO_OPENING_FENCE] = {IDLE, ORIEL_EPOCH_NONE, false,
                                "no open epoch, as it asserts ORIEL_MODE_NOPRECEDE"},
    [ORIEL_DO_ACCESS] = {IN(FENCED) | IN(FENCE), ORIEL_EPOCH_FENCE, false, NULL},
    [ORIEL_DO_POST] = {~IN(FENCE), ORIEL_EPOCH_NONE, true, "a closing fence first"},
    [ORIEL_DO_START] = {IDLE, ORIEL_EPOCH_START, false, "the open epoch to end first"},
    [ORIEL_DO_COMPLETE] = {IN(START), ORIEL_EPOCH_NONE, false, "an epoch opened by oriel_start"},
    [ORIEL_DO_LOCK] = {IDLE | IN(LOCK), ORIEL_EPOCH_LOCK, false, "the open epoch to end first"},
    [ORIEL_DO_UNLOCK] = {IN(LOCK), ORIEL_EPOCH_LOCK, false, "an epoch opened by oriel_lock"},
    [ORIEL_DO_LOCK_ALL] = {IDLE, ORIEL_EPOCH_LOCK_ALL, false, "the open epoch to end first"},
    [ORIEL_DO_UNLOCK_ALL] = {IN(LOCK_ALL), ORIEL_EPOCH_NONE, false,
                             "an epoch opened by oriel_lock_all"},
    [ORIEL_DO_FREE] = {IDLE, ORIEL_EPOCH_NONE, true, "the open epoch to end first"},
};

const char *oriel_epoch_describe(oriel_epoch_state_t state)
{
    static const char *const phrases[] = {
        [ORIEL_EPOCH_NONE] = "in no access epoch",
        [ORIEL_EPOCH_FENCED] = "after a fence",
        [ORIEL_EPOCH_FENCE] = "in a fence epoch with operations",
        [ORIEL_EPOCH_START] = "in an epoch opened by oriel_start",
        [ORIEL_EPOCH_LOCK] = "in an epoch opened by oriel_lock",
        [ORIEL_EPOCH_LOCK_ALL] = "in an epoch opened by oriel_lock_all",
    };
    return phrases[state];
}

static ORIEL_COLD oriel_status_t refuse(const oriel_epoch_t *epoch, const rule_t *rule, int rank)
{
    const char *state = oriel_epoch_describe(epoch->state);
    if (rule->needs == NULL) {
        return oriel_fail(ORIEL_ERR_SYNC, "no epoch gives access to rank %d; this rank is %s", rank,
                          state);
    }
    if (rule == &rules[ORIEL_DO_UNLOCK]) {
        return oriel_fail(ORIEL_ERR_SYNC, "the call needs %s on rank %d, but this rank is %s",
                          rule->needs, rank, state);
    }
    if ((rule->from & 1U << epoch->state) != 0) {
        return oriel_fail(ORIEL_ERR_SYNC, "the epoch opened by oriel_post has not been waited for");
    }
    return oriel_fail(ORIEL_ERR_SYNC, "the call needs %s, but this rank is %s", rule->needs, state);
}

static oriel_status_t claim_lock(oriel_window_t *window, int rank)
{
    oriel_target_t *target = &window->targets[rank];
    if (atomic_load_explicit(&target->lock_claimed, memory_order_acquire)) {
        return oriel_fail(ORIEL_ERR_SYNC, "this rank has locked rank %d already", rank);
    }
    oriel_epoch_add_lock(window, target);
    return ORIEL_OK;
}

static oriel_status_t withdraw_lock(oriel_window_t *window, int rank)
{
    oriel_target_t *target = &window->targets[rank];
    if (atomic_load_explicit(&target->rights, memory_order_acquire) == 0) {
        return oriel_fail(ORIEL_ERR_SYNC, "this rank has not locked rank %d", rank);
    }
    oriel_epoch_remove_lock(window, target);
    return ORIEL_OK;
}

static oriel_status_t advance(oriel_window_t *window, oriel_transition_t transition, int rank)
{
    oriel_epoch_t *epoch = &window->epoch;
    const rule_t *rule = &rules[transition];
    if ((rule->from & 1U << epoch->state) == 0 || (rule->not_while_exposed && epoch->exposed)) {
        return refuse(epoch, rule, rank);
    }
    if ((transition == ORIEL_DO_LOCK || transition == ORIEL_DO_LOCK_ALL) &&
        window->hints.no_locks) {
        return oriel_fail(ORIEL_ERR_SYNC, "the hint no_locks promised that no lock would be taken");
    }

    switch (transition) {
    case ORIEL_DO_LOCK:
        return claim_lock(window, rank);
    case ORIEL_DO_UNLOCK:
        return withdraw_lock(window, rank);
    case ORIEL_DO_POST:
        /* An exposure epoch may run beside an access epoch, but it shows that a fence was final. */
        epoch->exposed = true;
        epoch->state = epoch->state == ORIEL_EPOCH_FENCED ? rule->to : epoch->state;
        return ORIEL_OK;
    default:
        epoch->state = rule->to;
        oriel_poke(&window->rights, transition == ORIEL_DO_ACCESS ? ORIEL_MAY_ACCESS : 0);
        return ORIEL_OK;
    }
}

oriel_status_t oriel_epoch_advance(oriel_window_t *window, oriel_transition_t transition, int rank)
{
    oriel_spin_lock(&window->epoch.guard);
    oriel_status_t status = advance(window, transition, rank);
    oriel_spin_unlock(&window->epoch.guard);
    return status;
}

void oriel_epoch_set(oriel_window_t *window, oriel_epoch_state_t state)
{
    oriel_spin_lock(&window->epoch.guard);
    window->epoch.state = state;
    oriel_spin_unlock(&window->epoch.guard);
}

void oriel_epoch_drop_lock(oriel_window_t *window, int rank)
{
    oriel_spin_lock(&window->epoch.guard);
    oriel_epoch_remove_lock(window, &window->targets[rank]);
    oriel_poke(&window->targets[rank].lock_claimed, false);
    oriel_spin_unlock(&window->epoch.guard);
}

oriel_status_t oriel_epoch_check_exposed(oriel_window_t *window)
{
    oriel_spin_lock(&window->epoch.guard);
    bool exposed = window->epoch.exposed;
    oriel_spin_unlock(&window->epoch.guard);
    return exposed ? ORIEL_OK : oriel_fail(ORIEL_ERR_SYNC, "no epoch was opened by oriel_post");
}

void oriel_epoch_end_exposure(oriel_window_t *window)
{
    oriel_spin_lock(&window->epoch.guard);
    window->epoch.exposed = false;
    oriel_spin_unlock(&window->epoch.guard);
}

oriel_status_t oriel_epoch_check_passive(oriel_window_t *window, int rank)
{
    unsigned rights = rank >= 0 ? oriel_window_rights(window, rank) : oriel_peek(&window->rights);
    if (ORIEL_LIKELY((rights & ORIEL_MAY_FLUSH) != 0)) {
        return ORIEL_OK;
    }
    oriel_spin_lock(&window->epoch.guard);
    oriel_epoch_state_t state = window->epoch.state;
    oriel_spin_unlock(&window->epoch.guard);
    if (rank >= 0) {
        return oriel_fail(
            ORIEL_ERR_SYNC, "the call needs a lock on rank %d, but this rank is %s", rank,
            state == ORIEL_EPOCH_LOCK ? "locking only others" : oriel_epoch_describe(state));
    }
    return state == ORIEL_EPOCH_LOCK
               ? ORIEL_OK
               : oriel_fail(ORIEL_ERR_SYNC, "the call needs a lock, but this rank is %s",
                            oriel_epoch_describe(state));
}

oriel_status_t oriel_asserts_check(const oriel_window_t *window, unsigned asserts, unsigned allowed)
{
    if (window == NULL) {
        return oriel_fail_null("window");
    }
    if ((asserts & ~allowed) != 0) {
        return oriel_fail(ORIEL_ERR_ARGUMENT, "the call does not take the asserts 0x%x",
                          asserts & ~allowed);
    }
    return ORIEL_OK;
}
