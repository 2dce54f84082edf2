/*
 * Programs avoid deadlock by taking locks in one order, which must therefore be the order of the
 * grants. A lock on another node is only requested by its call. So each thread remembers the last
 * such lock, of whichever window, and waits for its grant before it asks for the next.
 */
#ifndef ORIEL_EPOCH_LOCK_ORDER_H
#define ORIEL_EPOCH_LOCK_ORDER_H

#include "epoch/epoch.h"

/* Whether a lock has ever been remembered, which on one node is never. */
extern atomic_bool oriel_lock_order_in_use;

void oriel_lock_order_await(const char *call);

/* Waits until the calling thread holds the lock that it last asked for, within `call`. */
static inline void oriel_lock_order_catch_up(const char *call)
{
    if (ORIEL_UNLIKELY(oriel_peek(&oriel_lock_order_in_use))) {
        oriel_lock_order_await(call);
    }
}

/* Returns false if it cannot be remembered, so that the caller has to wait for the grant now. */
bool oriel_lock_order_remember(oriel_member_t *member, oriel_target_t *target);

/* No later lock has to wait for this one any more. Any thread may say so. */
void oriel_lock_order_forget(oriel_member_t *member, const oriel_target_t *target);

#endif
