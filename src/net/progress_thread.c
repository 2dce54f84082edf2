/*
 * While the application polls, the thread only naps and watches the count of polls. If it slept on
 * UCX's descriptor, every message would pay for waking it. After a nap with no poll the thread
 * takes over, and then does sleep on the descriptor, until the application comes back.
 */
#include "net/progress_thread.h"

#include "base/clock.h"
#include "base/thread.h"
#include "memory/domain.h"
#include "net/liveness.h"
#include "net/poll.h"

#include <poll.h>

#define WATCH_NAP ORIEL_MILLISECOND

/*
 * No event tells that a lock in shared memory has been released, or of a message on some
 * transports. The thread then looks again, after naps that grow from this to WATCH_NAP.
 */
#define RETRY_NAP_MIN (20 * ORIEL_MICROSECOND)

/* Returns when the application has not polled for a nap, or a peer has woken the thread. */
static void watch(oriel_lane_t *lane)
{
    oriel_polling_t *polling = lane->polling;
    unsigned wakeups = polling->wakeups;
    unsigned polls;
    do {
        polls = oriel_peek(&polling->polls);
        if (lane->thread_stopping) {
            return;
        }
        oriel_polling_nap(polling, wakeups, WATCH_NAP);
    } while (oriel_peek(&polling->polls) != polls && polling->wakeups == wakeups);
}

static void lock(oriel_lane_t *lane)
{
    if (pthread_mutex_trylock(&lane->mutex) != 0) {
        oriel_lane_lock_contended(lane);
    }
    lane->thread_had_lock = true;
}

/* Sleeps without the lock, and returns whether the application came back meanwhile. */
static bool sleep_until_event(oriel_lane_t *lane, uint64_t limit)
{
    const struct timespec timeout = oriel_timespec(limit);
    struct pollfd event = {.fd = lane->event_fd, .events = POLLIN};
    lane->thread_armed = true;
    oriel_lane_leave(lane);
    ppoll(&event, 1, &timeout, NULL);
    lock(lane);
    bool recalled = !lane->thread_armed;
    lane->thread_armed = false;
    return recalled;
}

/* Returns when the application is back. */
static void take_over(oriel_lane_t *lane)
{
    uint64_t nap = RETRY_NAP_MIN;
    unsigned busy_arms = 0;
    lock(lane);
    /* An application that is still filling many batches comes back for the lock within a nap. */
    uint64_t now = oriel_now();
    uint64_t spared_until = oriel_lane_is_gathering(lane, now, WATCH_NAP) ? now + WATCH_NAP : 0;
    oriel_poke(&lane->polling->stopped, true);
    /* Either a sender now sees that, or this thread sees what it put in a mailbox. */
    atomic_thread_fence(memory_order_seq_cst);
    while (!lane->thread_stopping && oriel_peek(&lane->contenders) == 0) {
        oriel_liveness_check(lane);
        bool sparing = spared_until != 0 && oriel_now() < spared_until;
        if ((sparing ? oriel_lane_answer(lane) : oriel_lane_serve(lane)) > 0) {
            nap = RETRY_NAP_MIN;
            busy_arms = 0;
            continue;
        }
        /* UCX stays busy while a send waits for room at a peer, which may take any time. */
        bool armed = ucp_worker_arm(lane->ucp) == UCS_OK;
        if (!armed && ++busy_arms < 4) {
            continue;
        }
        bool soon =
            !armed || sparing || lane->misses_events || !oriel_list_is_empty(&lane->retries);
        if (sleep_until_event(lane, soon ? nap : oriel_liveness_period(lane->net))) {
            break;
        }
        nap = oriel_min(2 * nap, WATCH_NAP);
    }
    oriel_lane_leave(lane);
}

static void *run(void *arg)
{
    oriel_lane_t *lane = arg;
    while (!lane->thread_stopping) {
        watch(lane);
        take_over(lane);
    }
    return NULL;
}

oriel_status_t oriel_progress_thread_start(oriel_lane_t *lane)
{
    oriel_status_t status = oriel_ucx_check(ucp_worker_get_efd(lane->ucp, &lane->event_fd),
                                            "provide an event descriptor");
    if (status != ORIEL_OK) {
        return status;
    }
    /* A first message precedes any endpoint. UCX prefers a transport with RDMA to the others. */
    const oriel_transports_t *transports = oriel_net_transports(lane->net);
    lane->misses_events =
        oriel_transports_find(transports, ORIEL_CAN_NETWORK, ORIEL_CAN_WAKE) != 0 &&
        oriel_transports_find(transports, ORIEL_CAN_RDMA | ORIEL_CAN_WAKE, 0) == 0;
    int error = oriel_thread_start(&lane->thread, "oriel-progress", run, lane);
    if (error != 0) {
        return oriel_fail(ORIEL_ERR_SYSTEM,
                          "cannot start the progress thread (ORIEL_PROGRESS=off needs none): %s",
                          strerror(error));
    }
    lane->thread_running = true;
    return ORIEL_OK;
}

void oriel_progress_thread_stop(oriel_lane_t *lane)
{
    if (!lane->thread_running) {
        return;
    }
    lane->thread_stopping = true;
    oriel_lane_enter(lane); /* which recalls the thread if it is armed */
    oriel_lane_leave(lane);
    oriel_polling_wake(lane->polling);
    pthread_join(lane->thread, NULL);
    lane->thread_running = false;
}
