/*
 * Shows whether the application polls a lane. The lane's progress thread reads this to decide when
 * to take over. The first lane's lies in shared memory, where the ranks on the node read it too.
 */
#ifndef ORIEL_NET_POLLING_H
#define ORIEL_NET_POLLING_H

#include "base/spin.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct oriel_polling {
    uint64_t id;      /* the context's, so that a peer can tell that it reached the right one */
    uint64_t scratch; /* peers write here to learn whether the kernel lets them */
    bool has_thread;
    atomic_bool stopped; /* the application has not polled lately, or has no progress thread */
    /* Apart, since origins read the above for each message. */
    alignas(ORIEL_CACHE_LINE) atomic_uint wakeups; /* a futex on which the progress thread naps */
    atomic_bool listens;                           /* that thread sleeps on UCX instead */
    alignas(ORIEL_CACHE_LINE) atomic_uint polls;   /* by the application; wraps around */
    atomic_uint stirs; /* other signs that mailboxes are read; these do not keep the thread away */
} oriel_polling_t;

/* Needs the lane's lock. */
static inline void oriel_polling_stir(oriel_polling_t *polling)
{
    oriel_poke(&polling->stirs, oriel_peek(&polling->stirs) + 1);
}

/* Asks for the progress thread. Returns false if only a message through UCX would wake it. */
bool oriel_polling_wake(oriel_polling_t *polling);

/* Sleeps for `time` nanoseconds, and returns false, unless the wake-ups differ from `wakeups`. */
bool oriel_polling_nap(oriel_polling_t *polling, unsigned wakeups, uint64_t time);

#endif
