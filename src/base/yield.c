#include "base/yield.h"

#include "base/bytes.h"
#include "base/clock.h"

#include <sched.h>

#define UNTAKEN_MAX (5 * ORIEL_MICROSECOND)
#define PATIENCE_MIN (20 * ORIEL_MICROSECOND)
#define PATIENCE_ALONE (200 * ORIEL_MICROSECOND)
#define PATIENCE_MAX (2 * ORIEL_MILLISECOND)

static _Thread_local uint64_t resumed_at;
static _Thread_local uint64_t away_for;

/*
 * An offer that nobody took was a wasted system call, so the next is not made soon. Another waiter
 * hands the core back shortly, but a program that computes keeps it for a whole time slice. So the
 * next offer waits for half as long as the last one cost, or this thread would starve.
 */
static uint64_t patience(void)
{
    return away_for < UNTAKEN_MAX ? PATIENCE_ALONE
                                  : oriel_min(oriel_max(away_for / 2, PATIENCE_MIN), PATIENCE_MAX);
}

void oriel_yield_if_due(uint64_t idle_since)
{
    uint64_t now = oriel_now();
    if (now - oriel_max(idle_since, resumed_at) >= patience()) {
        sched_yield();
        resumed_at = oriel_now();
        away_for = resumed_at - now;
    }
}
