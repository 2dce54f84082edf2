/* The library's own threads. */
#ifndef ORIEL_BASE_THREAD_H
#define ORIEL_BASE_THREAD_H

#include <pthread.h>

/* Starts a thread on which the application's signals never land. Returns 0 or an error number. */
int oriel_thread_start(pthread_t *thread, const char *name, void *(*run)(void *arg), void *arg);

#endif
