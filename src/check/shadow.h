/*
 * Shows operations to ThreadSanitizer, which then finds the program's loads and stores that race
 * with them. Once this rank knows that a use of its memory has ended, a *shadow* repeats it: a
 * fiber that follows only what this rank had done before the use began. In a program without the
 * sanitizer, these calls do nothing.
 */
#ifndef ORIEL_CHECK_SHADOW_H
#define ORIEL_CHECK_SHADOW_H

#include "check/state.h"

oriel_status_t oriel_shadow_open(oriel_checker_t *checker);
void oriel_shadow_close(oriel_checker_t *checker);

/* Says that what the calling thread has done precedes this tick. */
void oriel_shadow_mark(oriel_checker_t *checker, uint64_t tick);

/* Repeats the uses that have ended, and orders the calling thread after them. It queues findings.
 */
void oriel_shadow_catch_up(oriel_checker_t *checker);

/* Forgets the uses of a window that goes. */
void oriel_shadow_drop(oriel_watch_t *watch);

/* These two need the checker's mutex. */
void oriel_shadow_add(oriel_watch_t *watch, const oriel_event_t *event);
void oriel_shadow_end_at_wait(oriel_watch_t *watch, const oriel_use_t *wait);

#endif
