/* The lock on a target, in its control block. Its holders are marked, for stall reports. */
#ifndef ORIEL_PATH_LOCK_H
#define ORIEL_PATH_LOCK_H

#include "path/control.h"
#include "path/lock_word.h"

/* Tries for `rank`. See oriel_lock_word_try() for the ticket. With none, it joins no queue. */
static ORIEL_INLINE bool oriel_control_try_lock(oriel_control_t *control, int rank,
                                                oriel_lock_mode_t mode, oriel_lock_ticket_t *ticket)
{
    if (ticket == NULL ? !oriel_lock_word_try_once(&control->lock, mode)
                       : !oriel_lock_word_try(&control->lock, mode, ticket)) {
        return false;
    }
    atomic_thread_fence(memory_order_acquire);
    oriel_poke(&control->holders[rank], true);
    return true;
}

static ORIEL_INLINE void oriel_control_unlock(oriel_control_t *control, int rank,
                                              oriel_lock_mode_t mode)
{
    oriel_poke(&control->holders[rank], false);
    atomic_thread_fence(memory_order_release);
    oriel_lock_word_release(&control->lock, mode);
}

#endif
