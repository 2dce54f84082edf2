/*
 * While the application polls, the thread naps and watches the count of polls. A near rank that is
 * kept waiting wakes it, and so does a far rank's message while it stands by. It then answers what
 * has come, and naps again. After a whole nap with no poll the thread takes over: it sends the open
 * batches, and sleeps on UCX's descriptor until the application comes back.
 */
#include "net/progress_thread.h"

#include "base/clock.h"
#include "base/sanitizer.h"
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
    /* However much arrives, the thread looks at the clock after so many turns. */
    TURNS_MAX = 16,
    /* UCX stays busy while a send waits for room at a peer, which may take any time. */
    BUSY_ARMS_MAX = 4,
    /* So many naps after the standby has run out of credit, it has earned enough to begin again. */
    NAPS_WITHOUT_STANDBY = 32,
    /* For so many sleeps after taking over, it comes back by itself and needs no recall. */
    LIGHT_SLEEPS = 16
};

typedef struct thread {
    oriel_lane_t *lane;
    unsigned wakeups; /* by near ranks, as far as it has answered them */
    bool armed;       /* UCX will make its descriptor ready at the next event */
} thread_t;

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

/* Takes turns until nothing is left, and then `arms` UCX. Returns how many turns had work. */
static unsigned work(thread_t *thread, unsigned (*turn)(oriel_lane_t *lane), bool arms)
{
    oriel_lane_t *lane = thread->lane;
    unsigned turns = 0;
    thread->wakeups = lane->polling->wakeups;
    thread->armed = false;
    for (unsigned busy_arms = 0; turns < TURNS_MAX && busy_arms < BUSY_ARMS_MAX && !thread->armed &&
                                 !is_in_the_way(lane);) {
        if (turn(lane) > 0) {
            turns++;
        } else if (arms) {
            thread->armed = ucp_worker_arm(lane->ucp) == UCS_OK;
            busy_arms++;
        } else {
            break;
        }
    }
    return turns;
}

/* Returns false if there is more to do than it should in passing. */
static bool answer(thread_t *thread)
{
    oriel_lane_t *lane = thread->lane;
    uint64_t woken_at = oriel_now();
    lock(lane);
    unsigned turns = work(thread, oriel_lane_answer, oriel_standby_is_on(&lane->standby));
    oriel_standby_note_wake(&lane->standby, woken_at, turns > 0);
    bool done = turns < TURNS_MAX && oriel_list_is_empty(&lane->retries);
    oriel_lane_leave(lane);
    return done;
}

/* Returns whether the descriptor is ready, or a near rank has asked for the thread. */
static bool listen_to_ucx(const thread_t *thread, uint64_t limit)
{
    oriel_polling_t *polling = thread->lane->polling;
    const struct timespec timeout = oriel_timespec(limit);
    struct pollfd event = {.fd = thread->lane->standby.fd, .events = POLLIN};
    polling->listens = true;
    bool woken = polling->wakeups != thread->wakeups || ppoll(&event, 1, &timeout, NULL) > 0;
    polling->listens = false;
    return woken;
}

/* Returns whether there may be something to answer. */
static bool doze(const thread_t *thread, uint64_t limit)
{
    oriel_lane_t *lane = thread->lane;
    if (!oriel_standby_is_on(&lane->standby)) {
        return oriel_polling_nap(lane->polling, thread->wakeups, limit);
    }
    /* If UCX could not be armed, that is tried again soon. */
    return listen_to_ucx(thread, thread->armed ? limit : RETRY_NAP_MIN) || !thread->armed;
}

/* Returns false if the thread had better take over. */
static bool nap(thread_t *thread)
{
    uint64_t end = oriel_now() + WATCH_NAP;
    for (uint64_t now; (now = oriel_now()) < end;) {
        if (thread->lane->thread_stopping || (doze(thread, end - now) && !answer(thread))) {
            return false;
        }
    }
    return true;
}

/* Returns when the application has not polled for a nap, or the thread has much to do. */
static void watch(thread_t *thread)
{
    oriel_lane_t *lane = thread->lane;
    const atomic_uint *polls = &lane->polling->polls;
    for (unsigned naps = 0, seen = oriel_peek(polls); nap(thread) && oriel_peek(polls) != seen;
         seen = oriel_peek(polls)) {
        if (oriel_standby_is_due(&lane->standby) && ++naps % NAPS_WITHOUT_STANDBY == 0) {
            lock(lane);
            oriel_standby_begin(&lane->standby);
            oriel_lane_leave(lane);
            thread->armed = false;
        }
    }
}

/* Sleeps without the lock, and returns whether the application came back meanwhile. */
static bool sleep_until_event(const thread_t *thread, uint64_t limit)
{
    oriel_lane_t *lane = thread->lane;
    lane->thread_needs_recall = limit > WATCH_NAP || !oriel_standby_is_on(&lane->standby);
    oriel_lane_leave(lane);
    listen_to_ucx(thread, limit);
    return lock(lane);
}

/* Has the lock, and returns when the application is back. Open batches wait until `spared_until`.
 */
static void serve(thread_t *thread, uint64_t spared_until)
{
    oriel_lane_t *lane = thread->lane;
    uint64_t retry = RETRY_NAP_MIN;
    for (unsigned sleeps = 0; !is_in_the_way(lane);) {
        oriel_liveness_check(lane);
        uint64_t now = oriel_now();
        bool sparing = now < spared_until;
        unsigned turns = work(thread, sparing ? oriel_lane_answer : oriel_lane_serve, true);
        if (turns > 0) {
            oriel_standby_note_wake(&lane->standby, now, true);
            retry = RETRY_NAP_MIN;
        }
        if (turns == TURNS_MAX || is_in_the_way(lane)) {
            continue;
        }
        bool soon = !thread->armed || sparing || lane->misses_events ||
                    !oriel_list_is_empty(&lane->retries);
        bool lightly = sleeps++ < LIGHT_SLEEPS && oriel_standby_is_on(&lane->standby);
        uint64_t longest = lightly ? WATCH_NAP : oriel_liveness_period(lane->net);
        if (sleep_until_event(thread, soon ? retry : longest)) {
            return;
        }
        retry = oriel_min(2 * retry, WATCH_NAP);
    }
}

static void take_over(thread_t *thread)
{
    oriel_lane_t *lane = thread->lane;
    lock(lane);
    oriel_standby_begin(&lane->standby);
    if (lane->standby.muted) {
        oriel_standby_unmute(&lane->standby); /* a wait is held up in a callback */
    }
    oriel_poke(&lane->polling->stopped, true);
    /* Either a sender now sees that, or this thread sees what it put in a mailbox. */
    atomic_thread_fence(memory_order_seq_cst);
    /* An application that is still filling many batches comes back for the lock within a nap. */
    uint64_t now = oriel_now();
    serve(thread, oriel_lane_is_gathering(lane, now, WATCH_NAP) ? now + WATCH_NAP : 0);
    oriel_lane_leave(lane);
}

static void *run(void *lane)
{
    thread_t thread = {.lane = lane};
    const bool is_checked = oriel_net_checker(thread.lane->net) != NULL;
    oriel_thread_ask_to_run_promptly();
    if (is_checked) {
        oriel_sanitizer_pause();
    }
    while (!thread.lane->thread_stopping) {
        watch(&thread);
        take_over(&thread);
    }
    if (is_checked) {
        oriel_sanitizer_resume();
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
