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

#endif
