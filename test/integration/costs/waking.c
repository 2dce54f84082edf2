/*
 * A target that has just left the library is served by a wake-up of its progress thread, and not at
 * the end of a nap. Here that thread's naps never end, so otherwise the job does not either.
 */
#include "../harness/interpose.h"
#include "costs.h"

#include <errno.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_bool naps_are_endless;
static atomic_bool is_napping;  /* endlessly */
static atomic_bool is_sleeping; /* for longer than a nap, so it has taken over */
static atomic_int sleeps_on = -1;
static atomic_int mutings; /* of that descriptor */

#if !SANITIZED

static bool is_progress_thread(void)
{
    char name[16];
    return pthread_getname_np(pthread_self(), name, sizeof(name)) == 0 &&
           strcmp(name, "oriel-progress") == 0;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved. */
int ppoll(struct pollfd *fds, nfds_t count, const struct timespec *timeout, const sigset_t *mask)
{
    FIND_REAL(ppoll);
    if (timeout == NULL || !is_progress_thread()) {
        return real(fds, count, timeout, mask);
    }
    bool naps = timeout->tv_sec == 0 && timeout->tv_nsec <= 1000000;
    sleeps_on = fds[0].fd;
    is_sleeping = !naps;
    int ready;
    do {
        is_napping = naps && naps_are_endless;
        ready = real(fds, count, timeout, mask);
    } while (ready == 0 && naps && naps_are_endless);
    is_sleeping = false;
    return ready;
}

int epoll_ctl(int set, int operation, int fd, struct epoll_event *event)
{
    FIND_REAL(epoll_ctl);
    mutings += set == sleeps_on && operation == EPOLL_CTL_MOD && event->events == 0;
    return real(set, operation, fd, event);
}

long syscall(long number, ...)
{
    FIND_REAL(syscall);
    long words[6];
    va_list rest;
    va_start(rest, number);
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        words[i] = va_arg(rest, long);
    }
    va_end(rest);
    bool naps = number == SYS_futex && (int)words[1] == FUTEX_WAIT && is_progress_thread();
    long result;
    do {
        if (naps) {
            is_napping = naps_are_endless;
        }
        result = real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
    } while (naps && result < 0 && errno == ETIMEDOUT && naps_are_endless);
    return result;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

#endif

static void await(const atomic_bool *flag)
{
    while (!*flag) {
        sched_yield();
    }
}

/* Rank 0 computes, comes back for one call that waits or only polls, and computes again. */
static void visit_the_library(window_t *window, bool waits)
{
    await(&is_sleeping);
    is_napping = false;
    naps_are_endless = true;
    if (waits) {
        fetch_word(window, ORIEL_OP_SUM, 1, job.size - 1, 1);
    } else {
        while (oriel_progress(job.context) == 0 && !is_napping) {
        }
    }
    await(&is_napping);
}

static void a_target_that_has_just_left_is_served(void)
{
    window_t *window = window_open_zeroed(2 * sizeof(int64_t));
    epoch_begin(window, EVERY_RANK);
    for (int rank = 0; rank < job.size; rank++) {
        fetch_word(window, ORIEL_OP_SUM, 1, rank, 1);
    }
    board_barrier(job.context);
    /* Connecting may have used up the standby's credit. This time earns it enough for a round. */
    usleep(50000);
    for (int64_t round = 0; round < 4L * (job.size - 1); round++) {
        if (job.rank == 0) {
            visit_the_library(window, round % 2 == 0);
        }
        board_barrier(job.rank == 0 ? NULL : job.context);
        if (job.rank == 1 + round / 4) {
            CHECK_EQ(fetch_word(window, ORIEL_OP_SUM, 1, 0, 0), round);
        }
        board_barrier(NULL);
        naps_are_endless = false;
    }
    epoch_end(window);
    window_close(window);
}

/* Only a message through UCX would wake the thread of the rank that comes later. */
static void an_allreduce_on_a_node_wakes_nobody(void)
{
    oriel_group_t *node = NULL;
    CHECK_OK(oriel_group_split_node(job.world, 0, &node));
    for (int round = 0; round < 20; round++) {
        CHECK_OK(oriel_group_barrier(node));
    }
    await(&is_sleeping);
    board_barrier(NULL);
    int sum = 1;
    take_costs();
    CHECK_OK(oriel_group_allreduce(node, &sum, &sum, 1, ORIEL_INT32, ORIEL_OP_SUM));
    CHECK_EQ(take_costs().messages, 0);
    CHECK_EQ(sum, oriel_group_size(node));
    CHECK_OK(oriel_group_free(node));
}

static void an_allreduce_keeps_far_messages_from_the_thread(void)
{
    oriel_group_t *node = NULL;
    CHECK_OK(oriel_group_split_node(job.world, 0, &node));
    bool spans_nodes = oriel_group_size(node) < job.size;
    CHECK_OK(oriel_group_free(node));
    barrier();
    usleep(50000); /* the standby's credit comes with time */
    if (job.rank == 0) {
        visit_the_library(NULL, false);
    }
    board_barrier(NULL);
    int sum = 1;
    mutings = 0;
    CHECK_OK(oriel_group_allreduce(job.world, &sum, &sum, 1, ORIEL_INT32, ORIEL_OP_SUM));
    naps_are_endless = false;
    CHECK(job.rank != 0 || (mutings > 0) == spans_nodes);
}

const test_case_t waking_cases[] = {
    {CASE(an_allreduce_keeps_far_messages_from_the_thread), .min_ranks = 2,
     .needs_progress_thread = true},
    {CASE(an_allreduce_on_a_node_wakes_nobody), .min_ranks = 2, .needs_progress_thread = true},
    {CASE(a_target_that_has_just_left_is_served), .flavors = CREATE, .min_ranks = 2,
     .needs_progress_thread = true},
    {0},
};
