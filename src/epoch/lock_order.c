#include "epoch/lock_order.h"

#include "base/thread.h"
#include "path/flush.h"

enum { SLOTS = 64 };

/* Threads have slots of their own until there are more of them than slots. */
typedef struct slot {
    alignas(ORIEL_CACHE_LINE) oriel_spinlock_t guard;
    unsigned thread;
    oriel_target_t *_Atomic target;
} slot_t;

static slot_t slots[SLOTS];

atomic_bool oriel_lock_order_in_use;

void oriel_lock_order_await(const char *call)
{
    unsigned thread = oriel_thread_number();
    slot_t *slot = &slots[thread % SLOTS];
    if (oriel_peek(&slot->target) == NULL) {
        return;
    }
    oriel_spin_lock(&slot->guard);
    oriel_target_t *target = slot->thread == thread ? slot->target : NULL;
    if (target != NULL) {
        slot->target = NULL;
        oriel_port_begin_visit(oriel_target_port(target));
    }
    oriel_spin_unlock(&slot->guard);
    if (target != NULL) {
        oriel_call_begin(call);
        /* A failure belongs to that window, whose next call reports it. */
        oriel_target_flush(target, ORIEL_FLUSH_GRANT);
        oriel_port_end_visit(oriel_target_port(target));
    }
}

bool oriel_lock_order_remember(oriel_member_t *member, oriel_target_t *target)
{
    unsigned thread = oriel_thread_number();
    slot_t *slot = &slots[thread % SLOTS];
    if (!oriel_peek(&oriel_lock_order_in_use)) {
        oriel_lock_order_in_use = true;
    }
    oriel_spin_lock(&slot->guard);
    bool free = oriel_peek(&slot->target) == NULL;
    if (free) {
        slot->thread = thread;
        oriel_poke(&slot->target, target);
        member->order_slot = (uint8_t)(thread % SLOTS + 1);
    }
    oriel_spin_unlock(&slot->guard);
    return free;
}

void oriel_lock_order_forget(oriel_member_t *member, const oriel_target_t *target)
{
    if (member->order_slot == 0) {
        return;
    }
    slot_t *slot = &slots[member->order_slot - 1];
    member->order_slot = 0;
    oriel_spin_lock(&slot->guard);
    if (oriel_peek(&slot->target) == target) {
        oriel_poke(&slot->target, NULL);
    }
    oriel_spin_unlock(&slot->guard);
}
