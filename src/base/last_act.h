/*
 * Work that is done before SIGTERM or exit() ends the process. It runs on a thread of its own, for
 * which the signal's handler waits a limited time. The handler then does what the signal would have
 * done without it.
 */
#ifndef ORIEL_BASE_LAST_ACT_H
#define ORIEL_BASE_LAST_ACT_H

#include "base/list.h"

#include <oriel/status.h>
#include <pthread.h>
#include <signal.h>

typedef struct oriel_last_act {
    oriel_list_t node;
    /*
     * Another thread has been stopped at any place. So this must not allocate, use a stream, or
     * take a lock other than a guard. It may run several times, as a program may survive SIGTERM.
     */
    void (*run)(struct oriel_last_act *act, bool signalled);
} oriel_last_act_t;

oriel_status_t oriel_last_act_add(oriel_last_act_t *act);

/* Waits if the act is running. */
void oriel_last_act_remove(oriel_last_act_t *act);

/* For a process that is about to end without exit(), which does this by itself. */
void oriel_last_acts_run(void);

/* Gets ahead of a handler that the program has installed since. An act must have been added. */
void oriel_last_acts_renew(void);

/* A mutex whose holder SIGTERM does not interrupt. It must not be held while waiting for others. */
typedef struct oriel_guard {
    pthread_mutex_t mutex;
    sigset_t earlier;
} oriel_guard_t;

void oriel_guard_enter(oriel_guard_t *guard);
void oriel_guard_leave(oriel_guard_t *guard);

#endif
