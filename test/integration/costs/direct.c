/*
 * The direct path makes no allocation or system call, takes no mutex and leaves UCX alone, except
 * when its time has come to give way.
 */
#include "../calls.h"
#include "costs.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ROUNDS = 2000, NO_LISTENER_YET = -2, GIVE_WAY_MICROSECONDS = 50 };

typedef struct experiment {
    window_t *window;
    atomic_int listener; /* Where the kernel reports each system call of the measured thread. */
    atomic_size_t system_calls; /* So far. */
    size_t operations_system_calls;
    costs_t operations;
    size_t periods; /* How often it was time to give way meanwhile. */
} experiment_t;

static void make_every_call(window_t *window, const oriel_datatype_t *strided)
{
    arguments_t arguments = good_arguments(window->handle, job.next, at(window, job.next, 0));
    arguments.sent.count = arguments.fetched.count = 4;
    arguments.remote.type = strided;
    for (data_call_t call = 0; call < CALL_COUNT; call++) {
        CHECK_OK(make_call(call, &arguments));
        CHECK(*arguments.request_p == NULL);
    }
    CHECK_OK(oriel_flush(window->handle, job.next));
}

/* The counters must see each of these, or their zeros would mean nothing. */
static void check_counters(experiment_t *experiment)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    oriel_datatype_t *type = NULL;
    take_costs();
    CHECK_OK(oriel_datatype_vector(2, 1, 9, oriel_datatype_of(ORIEL_BYTE), &type));
    CHECK_OK(oriel_datatype_free(type));
    CHECK(take_costs().allocations > 0);
    CHECK(pthread_mutex_lock(&mutex) == 0 && pthread_mutex_unlock(&mutex) == 0);
    CHECK_EQ(take_costs().locks, 1);
    do {
        oriel_progress(job.context);
    } while (take_costs().polls == 0);
    sched_yield();
    CHECK(atomic_exchange(&experiment->system_calls, 0) > 0 || experiment->listener < 0);
}

static int report_system_calls(void)
{
    struct sock_filter filter = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF);
    struct sock_fprog program = {.len = 1, .filter = &filter};
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
                        &program);
}

static void *measure(void *argument)
{
    experiment_t *experiment = argument;
    oriel_datatype_t *strided = NULL;
    CHECK_OK(oriel_datatype_vector(4, 1, 24, oriel_datatype_of(ORIEL_INT64), &strided));
    make_every_call(experiment->window, strided);
    atomic_store(&experiment->listener, report_system_calls());

    check_counters(experiment);
    take_costs();
    double start = clock_seconds();
    for (int round = 0; round < ROUNDS; round++) {
        make_every_call(experiment->window, strided);
    }
    experiment->periods = 1 + (size_t)((clock_seconds() - start) * 1e6 / GIVE_WAY_MICROSECONDS);
    experiment->operations = take_costs();
    experiment->operations_system_calls = atomic_load(&experiment->system_calls);

    CHECK_OK(oriel_datatype_free(strided));
    return NULL;
}

/* Counts each system call of `thread` and lets it go on, until the thread has ended. */
static void count_system_calls(experiment_t *experiment, pthread_t thread)
{
    int listener = experiment->listener;
    while (pthread_tryjoin_np(thread, NULL) != 0) {
        struct pollfd ready = {.fd = listener, .events = POLLIN};
        struct seccomp_notif call = {0};
        if (poll(&ready, 1, 1) == 1 && ready.revents == POLLIN &&
            ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) == 0) {
            struct seccomp_notif_resp go_on = {.id = call.id,
                                               .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
            atomic_fetch_add(&experiment->system_calls, 1);
            CHECK(ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &go_on) == 0);
        }
    }
}

static void check_costs(const experiment_t *experiment, bool may_poll)
{
    /* Flushes and operations each keep time. A poll may bring a few locks and system calls. */
    size_t pauses = ROUNDS / 200 + experiment->periods;
    size_t polls = may_poll ? pauses + experiment->periods : 0;
    CHECK_AT_MOST(experiment->operations.yields, pauses);
    /* A poll allocates if it finds a message from a rank that has gone on to the next barrier. */
    CHECK_AT_MOST(experiment->operations.allocations, experiment->operations.polls);
    CHECK_AT_MOST(experiment->operations.polls, polls);
    CHECK_AT_MOST(experiment->operations.locks, 4 * polls);
    CHECK_AT_MOST(experiment->operations_system_calls,
                  experiment->operations.yields + 4 * experiment->operations.polls);
}

/* Returns false if the kernel cannot report system calls. */
static bool run_experiment(window_t *window, bool may_poll)
{
    experiment_t experiment = {.window = window, .listener = NO_LISTENER_YET};
    pthread_t thread;
    CHECK_EQ(path_to(window->handle, job.next), ORIEL_PATH_DIRECT);
    CHECK_EQ(pthread_create(&thread, NULL, measure, &experiment), 0);
    while (atomic_load(&experiment.listener) == NO_LISTENER_YET) {
        sched_yield();
    }
    count_system_calls(&experiment, thread);
    if (experiment.listener < 0) {
        return false;
    }
    close(experiment.listener);
    check_costs(&experiment, may_poll);
    return true;
}

static bool ranks_outnumber_cores(void)
{
    cpu_set_t all[MAX_RANKS];
    cpu_set_t usable;
    CHECK(sched_getaffinity(0, sizeof(usable), &usable) == 0);
    allgather(&usable, sizeof(usable), all);
    for (int rank = 0; rank < job.size; rank++) {
        CPU_OR(&usable, &usable, &all[rank]);
    }
    return job.size > CPU_COUNT(&usable);
}

static void direct_operations_cost_no_calls(void)
{
    bool may_poll = ranks_outnumber_cores() || job_setting_is("progress", "off");
    window_t *window = window_open_with((window_options_t){.size = KIB, .alloc_mem = true});
    epoch_begin(window, job.next);
    bool counted = job.rank != 0 || run_experiment(window, may_poll);
    epoch_end(window);
    if (!on_all_ranks(counted)) {
        skip("this kernel cannot report a thread's system calls");
    }
    window_close(window);
}

const test_case_t direct_cost_cases[] = {
    {CASE(direct_operations_cost_no_calls), .flavors = ALL_FLAVORS, .syncs = PASSIVE_SYNCS},
    {0},
};
