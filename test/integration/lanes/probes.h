/* Stands between Oriel and its mutexes and UCX, to provoke collisions and to see their effect. */
#ifndef TEST_INTEGRATION_LANES_PROBES_H
#define TEST_INTEGRATION_LANES_PROBES_H

#include "../harness/harness.h"

#include <pthread.h>

/* Far more than a link takes to move. */
enum { MANY_COLLISIONS = 64 };

/* This thread's next `count` tries of a mutex fail, as if another thread had it. */
void provoke_collisions(size_t count);

/* Workers are numbered from 0 as this process makes them, so the job's context starts with 0. */
enum { NO_WORKER = -1 };
int workers_made(void);

/*
 * Overwrites and flushes the word that has this rank's index, in a passive epoch. Returns the
 * worker on which this thread sent it, or NO_WORKER if a progress thread was quicker.
 */
int put_marker(window_t *window, int target);

/* Collides until the link has left the worker `first`, and returns its new one. */
int move_link(window_t *window, int target, int first);

/* The same from a new thread, which has another lane than the thread before it. */
int move_link_in_thread(window_t *window, int target, int first);

/* The mutexes that a thread has locked in the way that blocks, and how often. */
typedef struct lock_log {
    size_t count;
    const pthread_mutex_t *mutexes[16];
    size_t times[16];
} lock_log_t;

/* Starts to log this thread's locks, or stops with NULL. */
void log_locks(lock_log_t *log);

/*
 * While this is on, a progress thread keeps each mutex that it gets until another thread has tried
 * it in vain. That thread is then slow to go on, as if it had lost its core.
 */
void set_ambush(bool on);
void await_ambush(void);

typedef enum hold {
    HOLD_NOTHING,
    HOLD_POLLS,  /* polls of UCX do nothing */
    HOLD_LANES,  /* likewise, but for those of the first worker */
    HOLD_FLUSHES /* a flush of UCX's that has ended seems to go on */
} hold_t;

/* Keeps answers from all threads. Returns whether that has happened since the last call. */
bool hold_answers(hold_t hold);

/* What this thread has given to UCX between the last call and its first poll after that. */
typedef struct head_start {
    size_t messages;
    size_t flushes;
} head_start_t;

head_start_t take_head_start(void);

#endif
