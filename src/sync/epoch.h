/* The state machine that decides which synchronisation call is legal. */
#ifndef ORIEL_SYNC_EPOCH_H
#define ORIEL_SYNC_EPOCH_H

#include "window/window.h"

typedef enum oriel_transition {
    ORIEL_DO_FENCE,
    ORIEL_DO_OPENING_FENCE, /* one that promises that no operation precedes it */
    ORIEL_DO_ACCESS,        /* the first operation after a fence */
    ORIEL_DO_POST,
    ORIEL_DO_START,
    ORIEL_DO_COMPLETE,
    ORIEL_DO_LOCK,
    ORIEL_DO_UNLOCK,
    ORIEL_DO_LOCK_ALL,
    ORIEL_DO_UNLOCK_ALL,
    ORIEL_DO_FREE
} oriel_transition_t;

/*
 * Makes the transition, or refuses it and changes nothing. It withdraws rights at once, whereas the
 * caller grants new ones when it has done its work. `rank` is the target, where there is one.
 */
oriel_status_t oriel_epoch_advance(oriel_window_t *window, oriel_transition_t transition, int rank);

/* What ORIEL_DO_LOCK and ORIEL_DO_UNLOCK do once they are found legal; the guard is held. */
static inline void oriel_epoch_add_lock(oriel_window_t *window, oriel_target_t *target)
{
    oriel_poke(&target->lock_claimed, true);
    window->epoch.locks++;
    window->epoch.state = ORIEL_EPOCH_LOCK;
}

static inline void oriel_epoch_remove_lock(oriel_window_t *window, oriel_target_t *target)
{
    oriel_poke(&target->rights, 0);
    if (--window->epoch.locks == 0) {
        window->epoch.state = ORIEL_EPOCH_NONE;
    }
}

/* Sets the state after a fence, or takes back a start or lock-all that has failed. */
void oriel_epoch_set(oriel_window_t *window, oriel_epoch_state_t state);

/* Takes back a lock that has failed. */
void oriel_epoch_drop_lock(oriel_window_t *window, int rank);

oriel_status_t oriel_epoch_check_exposed(oriel_window_t *window);
void oriel_epoch_end_exposure(oriel_window_t *window);

/* Refuses a call that needs a lock or lock-all epoch; on any target if `rank` is negative. */
oriel_status_t oriel_epoch_check_passive(oriel_window_t *window, int rank);

/* Completes "this rank is ...". */
const char *oriel_epoch_describe(oriel_epoch_state_t state);

/* Refuses a NULL window, and the asserts that are not `allowed`. */
oriel_status_t oriel_asserts_check(const oriel_window_t *window, unsigned asserts,
                                   unsigned allowed);

#endif
