/*
 * usage: late-replies
 *
 * A third rank dies while the target is sending its window to another lane of the origin, which is
 * slow to take it. Once the target has freed the window, nothing may read its memory.
 */
#include "../integration/lanes/probes.h"

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ORIGIN, VICTIM, TARGET, RANKS };
enum { SIZE = 8 * MIB, DEATH_MS = 200, HOLD_MS = 1000 };

static void *release_lanes(void *unused)
{
    usleep(HOLD_MS * 1000);
    CHECK(hold_answers(HOLD_NOTHING));
    return unused;
}

static void await_failure(oriel_window_t *handle)
{
    while (oriel_sync(handle) == ORIEL_OK) {
        oriel_progress(job.context);
    }
}

static void act_as_origin(window_t *window, pid_t victim)
{
    CHECK_OK(oriel_lock_all(window->handle, ORIEL_MODE_NOCHECK));
    move_link(window, TARGET, 0);
    hold_answers(HOLD_LANES);
    pthread_t thread;
    CHECK_EQ(pthread_create(&thread, NULL, release_lanes, NULL), 0);
    CHECK_EQ(kill(victim, SIGUSR1), 0);
    oriel_status_t status = oriel_get(window->handle, window->base, SIZE, TARGET, 0);
    status = status == ORIEL_OK ? oriel_flush(window->handle, TARGET) : status;
    CHECK_EQ(status, ORIEL_ERR_PEER_FAILED);
    CHECK_OK(oriel_window_free(window->handle));
    CHECK_EQ(pthread_join(thread, NULL), 0);
}

int main(void)
{
    sigset_t call;
    sigemptyset(&call);
    sigaddset(&call, SIGUSR1);
    CHECK_EQ(pthread_sigmask(SIG_BLOCK, &call, NULL), 0);
    job_start();
    CHECK_EQ(job.size, RANKS);
    pid_t pids[RANKS];
    allgather(&(pid_t){getpid()}, sizeof(pid_t), pids);
    window_t window = {
        .base = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)};
    CHECK(window.base != MAP_FAILED);
    CHECK_OK(oriel_window_create(job.world, window.base, SIZE, NULL, &window.handle));

    if (job.rank == VICTIM) {
        CHECK_EQ(sigwait(&call, &(int){0}), 0);
        usleep(DEATH_MS * 1000);
        raise(SIGKILL);
    } else if (job.rank == ORIGIN) {
        act_as_origin(&window, pids[VICTIM]);
    } else {
        await_failure(window.handle);
        CHECK_OK(oriel_window_free(window.handle));
    }
    CHECK_EQ(mprotect(window.base, SIZE, PROT_NONE), 0);
    for (long end = clock_milliseconds() + HOLD_MS; clock_milliseconds() < end;) {
        oriel_progress(job.context);
    }
    job_finish();
    printf("rank %d ends well\n", job.rank);
    return EXIT_SUCCESS;
}
