/* The library's own threads. */
#ifndef ORIEL_BASE_THREAD_H
#define ORIEL_BASE_THREAD_H

#include <pthread.h>

/* Starts a thread on which the application's signals never land. Returns 0 or an error number. */
int oriel_thread_start(pthread_t *thread, const char *name, void *(*run)(void *arg), void *arg);

/* Numbers the threads of the process from 0, in the order in which they first call this. */
unsigned oriel_thread_number(void);

/* Asks the kernel to let the calling thread, which works in short turns, preempt others. */
void oriel_thread_ask_to_run_promptly(void);

#endif
