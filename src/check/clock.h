/* This rank's clock. Calls take the checker's mutex, and need no turn. */
#ifndef ORIEL_CHECK_CLOCK_H
#define ORIEL_CHECK_CLOCK_H

#include "check/state.h"

/* Raises each word of `clock` to that of `other`, which may be misaligned. True if any rose. */
bool oriel_clock_merge(uint64_t *clock, const void *other, size_t length);

/* Begins a call at `site`. It fails only for want of memory. */
oriel_status_t oriel_outset_begin(oriel_watch_t *watch, oriel_site_t *site, oriel_outset_t *outset);

/* Accept NULL. */
oriel_frozen_clock_t *oriel_frozen_clock_retain(oriel_frozen_clock_t *clock);
void oriel_frozen_clock_release(oriel_frozen_clock_t *clock);

/* Ticks, and returns a use that has only the place, node, tick and time of its end. */
oriel_use_t oriel_clock_end(oriel_checker_t *checker);

/*
 * Ticks, and merges the clock into `clock`. Returns the tick. The uses that have ended must have
 * reached their targets before another rank sees `clock`.
 */
uint64_t oriel_clock_hand_on(oriel_checker_t *checker, uint64_t *clock);

/* Takes in another rank's clock. If it is NULL, or of another length, this one becomes blind. */
void oriel_clock_take_in(oriel_checker_t *checker, const void *clock, size_t length);

/* Takes in what has been left at some of this rank's own meeting points. */
void oriel_clock_take_in_points(oriel_watch_t *watch, oriel_points_t points);

/* The same for one of its counters, which it has seen at `value` or above. */
void oriel_clock_take_in_counter(oriel_watch_t *watch, unsigned counter, uint64_t value);

uint64_t oriel_clock_last_tick(oriel_checker_t *checker);

/* Whether that tick of the rank at `place` has passed, or may have. */
bool oriel_clock_has_passed(oriel_checker_t *checker, size_t place, uint64_t tick);

/* Counts the checkers of the process, which cannot see what orders each other's ranks. */
void oriel_clocks_count(int change);

#endif
