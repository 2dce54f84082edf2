/*
 * Shows whether the application polls a lane. The lane's progress thread reads this to decide when
 * to take over. The first lane's lies in shared memory, where the ranks on the node read it too.
 */
#ifndef ORIEL_NET_POLLING_H
#define ORIEL_NET_POLLING_H

#include "base/compiler.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>

typedef struct oriel_polling {
    uint64_t id;         /* the context's, so that a peer can tell that it reached the right one */
    uint64_t scratch;    /* peers write here to learn whether the kernel lets them */
    atomic_bool stopped; /* the application has not polled lately, or has no progress thread */
    atomic_uint wakeups; /* a futex on which the progress thread naps */
    alignas(ORIEL_CACHE_LINE) atomic_uint polls; /* by the application; wraps around */
} oriel_polling_t;

/* Makes the progress thread take over now, and not at the end of its nap. */
void oriel_polling_wake(oriel_polling_t *polling);

/* Sleeps for `time` nanoseconds, unless the count of wake-ups differs from `wakeups`. */
void oriel_polling_nap(oriel_polling_t *polling, unsigned wakeups, uint64_t time);

#endif
