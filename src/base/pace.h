/*
 * Tells a stream of calls when some time has passed. The clock costs more than the quickest of
 * those calls, so it is read less often while they come fast, and at each call once they do not.
 * Threads may share a pace: a lost update only moves the next look.
 */
#ifndef ORIEL_BASE_PACE_H
#define ORIEL_BASE_PACE_H

#include "base/clock.h"
#include "base/spin.h"

#include <limits.h>

#define ORIEL_PACE_PERIOD (50 * ORIEL_MICROSECOND)

/* When calls slow down, so many may pass before that is noticed. */
enum { ORIEL_PACE_SKIPS_MAX = 15 };

/* All zero is a pace at its start. */
typedef struct oriel_pace {
    atomic_uchar calls;
    atomic_uchar skips; /* calls between two looks at the clock; one less than a power of two */
    _Atomic uint64_t looked_at;
    _Atomic uint64_t period_began;
} oriel_pace_t;

/* Counts a call, and tells whether oriel_pace_look() is to follow. */
static ORIEL_INLINE bool oriel_pace_count(oriel_pace_t *pace)
{
    unsigned char calls = (unsigned char)(oriel_peek(&pace->calls) + 1);
    oriel_poke(&pace->calls, calls);
    return ORIEL_UNLIKELY((calls & oriel_peek(&pace->skips)) == 0);
}

/* Whether a period has ended. */
static inline bool oriel_pace_look(oriel_pace_t *pace)
{
    uint64_t now = oriel_now();
    bool quick = now - oriel_peek(&pace->looked_at) < ORIEL_PACE_PERIOD;
    unsigned skips = quick ? (2U * oriel_peek(&pace->skips) + 1) & ORIEL_PACE_SKIPS_MAX : 0;
    oriel_poke(&pace->skips, (unsigned char)skips);
    oriel_poke(&pace->looked_at, now);
    bool ended = now - oriel_peek(&pace->period_began) >= ORIEL_PACE_PERIOD;
    if (ended) {
        oriel_poke(&pace->period_began, now);
    }
    return ended;
}

/* For a caller that needs no time: oriel_pace_count() then tells only when the count wraps. */
static inline void oriel_pace_stop_looking(oriel_pace_t *pace)
{
    oriel_poke(&pace->skips, UCHAR_MAX);
}

#endif
