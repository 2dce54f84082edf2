#include "base/thread.h"

#include <signal.h>
#include <stdatomic.h>

int oriel_thread_start(pthread_t *thread, const char *name, void *(*run)(void *arg), void *arg)
{
    /* The thread inherits this mask. */
    sigset_t all;
    sigset_t earlier;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &earlier);
    int error = pthread_create(thread, NULL, run, arg);
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    if (error == 0) {
        pthread_setname_np(*thread, name);
    }
    return error;
}

unsigned oriel_thread_number(void)
{
    static atomic_uint threads;
    static _Thread_local unsigned number_plus_one;
    if (number_plus_one == 0) {
        number_plus_one = ++threads;
    }
    return number_plus_one - 1;
}
