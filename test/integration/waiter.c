#include "waiter.h"

#include <sched.h>

/* Oriel calls the host only while it waits, and after so many calls its request has gone out. */
enum { POLLS_OF_A_WAIT = 20 };

static _Thread_local waiter_t *this_waiter;

static void count_poll(void *unused)
{
    (void)unused;
    if (this_waiter != NULL) {
        atomic_fetch_add(&this_waiter->polls, 1);
    }
    sched_yield();
}

session_t waiters_enter_context(void)
{
    return job_enter_context(&(oriel_context_params_t){.field_mask = ORIEL_CONTEXT_FIELD_PROGRESS,
                                                       .progress = count_poll});
}

static void *draw_ticket(void *argument)
{
    waiter_t *waiter = argument;
    this_waiter = waiter;
    CHECK_OK(oriel_lock(waiter->window->handle, waiter->type, waiter->target, 0));
    waiter->ticket = fetch_word(waiter->window, ORIEL_OP_SUM, 1, waiter->target, 0);
    CHECK_OK(oriel_unlock(waiter->window->handle, waiter->target));
    atomic_store(&waiter->finished, true);
    return NULL;
}

static void visit(window_t *side, int target)
{
    CHECK_OK(oriel_lock(side->handle, ORIEL_LOCK_SHARED, target, 0));
    fetch_word(side, ORIEL_OP_SUM, 1, target, 0);
    CHECK_OK(oriel_unlock(side->handle, target));
}

void waiter_start(waiter_t *waiter, window_t *side)
{
    /* The first visit connects, so that the waiter has nothing to wait for but the lock. */
    visit(side, waiter->target);
    CHECK_EQ(pthread_create(&waiter->thread, NULL, draw_ticket, waiter), 0);
    while (atomic_load(&waiter->polls) < POLLS_OF_A_WAIT && !atomic_load(&waiter->finished)) {
        sched_yield();
    }
    /* The second follows the request down the same connection, and so finds it queued. */
    visit(side, waiter->target);
}

int64_t waiter_join(waiter_t *waiter)
{
    CHECK_EQ(pthread_join(waiter->thread, NULL), 0);
    return waiter->ticket;
}
