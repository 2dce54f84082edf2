/* A thread that asks for a lock, and that can be known to be queued without reading a clock. */
#ifndef TEST_INTEGRATION_WAITER_H
#define TEST_INTEGRATION_WAITER_H

#include "harness/harness.h"

#include <pthread.h>
#include <stdatomic.h>

/* Once it has the lock, it draws a ticket from the target's first word and unlocks. */
typedef struct waiter {
    window_t *window;
    oriel_lock_type_t type;
    int target;

    pthread_t thread;
    atomic_uint polls;
    atomic_bool finished;
    int64_t ticket;
} waiter_t;

/* Like job_enter_context(), with the progress callback by which waiters are watched. */
session_t waiters_enter_context(void);

/*
 * Returns when the waiter is queued at its target, or is done. `side` is another window, which no
 * rank locks exclusively.
 */
void waiter_start(waiter_t *waiter, window_t *side);

int64_t waiter_join(waiter_t *waiter);

#endif
