#ifndef TOOLS_THREAD_H
#define TOOLS_THREAD_H

#include "tools/common/problem.h"

#include <pthread.h>
#include <string.h>

static inline pthread_t thread_start(void *(*run)(void *argument), void *argument)
{
    pthread_t thread;
    int error = pthread_create(&thread, NULL, run, argument);
    if (error != 0) {
        die("cannot start a thread: %s", strerror(error));
    }
    return thread;
}

/* Run all the items of an array at once, the first on this thread, and wait for them. */
static inline void thread_run_each(void *(*run)(void *item), void *items, size_t count, size_t size)
{
    SCOPED pthread_t *threads = allocate_or_die(count, sizeof(*threads));
    for (size_t i = 1; i < count; i++) {
        threads[i] = thread_start(run, (char *)items + i * size);
    }
    if (count > 0) {
        run(items);
    }
    for (size_t i = 1; i < count; i++) {
        pthread_join(threads[i], NULL);
    }
}

#endif
