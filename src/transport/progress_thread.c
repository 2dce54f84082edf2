/*
 * While the application polls, the thread only naps and watches the count of polls: were it asleep
 * on UCX's descriptor, every message would pay for waking it. After a nap with no poll it takes
 * over, and then sleeps on the descriptor, from one roll call to the next, until the application
 * comes back.
 */
#include "transport/progress_thread.h"

#include "base/clock.h"
#include "base/thread.h"
#include "memory/domain.h"
#include "transport/worker.h"

#include <poll.h>

#define WATCH_NAP ORIEL_MILLISECOND

/* No event tells that a lock in shared memory has been released; a stalled batch looks again. */
#define RETRY_NAP_MIN (20 * ORIEL_MICROSECOND)

static bool is_stopping(const oriel_worker_t *worker)
{
    return atomic_load(&worker->thread.stopping);
}

/* Returns when the application has not polled for a nap, or a peer has rung. */
static void watch(oriel_worker_t *worker)
{
    oriel_presence_t *presence = worker->presence;
    unsigned rings = atomic_load(&presence->bell);
    unsigned polls;
    do {
        polls = oriel_peek(&presence->polls);
        if (is_stopping(worker)) {
            return;
        }
        oriel_presence_nap(presence, rings, WATCH_NAP);
    } while (oriel_peek(&presence->polls) != polls && atomic_load(&presence->bell) == rings);
}

/* With the lock held: sleeps without it, and tells whether the application came back meanwhile. */
static bool sleep_until_event(oriel_worker_t *worker, uint64_t limit)
{
    const struct timespec timeout = oriel_timespec(limit);
    struct pollfd event = {.fd = worker->thread.event_fd, .events = POLLIN};
    worker->thread.armed = true;
    oriel_worker_leave(worker);
    ppoll(&event, 1, &timeout, NULL);
    oriel_worker_lock(worker);
    bool recalled = !worker->thread.armed;
    worker->thread.armed = false;
    return recalled;
}

/* Returns when the application is back. */
static void stand_in(oriel_worker_t *worker)
{
    uint64_t nap = RETRY_NAP_MIN;
    unsigned busy_arms = 0;
    oriel_worker_lock(worker);
    oriel_poke(&worker->presence->away, true);
    atomic_thread_fence(
        memory_order_seq_cst); /* a sender now sees this, or we see its mailbox entry */
    while (!is_stopping(worker) && oriel_peek(&worker->contenders) == 0) {
        oriel_roll_call_hold(worker);
        if (oriel_worker_serve(worker) > 0) {
            nap = RETRY_NAP_MIN;
            busy_arms = 0;
            continue;
        }
        /* UCX stays busy while a send waits for room at a peer, which may take any time. */
        bool armed = ucp_worker_arm(worker->ucp) == UCS_OK;
        if (!armed && ++busy_arms < 4) {
            continue;
        }
        bool soon = !armed || !oriel_list_is_empty(&worker->stalled_inboxes);
        if (sleep_until_event(worker, soon ? nap : oriel_roll_call_period(worker))) {
            break;
        }
        nap = oriel_min(2 * nap, WATCH_NAP);
    }
    oriel_worker_leave(worker);
}

static void *run(void *worker)
{
    while (!is_stopping(worker)) {
        watch(worker);
        stand_in(worker);
    }
    return NULL;
}

oriel_status_t oriel_progress_thread_start(oriel_worker_t *worker)
{
    oriel_progress_thread_t *thread = &worker->thread;
    oriel_status_t status = oriel_ucx_check(ucp_worker_get_efd(worker->ucp, &thread->event_fd),
                                            "provide an event descriptor");
    if (status != ORIEL_OK) {
        return status;
    }

    int error = oriel_thread_start(&thread->handle, "oriel-progress", run, worker);
    if (error != 0) {
        return oriel_fail(ORIEL_ERR_SYSTEM,
                          "cannot start the progress thread (ORIEL_PROGRESS=off needs none): %s",
                          strerror(error));
    }
    thread->running = true;
    return ORIEL_OK;
}

void oriel_progress_thread_recall(oriel_worker_t *worker)
{
    worker->thread.armed = false;
    ucp_worker_signal(worker->ucp);
}

void oriel_progress_thread_stop(oriel_worker_t *worker)
{
    if (!worker->thread.running) {
        return;
    }
    atomic_store(&worker->thread.stopping, true);
    oriel_worker_enter(worker); /* recalls it if it is armed */
    oriel_worker_leave(worker);
    oriel_presence_ring(worker->presence);
    pthread_join(worker->thread.handle, NULL);
    worker->thread.running = false;
}
