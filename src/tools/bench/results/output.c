#include "tools/bench/results/output.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A signal handler has no other way to find these. */
static int descriptor = -1;
static bool can_rewind;
static pthread_t writer;
static _Atomic(const char *) pending_ending;

static bool write_all(const char *text)
{
    for (size_t left = strlen(text); left > 0;) {
        ssize_t written = write(descriptor, text, left);
        if (written < 0 && errno != EINTR) {
            return false;
        }
        if (written > 0) {
            text += written;
            left -= (size_t)written;
        }
    }
    return true;
}

static void write_ending(void)
{
    const char *ending = atomic_exchange(&pending_ending, NULL);
    if (ending != NULL) {
        write_all(ending);
    }
}

static void stop(int signal_number)
{
    /* The writer holds signals back while it writes, so only there is the last row whole. */
    if (!pthread_equal(pthread_self(), writer)) {
        pthread_kill(writer, signal_number);
        return;
    }
    write_ending();
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static sigset_t stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    return signals;
}

void output_claim(void)
{
    if (descriptor >= 0) {
        return;
    }
    descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    writer = pthread_self();

    struct sigaction action = {.sa_handler = stop, .sa_mask = stop_signals()};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    at_quick_exit(write_ending);
}

bool output_redirect(const char *path, problem_t *problem)
{
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (file < 0) {
        return problem_refuse(problem, "cannot write %s: %s", path, strerror(errno));
    }
    struct stat status;
    can_rewind = fstat(file, &status) == 0 && S_ISREG(status.st_mode);
    close(descriptor);
    descriptor = file;
    return true;
}

void output_write(const char *text, const char *ending)
{
    sigset_t held = stop_signals();
    sigset_t before;
    pthread_sigmask(SIG_BLOCK, &held, &before);

    /* A file gets its ending at once, which not even SIGKILL can prevent. */
    bool written = write_all(text);
    if (written && can_rewind) {
        written = write_all(ending) && lseek(descriptor, -(off_t)strlen(ending), SEEK_CUR) >= 0;
    }
    if (!written) {
        die("cannot write the results: %s", strerror(errno));
    }
    atomic_store(&pending_ending, ending);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}
