#include "base/last_act.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/thread.h"

#include <errno.h>
#include <poll.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#define PATIENCE (2 * ORIEL_SECOND)

/* Some launchers kill all ranks as soon as one has ended, so each leaves the others some time. */
enum { GRACE_MILLISECONDS = 100 };

/* A program may save a handler and call it, so each handler keeps to the one that it replaced. */
enum { HANDLERS = 3 };

static struct {
    pthread_mutex_t changing; /* guards the thread's life and the handlers */
    pthread_t thread;
    int installed;
    struct sigaction replaced[HANDLERS];

    pthread_mutex_t running; /* with `changing`, guards the list */
    oriel_list_t acts;

    _Atomic pid_t owner; /* the process that has the thread, which a forked child is not; or 0 */
    sem_t wake;
    atomic_bool signalled;
    atomic_uint asked;
    atomic_uint done;
} last = {.changing = PTHREAD_MUTEX_INITIALIZER,
          .running = PTHREAD_MUTEX_INITIALIZER,
          .acts = {&last.acts, &last.acts}};

static void *serve(void *arg)
{
    for (;;) {
        while (sem_wait(&last.wake) != 0) {
        }
        if (last.owner == 0) {
            return arg;
        }
        unsigned asked = last.asked;
        pthread_mutex_lock(&last.running);
        ORIEL_LIST_FOR_EACH (node, &last.acts) {
            oriel_last_act_t *act = ORIEL_CONTAINER_OF(node, oriel_last_act_t, node);
            act->run(act, last.signalled);
        }
        pthread_mutex_unlock(&last.running);
        last.done = asked;
    }
}

/* Safe in a handler. Returns whether there was anything to run. */
static bool run_acts(bool signalled)
{
    if (last.owner != getpid()) {
        return false;
    }
    last.signalled = signalled;
    unsigned turn = ++last.asked;
    sem_post(&last.wake);
    uint64_t deadline = oriel_now() + PATIENCE;
    while ((int)(last.done - turn) < 0 && last.owner != 0 && oriel_now() < deadline) {
        poll(NULL, 0, 1);
    }
    return true;
}

__attribute__((destructor)) void oriel_last_acts_run(void)
{
    run_acts(false);
}

static void mask_sigterm(int how, sigset_t *earlier)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGTERM);
    pthread_sigmask(how, &set, earlier);
}

typedef void handler_t(int number, siginfo_t *info, void *context);

static void handle(handler_t *self, const struct sigaction *replaced, siginfo_t *info,
                   void *context)
{
    int error = errno;
    if (run_acts(true)) {
        poll(NULL, 0, GRACE_MILLISECONDS);
    }
    struct sigaction current;
    sigaction(SIGTERM, NULL, &current);
    errno = error;
    if (replaced->sa_handler == SIG_DFL) {
        /* A handler that has called this one would not have called the default. */
        if (current.sa_sigaction == self) {
            sigaction(SIGTERM, replaced, NULL);
            mask_sigterm(SIG_UNBLOCK, NULL);
            raise(SIGTERM);
        }
    } else if ((replaced->sa_flags & SA_SIGINFO) != 0) {
        replaced->sa_sigaction(SIGTERM, info, context);
    } else {
        replaced->sa_handler(SIGTERM);
    }
}

#define DEFINE_HANDLER(index)                                                                      \
    static void handler_##index(int number, siginfo_t *info, void *context)                        \
    {                                                                                              \
        (void)number;                                                                              \
        handle(handler_##index, &last.replaced[index], info, context);                             \
    }

DEFINE_HANDLER(0)
DEFINE_HANDLER(1)
DEFINE_HANDLER(2)

static handler_t *const handlers[HANDLERS] = {handler_0, handler_1, handler_2};

/* Which of the handlers is in force, or -1. */
static int find_current(struct sigaction *current)
{
    sigaction(SIGTERM, NULL, current);
    int index = HANDLERS - 1;
    while (index >= 0 && current->sa_sigaction != handlers[index]) {
        index--;
    }
    return index;
}

static void install(void)
{
    struct sigaction action;
    if (find_current(&action) < 0 && action.sa_handler != SIG_IGN && last.installed < HANDLERS) {
        last.replaced[last.installed] = action;
        action.sa_flags =
            SA_SIGINFO | (action.sa_handler == SIG_DFL ? SA_RESTART | SA_ONSTACK : action.sa_flags);
        action.sa_sigaction = handlers[last.installed++];
        sigaction(SIGTERM, &action, NULL);
    }
}

static oriel_status_t start(void)
{
    sem_init(&last.wake, 0, 0);
    int error = oriel_thread_start(&last.thread, "oriel-last-act", serve, NULL);
    if (error != 0) {
        return oriel_fail(ORIEL_ERR_SYSTEM, "cannot start a thread to answer SIGTERM: %s",
                          strerror(error));
    }
    last.owner = getpid();
    return ORIEL_OK;
}

static void stop(void)
{
    struct sigaction current;
    int index = find_current(&current);
    if (index >= 0) {
        sigaction(SIGTERM, &last.replaced[index], NULL);
        last.installed = index;
    }
    if (atomic_exchange(&last.owner, 0) == getpid()) {
        sem_post(&last.wake);
        pthread_join(last.thread, NULL);
    }
}

oriel_status_t oriel_last_act_add(oriel_last_act_t *act)
{
    pthread_mutex_lock(&last.changing);
    oriel_status_t status = oriel_list_is_empty(&last.acts) ? start() : ORIEL_OK;
    if (status == ORIEL_OK) {
        pthread_mutex_lock(&last.running);
        oriel_list_append(&last.acts, &act->node);
        pthread_mutex_unlock(&last.running);
        install();
    }
    pthread_mutex_unlock(&last.changing);
    return status;
}

void oriel_last_act_remove(oriel_last_act_t *act)
{
    pthread_mutex_lock(&last.changing);
    pthread_mutex_lock(&last.running);
    oriel_list_remove(&act->node);
    pthread_mutex_unlock(&last.running);
    if (oriel_list_is_empty(&last.acts)) {
        stop();
    }
    pthread_mutex_unlock(&last.changing);
}

void oriel_last_acts_renew(void)
{
    pthread_mutex_lock(&last.changing);
    install();
    pthread_mutex_unlock(&last.changing);
}

void oriel_guard_enter(oriel_guard_t *guard)
{
    sigset_t earlier;
    mask_sigterm(SIG_BLOCK, &earlier);
    pthread_mutex_lock(&guard->mutex);
    guard->earlier = earlier;
}

void oriel_guard_leave(oriel_guard_t *guard)
{
    const sigset_t earlier = guard->earlier;
    pthread_mutex_unlock(&guard->mutex);
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
}
