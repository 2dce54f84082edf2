/* The thread that serves other ranks while the application computes. */
#ifndef ORIEL_TRANSPORT_PROGRESS_THREAD_H
#define ORIEL_TRANSPORT_PROGRESS_THREAD_H

#include <oriel/status.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct oriel_worker oriel_worker_t;

typedef struct oriel_progress_thread {
    pthread_t handle;
    bool running;
    bool armed; /* it sleeps until UCX has an event; guarded by the worker's lock */
    atomic_bool stopping;
    int event_fd;
} oriel_progress_thread_t;

oriel_status_t oriel_progress_thread_start(oriel_worker_t *worker);

/* Harmless if it does not run. Must not have the lock. */
void oriel_progress_thread_stop(oriel_worker_t *worker);

/* Needs the lock. The application is back: the armed thread returns to watching it. */
void oriel_progress_thread_recall(oriel_worker_t *worker);

#endif
