/*
 * usage: late-data get|rflush|fetch|swap|copy
 *
 * A third rank dies while the origin waits for a target that is stopped. Once the wait has
 * returned, the caller's memory is its own again: nothing may land there when the target goes on.
 */
#include "../integration/harness/harness.h"
#include "timer.h"

#include <sched.h>
#include <signal.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { ORIGIN, VICTIM, TARGET, RANKS };
enum { WARM_MS = 50, DEATH_MS = 200, STOP_MS = 1000 };

static pid_t pids[RANKS];
static atomic_bool stops_in_next_copy;
static alignas(int64_t) unsigned char buffer[MIB];

/* The target copies half of a large get only if each rank seems to have a core. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved. */
int sched_getaffinity(pid_t pid, size_t size, cpu_set_t *cpus)
{
    (void)pid;
    CPU_ZERO_S(size, cpus);
    for (size_t cpu = 0; cpu < RANKS; cpu++) {
        CPU_SET_S(cpu, size, cpus);
    }
    return 0;
}

static void stop_and_have_victim_die(void)
{
    CHECK_EQ(kill(pids[VICTIM], SIGUSR1), 0);
    signal_self_after(SIGCONT, STOP_MS);
    CHECK_EQ(raise(SIGSTOP), 0);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): likewise. */
ssize_t process_vm_writev(pid_t pid, const struct iovec *local, unsigned long local_count,
                          const struct iovec *remote, unsigned long remote_count,
                          unsigned long flags)
{
    if (local->iov_len > KIB && atomic_exchange(&stops_in_next_copy, false)) {
        stop_and_have_victim_die();
    }
    return syscall(SYS_process_vm_writev, pid, local, local_count, remote, remote_count, flags);
}

static oriel_status_t access_once(window_t *window, const char *kind)
{
    static const int64_t one = 1;
    oriel_status_t status =
        strcmp(kind, "fetch") == 0 || strcmp(kind, "swap") == 0
            ? oriel_fetch_and_op(window->handle, &one, buffer, ORIEL_INT64,
                                 strcmp(kind, "swap") == 0 ? ORIEL_OP_BOR : ORIEL_OP_SUM, TARGET, 0)
            : oriel_get(window->handle, buffer, sizeof(buffer), TARGET, 0);
    if (status != ORIEL_OK || strcmp(kind, "rflush") != 0) {
        return status == ORIEL_OK ? oriel_flush(window->handle, TARGET) : status;
    }
    /* If the get does not land, the flush is asked for only once the window has failed. */
    while (process_snoop((const int64_t *)(buffer + MIB) - 1) != 0 &&
           oriel_sync(window->handle) == ORIEL_OK) {
        oriel_progress(job.context);
    }
    oriel_request_t *request = NULL;
    status = oriel_rflush(window->handle, TARGET, &request);
    status = status == ORIEL_OK ? oriel_request_wait(request) : status;
    memset(buffer, BLANK, sizeof(buffer));
    return status;
}

/* Its frame lies where those of the call that failed were. The free waits for the target. */
static __attribute__((noinline)) void watch_memory(window_t *window)
{
    unsigned char frames[64 * KIB];
    memset(frames, BLANK, sizeof(frames));
    memset(buffer, BLANK, sizeof(buffer));
    __asm__ volatile("" : : "r"(frames) : "memory");
    window_close(window);
    CHECK_BLANK(frames, sizeof(frames));
    CHECK_BLANK(buffer, sizeof(buffer));
}

static void act_as_origin(window_t *window, const char *kind)
{
    CHECK_OK(oriel_lock_all(window->handle, 0));
    oriel_status_t status = oriel_put_count(window->handle, NULL, 0, TARGET, 0, 0);
    while (status == ORIEL_OK) {
        status = access_once(window, kind);
    }
    CHECK_EQ(status, ORIEL_ERR_PEER_FAILED);
    watch_memory(window);
}

static void act_as_target(window_t *window, const char *kind)
{
    CHECK_OK(oriel_counter_wait(window->handle, 0, 1));
    for (long end = clock_milliseconds() + WARM_MS; clock_milliseconds() < end;) {
        oriel_progress(job.context);
    }
    if (strcmp(kind, "copy") == 0) {
        stops_in_next_copy = true;
    } else {
        stop_and_have_victim_die();
    }
    while (oriel_sync(window->handle) == ORIEL_OK) {
        oriel_progress(job.context);
    }
    window_close(window);
}

int main(int argc, char **argv)
{
    sigset_t call;
    sigemptyset(&call);
    sigaddset(&call, SIGUSR1);
    CHECK(argc == 2 && pthread_sigmask(SIG_BLOCK, &call, NULL) == 0);
    job_start();
    CHECK_EQ(job.size, RANKS);
    job.case_name = argv[1];
    allgather(&(pid_t){getpid()}, sizeof(pid_t), pids);
    window_t *window = window_open_with((window_options_t){
        .size = sizeof(buffer), .flavor = CREATE, .hint = {"oriel_nic_atomics", "true"}});
    memset(window->base, 0, window->size);
    if (strcmp(argv[1], "copy") == 0 && !process_can_cross_memory()) {
        job_finish();
        puts("the kernel forbids cross-memory copies");
        return EXIT_SUCCESS;
    }
    barrier();

    if (job.rank == VICTIM) {
        CHECK_EQ(sigwait(&call, &(int){0}), 0);
        usleep(DEATH_MS * 1000);
        raise(SIGKILL);
    }
    (job.rank == TARGET ? act_as_target : act_as_origin)(window, argv[1]);
    job_finish();
    printf("rank %d ends well\n", job.rank);
    return EXIT_SUCCESS;
}
