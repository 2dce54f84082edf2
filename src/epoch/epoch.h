/* The state of a window's epochs, and the rules that say which call is legal in it. */
#ifndef ORIEL_EPOCH_EPOCH_H
#define ORIEL_EPOCH_EPOCH_H

#include "group/agreement.h"
#include "window/window.h"

/* What the present epoch allows, on one target or on all. */
enum {
    ORIEL_MAY_ACCESS = 1 << 0,
    ORIEL_MAY_FLUSH = 1 << 1,
    ORIEL_LOCKED = ORIEL_MAY_ACCESS | ORIEL_MAY_FLUSH
};

typedef enum oriel_epoch_state {
    ORIEL_EPOCH_NONE,
    ORIEL_EPOCH_FENCED, /* after a fence that no operation has followed yet */
    ORIEL_EPOCH_FENCE,
    ORIEL_EPOCH_START,
    ORIEL_EPOCH_LOCK,
    ORIEL_EPOCH_LOCK_ALL
} oriel_epoch_state_t;

/* This rank's synchronisation with one member of the window. */
typedef struct oriel_member {
    atomic_uchar rights;
    atomic_bool claimed; /* a thread is locking it, has locked it, or is unlocking it */
    bool taken;          /* the lock has been taken or requested, which an assert can spare */
    atomic_bool loaded;  /* the program has asked for the address of its memory */
    uint8_t mode;
    uint8_t order_slot; /* plus one; see lock_order.h */
    unsigned posts_seen;
    unsigned completes_seen;
} oriel_member_t;

/* All zero is a window in no epoch. Two lists of ranks follow the members. */
typedef struct oriel_epoch {
    atomic_uchar rights;         /* on every member */
    atomic_bool locks_on_access; /* a lock-all has left some of its targets for later */
    oriel_spinlock_t guard;      /* is held for a transition */
    atomic_bool exposed;
    _Atomic oriel_epoch_state_t state;
    int locks;

    atomic_int target_count; /* of a start, or those that a lock-all has locked */
    int origin_count;        /* of a post */
    bool broken_off;         /* a member has departed, so no barrier can end */
    oriel_agreement_t agreement;
    /* For each counter; the higher, the more recently a wait for any of several has picked it. */
    alignas(ORIEL_CACHE_LINE) _Atomic uint64_t picked[ORIEL_COUNTER_COUNT];
    oriel_member_t members[];
} oriel_epoch_t;

static inline size_t oriel_epoch_size(int ranks)
{
    return sizeof(oriel_epoch_t) + (size_t)ranks * (sizeof(oriel_member_t) + 2 * sizeof(int));
}

static inline oriel_epoch_t *oriel_epoch_of(oriel_window_t *window)
{
    return oriel_window_epoch(window);
}

static inline int *oriel_epoch_targets(oriel_window_t *window)
{
    return (void *)(oriel_epoch_of(window)->members + oriel_window_size(window));
}

static inline int *oriel_epoch_origins(oriel_window_t *window)
{
    return oriel_epoch_targets(window) + oriel_window_size(window);
}

/* The one epoch check of operations and flushes: whether this rank has a right on `rank` now. */
static ORIEL_INLINE bool oriel_epoch_allows(oriel_window_t *window, int rank, unsigned right)
{
    const oriel_epoch_t *epoch = oriel_epoch_of(window);
    return ((oriel_peek(&epoch->rights) | oriel_peek(&epoch->members[rank].rights)) & right) != 0;
}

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

/* Whether the state of the epochs allows the transition, whatever its target. */
bool oriel_epoch_may(oriel_window_t *window, oriel_transition_t transition);

static inline bool oriel_epoch_is_exposed(oriel_window_t *window)
{
    return atomic_load_explicit(&oriel_epoch_of(window)->exposed, memory_order_acquire);
}

/* Whether the program has asked for the address of that rank's memory. */
static inline bool oriel_epoch_has_lent(oriel_window_t *window, int rank)
{
    return oriel_epoch_of(window)->members[rank].loaded;
}

static inline bool oriel_epoch_has_claimed(const oriel_epoch_t *epoch, int rank)
{
    return atomic_load_explicit(&epoch->members[rank].claimed, memory_order_acquire);
}

/* What ORIEL_DO_LOCK and ORIEL_DO_UNLOCK do once they are found legal. The guard is held. */
static inline void oriel_epoch_add_lock(oriel_epoch_t *epoch, int rank)
{
    oriel_poke(&epoch->members[rank].claimed, true);
    epoch->locks++;
    oriel_poke(&epoch->state, ORIEL_EPOCH_LOCK);
}

static inline void oriel_epoch_remove_lock(oriel_epoch_t *epoch, int rank)
{
    oriel_poke(&epoch->members[rank].rights, 0);
    if (--epoch->locks == 0) {
        oriel_poke(&epoch->state, ORIEL_EPOCH_NONE);
    }
}

/* Sets the state after a fence, or takes back a start or a lock-all that has failed. */
void oriel_epoch_set(oriel_window_t *window, oriel_epoch_state_t state);

/* Takes back a lock that has failed. */
void oriel_epoch_drop_lock(oriel_window_t *window, int rank);

oriel_status_t oriel_epoch_check_exposed(oriel_window_t *window);
void oriel_epoch_end_exposure(oriel_window_t *window);

/* Refuses a call that needs a lock or a lock-all; on any target if `rank` is negative. */
oriel_status_t oriel_epoch_check_passive(oriel_window_t *window, int rank);

/* Completes "this rank is ...". */
const char *oriel_epoch_describe(oriel_window_t *window);

#endif
