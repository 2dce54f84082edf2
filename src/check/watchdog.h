/*
 * A program that waits for data which it has not flushed hangs under the checker, and often where
 * Oriel cannot see it. So a thread reports operations that are held for the setting `stall_time`.
 */
#ifndef ORIEL_CHECK_WATCHDOG_H
#define ORIEL_CHECK_WATCHDOG_H

#include "check/state.h"

/* Starts the thread unless it runs. Needs the turn. */
void oriel_watchdog_start(oriel_checker_t *checker);

void oriel_watchdog_stop(oriel_checker_t *checker);

#endif
