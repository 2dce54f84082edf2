#include "epoch/epoch.h"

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

const char *oriel_epoch_describe(oriel_window_t *window)
{
    static const char *const phrases[] = {
        [ORIEL_EPOCH_NONE] = "in no access epoch",
        [ORIEL_EPOCH_FENCED] = "after a fence",
        [ORIEL_EPOCH_FENCE] = "in a fence epoch with operations",
        [ORIEL_EPOCH_START] = "in an epoch opened by oriel_start",
        [ORIEL_EPOCH_LOCK] = "in an epoch opened by oriel_lock",
        [ORIEL_EPOCH_LOCK_ALL] = "in an epoch opened by oriel_lock_all",
    };
    return phrases[oriel_epoch_of(window)->state];
}

static ORIEL_COLD oriel_status_t refuse(oriel_window_t *window, const rule_t *rule, int rank)
{
    const char *state = oriel_epoch_describe(window);
    if (rule->needs == NULL) {
        return oriel_fail(ORIEL_ERR_SYNC, "no epoch gives access to rank %d; this rank is %s", rank,
                          state);
    }
    if (rule == &rules[ORIEL_DO_UNLOCK]) {
        return oriel_fail(ORIEL_ERR_SYNC, "the call needs %s on rank %d, but this rank is %s",
                          rule->needs, rank, state);
    }
    if ((rule->from & 1U << oriel_epoch_of(window)->state) != 0) {
        return oriel_fail(ORIEL_ERR_SYNC, "the epoch opened by oriel_post has not been waited for");
    }
    return oriel_fail(ORIEL_ERR_SYNC, "the call needs %s, but this rank is %s", rule->needs, state);
}

static ORIEL_INLINE bool allows(const rule_t *rule, const oriel_epoch_t *epoch,
                                oriel_epoch_state_t state)
{
    return (rule->from & 1U << state) != 0 && !(rule->not_while_exposed && epoch->exposed);
}

bool oriel_epoch_may(oriel_window_t *window, oriel_transition_t transition)
{
    const oriel_epoch_t *epoch = oriel_epoch_of(window);
    return allows(&rules[transition], epoch, oriel_peek(&epoch->state));
}

static oriel_status_t advance(oriel_window_t *window, oriel_transition_t transition, int rank)
{
    oriel_epoch_t *epoch = oriel_epoch_of(window);
    oriel_epoch_state_t state = oriel_peek(&epoch->state);
    const rule_t *rule = &rules[transition];
    if (!allows(rule, epoch, state)) {
        return refuse(window, rule, rank);
    }
    if ((transition == ORIEL_DO_LOCK || transition == ORIEL_DO_LOCK_ALL) &&
        oriel_window_has_no_locks(window)) {
        return oriel_fail(ORIEL_ERR_SYNC, "the hint no_locks promised that no lock would be taken");
    }
    switch (transition) {
    case ORIEL_DO_LOCK:
        if (oriel_epoch_has_claimed(epoch, rank)) {
            return oriel_fail(ORIEL_ERR_SYNC, "this rank has locked rank %d already", rank);
        }
        oriel_epoch_add_lock(epoch, rank);
        return ORIEL_OK;
    case ORIEL_DO_UNLOCK:
        if (atomic_load_explicit(&epoch->members[rank].rights, memory_order_acquire) == 0) {
            return oriel_fail(ORIEL_ERR_SYNC, "this rank has not locked rank %d", rank);
        }
        oriel_epoch_remove_lock(epoch, rank);
        return ORIEL_OK;
    case ORIEL_DO_POST:
        /* An exposure epoch may run beside an access epoch, but it shows that a fence was final. */
        atomic_store_explicit(&epoch->exposed, true, memory_order_release);
        oriel_poke(&epoch->state, state == ORIEL_EPOCH_FENCED ? rule->to : state);
        return ORIEL_OK;
    default:
        oriel_poke(&epoch->state, rule->to);
        oriel_poke(&epoch->rights, transition == ORIEL_DO_ACCESS ? ORIEL_MAY_ACCESS : 0);
        return ORIEL_OK;
    }
}

oriel_status_t oriel_epoch_advance(oriel_window_t *window, oriel_transition_t transition, int rank)
{
    oriel_spin_lock(&oriel_epoch_of(window)->guard);
    oriel_status_t status = advance(window, transition, rank);
    oriel_spin_unlock(&oriel_epoch_of(window)->guard);
    return status;
}

void oriel_epoch_set(oriel_window_t *window, oriel_epoch_state_t state)
{
    oriel_epoch_t *epoch = oriel_epoch_of(window);
    oriel_spin_lock(&epoch->guard);
    oriel_poke(&epoch->state, state);
    oriel_spin_unlock(&epoch->guard);
}

void oriel_epoch_drop_lock(oriel_window_t *window, int rank)
{
    oriel_epoch_t *epoch = oriel_epoch_of(window);
    oriel_spin_lock(&epoch->guard);
    oriel_epoch_remove_lock(epoch, rank);
    oriel_poke(&epoch->members[rank].claimed, false);
    oriel_spin_unlock(&epoch->guard);
}

oriel_status_t oriel_epoch_check_exposed(oriel_window_t *window)
{
    return oriel_epoch_is_exposed(window)
               ? ORIEL_OK
               : oriel_fail(ORIEL_ERR_SYNC, "no epoch was opened by oriel_post");
}

void oriel_epoch_end_exposure(oriel_window_t *window)
{
    atomic_store_explicit(&oriel_epoch_of(window)->exposed, false, memory_order_release);
}

oriel_status_t oriel_epoch_check_passive(oriel_window_t *window, int rank)
{
    oriel_epoch_state_t state = oriel_peek(&oriel_epoch_of(window)->state);
    if (state == ORIEL_EPOCH_LOCK_ALL ||
        (rank < 0 ? state == ORIEL_EPOCH_LOCK
                  : oriel_epoch_allows(window, rank, ORIEL_MAY_FLUSH))) {
        return ORIEL_OK;
    }
    if (rank < 0) {
        return oriel_fail(ORIEL_ERR_SYNC, "the call needs a lock, but this rank is %s",
                          oriel_epoch_describe(window));
    }
    return oriel_fail(ORIEL_ERR_SYNC, "the call needs a lock on rank %d, but this rank is %s", rank,
                      state == ORIEL_EPOCH_LOCK ? "locking only others"
                                                : oriel_epoch_describe(window));
}
