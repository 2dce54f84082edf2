#include "base/thread.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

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

/*
 * Since Linux 6.6 a thread that wakes may have to wait until the running one has used up its time
 * slice of some milliseconds. From 6.12 on it need not if its own slice is shorter. Older kernels
 * ignore the request.
 */
void oriel_thread_ask_to_run_promptly(void)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        uint32_t nice, priority;
        uint64_t slice, deadline, period;
    } attributes = {0}; /* the kernel's sched_attr, which older C libraries lack */
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof(attributes), 0) == 0 &&
        attributes.policy == SCHED_OTHER) {
        attributes.slice = 100000; /* the shortest that it grants, in nanoseconds */
        syscall(SYS_sched_setattr, 0, &attributes, 0);
    }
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
