/* What a context shows the other ranks on its node about itself. It lives in shared memory. */
#ifndef ORIEL_TRANSPORT_PRESENCE_H
#define ORIEL_TRANSPORT_PRESENCE_H

#include "base/compiler.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>

typedef struct oriel_presence {
    uint64_t id;      /* the context's, so that a peer can tell that it reached the right one */
    uint64_t scratch; /* peers write here to learn whether they may */
    atomic_bool away; /* the application has not polled lately, or has no thread to stand in */
    atomic_uint bell; /* a futex on which the progress thread naps */
    alignas(ORIEL_CACHE_LINE) atomic_uint polls; /* by the application; wraps around */
} oriel_presence_t;

/* Makes the progress thread take over now, not at the end of its nap. */
void oriel_presence_ring(oriel_presence_t *presence);

/* Sleeps for `time` nanoseconds, unless the bell rings or has rung since it read `rings`. */
void oriel_presence_nap(oriel_presence_t *presence, unsigned rings, uint64_t time);

#endif
