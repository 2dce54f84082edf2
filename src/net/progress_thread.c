/*
 * While the application polls, the thread naps and watches the count of polls. A near rank that is
 * kept waiting wakes it, and so does a far rank's message while it stands by. It then answers what
 * has come, and naps again. After a whole nap with no poll the thread takes over: it sends the open
 * batches, and sleeps on UCX's descriptor until the application comes back.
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

enum {
    /* UCX stays busy while a send waits for room at a peer, which may take any time. */
    BUSY_ARMS_MAX = 4,
    /* So many naps after the standby has run out of credit, it has earned enough to begin again. */
    NAPS_WITHOUT_STANDBY = 32,
    /* For so many sleeps after taking over, it comes back by itself and needs no recall. */
    LIGHT_SLEEPS = 16
};

/* Returns whether the application has had the lock since this thread did. */
static bool lock(oriel_lane_t *lane)
{
    if (pthread_mutex_trylock(&lane->mutex) != 0) {
        oriel_lane_lock_contended(lane);
    }
    bool relieved = !lane->thread_was_last;
    lane->thread_was_last = true;
    lane->thread_needs_recall = false;
    return relieved;
}

static bool is_in_the_way(const oriel_lane_t *lane)
{
    return lane->thread_stopping || oriel_peek(&lane->contenders) > 0;
}

/* Works until nothing is left or the lock is wanted. Returns whether it has armed UCX. */
static bool work(oriel_lane_t *lane, unsigned (*turn)(oriel_lane_t *lane), bool arms,
                 bool *worked_p)
{
    for (unsigned busy_arms = 0; busy_arms < BUSY_ARMS_MAX && !is_in_the_way(lane);) {
        if (turn(lane) > 0) {
            *worked_p = true;
            busy_arms = 0;
        } else if (!arms || ucp_worker_arm(lane->ucp) == UCS_OK) {
            return arms;
        } else {
            busy_arms++;
        }
    }
    return false;
}

/* Returns false if some of the work has to be tried again. */
static bool answer(oriel_lane_t *lane)
{
    uint64_t woken_at = oriel_now();
    bool worked = false;
    lock(lane);
    work(lane, oriel_lane_answer, oriel_standby_is_on(&lane->standby), &worked);
    oriel_standby_note_wake(&lane->standby, woken_at, worked);
    bool done = oriel_list_is_empty(&lane->retries);
    oriel_lane_leave(lane);
    return done;
}

/* Returns whether the descriptor is ready, or a peer has asked for the thread since `wakeups`. */
static bool listen_to_ucx(oriel_lane_t *lane, unsigned wakeups, uint64_t limit)
{
    const struct timespec timeout = oriel_timespec(limit);
    struct pollfd event = {.fd = lane->standby.fd, .events = POLLIN};
    lane->polling->listens = true;
    bool woken = lane->polling->wakeups != wakeups || ppoll(&event, 1, &timeout, NULL) > 0;
    lane->polling->listens = false;
    return woken;
}

/* Returns false if the thread had better take over. */
static bool nap(oriel_lane_t *lane, unsigned *wakeups_p)
{
    oriel_polling_t *polling = lane->polling;
    uint64_t now = oriel_now();
    for (uint64_t end = now + WATCH_NAP; now < end && !lane->thread_stopping; now = oriel_now()) {
        bool woken = oriel_standby_is_on(&lane->standby)
                         ? listen_to_ucx(lane, *wakeups_p, end - now)
                         : oriel_polling_nap(polling, *wakeups_p, end - now);
        if (woken) {
            *wakeups_p = polling->wakeups;
            if (!answer(lane)) {
                return false;
            }
        }
    }
    return true;
}

/* Returns when the application has not polled for a nap, or there is work to be tried again. */
static void watch(oriel_lane_t *lane, unsigned *wakeups_p)
{
    const atomic_uint *polls = &lane->polling->polls;
    for (unsigned naps = 0, seen = oriel_peek(polls);
         nap(lane, wakeups_p) && oriel_peek(polls) != seen; seen = oriel_peek(polls)) {
        if (oriel_standby_is_due(&lane->standby) && ++naps % NAPS_WITHOUT_STANDBY == 0) {
            lock(lane);
            oriel_standby_begin(&lane->standby);
            oriel_lane_leave(lane);
        }
    }
}

/* Sleeps without the lock, and returns whether the application came back meanwhile. */
static bool sleep_until_event(oriel_lane_t *lane, unsigned wakeups, uint64_t limit)
{
    lane->thread_needs_recall = limit > WATCH_NAP || !oriel_standby_is_on(&lane->standby);
    oriel_lane_leave(lane);
    listen_to_ucx(lane, wakeups, limit);
    return lock(lane);
}

/* Returns when the application is back. */
static void take_over(oriel_lane_t *lane, unsigned *wakeups_p)
{
    uint64_t retry = RETRY_NAP_MIN;
    lock(lane);
    /* An application that is still filling many batches comes back for the lock within a nap. */
    uint64_t now = oriel_now();
    uint64_t spared_until = oriel_lane_is_gathering(lane, now, WATCH_NAP) ? now + WATCH_NAP : 0;
    oriel_standby_begin(&lane->standby);
    if (lane->standby.muted) {
        oriel_standby_unmute(&lane->standby); /* a wait is held up in a callback */
    }
    oriel_poke(&lane->polling->stopped, true);
    /* Either a sender now sees that, or this thread sees what it put in a mailbox. */
    atomic_thread_fence(memory_order_seq_cst);
    for (unsigned sleeps = 0;; sleeps++) {
        *wakeups_p = lane->polling->wakeups;
        oriel_liveness_check(lane);
        now = oriel_now();
        bool sparing = now < spared_until;
        bool worked = false;
        bool armed = work(lane, sparing ? oriel_lane_answer : oriel_lane_serve, true, &worked);
        if (worked) {
            oriel_standby_note_wake(&lane->standby, now, true);
            retry = RETRY_NAP_MIN;
        }
        uint64_t limit = oriel_liveness_period(lane->net);
        if (!armed || sparing || lane->misses_events || !oriel_list_is_empty(&lane->retries)) {
            limit = retry;
        } else if (sleeps < LIGHT_SLEEPS && oriel_standby_is_on(&lane->standby)) {
            limit = WATCH_NAP;
        }
        if (is_in_the_way(lane) || sleep_until_event(lane, *wakeups_p, limit)) {
            break;
        }
        retry = oriel_min(2 * retry, WATCH_NAP);
    }
    oriel_lane_leave(lane);
}

static void *run(void *arg)
{
    oriel_lane_t *lane = arg;
    unsigned wakeups = 0;
    oriel_thread_ask_to_run_promptly();
    while (!lane->thread_stopping) {
        watch(lane, &wakeups);
        take_over(lane, &wakeups);
    }
    return NULL;
}

oriel_status_t oriel_progress_thread_start(oriel_lane_t *lane)
{
    int ucx_fd;
    oriel_status_t status =
        oriel_ucx_check(ucp_worker_get_efd(lane->ucp, &ucx_fd), "provide an event descriptor");
    if (status != ORIEL_OK) {
        return status;
    }
    /* A first message precedes any endpoint. UCX prefers a transport with RDMA to the others. */
    const oriel_transports_t *transports = oriel_net_transports(lane->net);
    lane->misses_events =
        oriel_transports_find(transports, ORIEL_CAN_NETWORK, ORIEL_CAN_WAKE) != 0 &&
        oriel_transports_find(transports, ORIEL_CAN_RDMA | ORIEL_CAN_WAKE, 0) == 0;
    int error = oriel_standby_open(&lane->standby, lane->ucp, ucx_fd);
    if (error == 0) {
        error = oriel_thread_start(&lane->thread, "oriel-progress", run, lane);
        if (error != 0) {
            oriel_standby_close(&lane->standby);
        }
    }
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
    oriel_lane_enter(lane);
    oriel_lane_leave(lane); /* from here on, the thread arms UCX no more */
    ucp_worker_signal(lane->ucp);
    oriel_polling_wake(lane->polling);
    pthread_join(lane->thread, NULL);
    oriel_standby_close(&lane->standby);
    lane->thread_running = false;
}
