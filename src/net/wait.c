#include "net/wait.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/sanitizer.h"
#include "base/yield.h"
#include "net/failure.h"
#include "net/liveness.h"
#include "net/mailbox.h"
#include "net/poll.h"
#include "net/query.h"

#include <poll.h>

enum {
    QUICK_TURNS = 64,   /* most answers come within this many, and nothing should delay them */
    CHORE_TURNS = 16,   /* the host's progress can cost a system call, so most turns skip it */
    PATIENT_TURNS = 512 /* a spin that lasts longer may be waiting for a rank that has failed */
};

/*
 * A near rank that has not polled for this long has gone back to computing. To wake its thread
 * takes about as long again, so to wait this long first at most doubles the loss.
 */
#define SERVER_PATIENCE (15 * ORIEL_MICROSECOND)

/* For about as long as it takes to wake the progress thread, a wait for data does without that. */
#define BORROWING_MAX (10 * ORIEL_MICROSECOND)

#define SANITIZED_SPIN (10 * ORIEL_MILLISECOND)

static void ask_for_thread(oriel_peer_t *server)
{
    oriel_peer_note_late(server);
    if (!oriel_polling_wake(server->polling) && oriel_peer_has_polled(server)) {
        oriel_lane_t *lane = server->net->lanes[0];
        oriel_lane_enter(lane);
        oriel_control_message_send(server, ORIEL_AM_REPORT, ORIEL_REPORT_ALIVE, (oriel_body_t){0});
        oriel_lane_leave(lane);
    }
}

/* The server's progress thread would notice by itself, but only after a millisecond. */
static void wake_server(oriel_wait_t *wait)
{
    oriel_peer_t *server = wait->server;
    if (server == NULL || server->polling == NULL || wait->server_woken) {
        return;
    }
    uint64_t now = oriel_now();
    if (wait->server_seen_at != 0 && now - wait->server_seen_at < SERVER_PATIENCE) {
        return;
    }
    unsigned polls = oriel_peer_polls(server);
    if (wait->server_seen_at != 0 && polls == wait->server_polls) {
        ask_for_thread(server);
        wait->server_woken = true;
    }
    wait->server_seen_at = now;
    wait->server_polls = polls;
}

/* In a group's last barrier, the ranks that should watch them may have freed the group already. */
static void expect_partners(const oriel_wait_t *wait)
{
    const oriel_port_t *port = wait->port;
    if (wait->about.rank >= 0) {
        oriel_peer_expect(oriel_port_peer(port, wait->about.rank));
    } else if (wait->about.cause == ORIEL_CAUSE_FENCE && port->ops != NULL) {
        for (int i = 0; i < port->members.partner_count; i++) {
            oriel_peer_expect(oriel_port_peer(port, port->members.partners[i]));
        }
    }
}

/* A rank that closes tells nobody, as that would take connections which most jobs never need. */
static void ask_if_retired(oriel_peer_t *member, const oriel_port_t *group)
{
    if (oriel_peer_has_left(member)) {
        oriel_peer_fail(member, "it has closed its context");
    } else {
        oriel_query_send(member, (oriel_query_t){.kind = ORIEL_QUERY_RETIRED}, group->members.id);
    }
}

/* This polls too, for the waits that otherwise do not. */
static void check_members(const oriel_wait_t *wait)
{
    if (wait->survivor != NULL) {
        oriel_peer_expect(wait->survivor);
    } else if (wait->port != NULL) {
        oriel_port_expect_all(wait->port);
        expect_partners(wait);
    }
    oriel_lane_t *lane = wait->lane->net->lanes[0];
    oriel_lane_enter(lane);
    if (wait->member != NULL && wait->port != NULL) {
        ask_if_retired(wait->member, wait->port);
    }
    oriel_lane_serve(lane);
    oriel_liveness_check(lane);
    oriel_lane_leave(lane);
}

/* Looks for failures during a long wait, and reports it once if it lasts too long. */
static void watch(oriel_wait_t *wait)
{
    oriel_net_t *net = wait->lane->net;
    uint64_t now = oriel_now();
    if (wait->since == 0) {
        wait->since = now;
        wait->checked_at = now;
    }
    if (now - wait->checked_at >= oriel_liveness_period(net)) {
        wait->checked_at = now;
        check_members(wait);
    }
    uint64_t limit = net->config.settings->stall_time;
    if (limit > 0 && now - wait->since >= limit && !wait->reported) {
        wait->reported = true;
        wait->about.group = wait->port != NULL && wait->port->ops == NULL ? wait->port : NULL;
        net->config.report_stall(net, &wait->about);
    }
}

static _Thread_local uint64_t time_of_thread;

uint64_t oriel_wait_time_of_thread(void)
{
    return time_of_thread;
}

static ORIEL_NOINLINE void count_time_in(oriel_waits_t *waits, oriel_wait_t *wait)
{
    uint64_t now = oriel_now();
    uint64_t time = wait->counted_until != 0 ? now - wait->counted_until : 0;
    wait->counted_until = now;
    time_of_thread += time;
    oriel_cause_t cause = wait->about.cause;
    atomic_fetch_add_explicit(&waits->of_cause[cause], time, memory_order_relaxed);
    int rank = wait->about.rank >= 0 ? wait->about.rank : wait->sender_plus_one - 1;
    if (rank >= 0 && cause != ORIEL_CAUSE_FENCE) {
        oriel_rank_waits_t *of_rank = &waits->of_rank[rank];
        bool lock = cause == ORIEL_CAUSE_LOCK || cause == ORIEL_CAUSE_ATOMICITY;
        atomic_fetch_add_explicit(lock ? &of_rank->for_lock : &of_rank->for_rank, time,
                                  memory_order_relaxed);
    }
}

/* A wait is not told of its end, so its time is counted before and after each step. */
static ORIEL_INLINE void count_time(oriel_wait_t *wait)
{
    if (ORIEL_UNLIKELY(wait->waits != NULL)) {
        count_time_in(wait->waits, wait);
    }
}

static ORIEL_INLINE oriel_status_t end_step(oriel_wait_t *wait)
{
    count_time(wait);
    if (ORIEL_UNLIKELY(wait->survivor != NULL)) {
        return oriel_peer_check(wait->survivor, wait->about.rank);
    }
    return wait->port != NULL ? oriel_port_check(wait->port) : ORIEL_OK;
}

/* Other ranks are served on the first lane, and may be waiting for this rank too. */
static ORIEL_INLINE unsigned poll_lanes(oriel_lane_t *lane)
{
    oriel_poke(&lane->in_use, true);
    unsigned events = oriel_lane_poll(lane);
    if (ORIEL_UNLIKELY(lane->index != 0) &&
        (events == 0 || oriel_peek(&lane->polling->polls) % CHORE_TURNS == 0)) {
        events += oriel_lane_tend(lane->net->lanes[0]);
    }
    return events;
}

/* Counts a turn, and tells whether it is time for the work that needs the lock released. */
static bool count_turn(oriel_wait_t *wait, unsigned events)
{
    const oriel_lane_t *lane = wait->lane;
    wait->idle_turns = events > 0 ? 0 : wait->idle_turns + 1;
    if (events > 0) {
        wait->idle_since = 0;
        wait->server_seen_at = 0;
        wait->server_woken = false; /* its thread answers only what has come so far */
    }
    return (++wait->turns % CHORE_TURNS == 0 && wait->turns >= QUICK_TURNS) ||
           (events == 0 && oriel_net_is_crowded(lane->net)) || oriel_peek(&lane->callbacks_due) ||
           oriel_peek(&lane->contenders) > 0;
}

void oriel_net_share_core(const oriel_net_t *net, uint64_t idle_since)
{
    if (oriel_net_is_crowded(net)) {
        sched_yield();
    } else {
        oriel_yield_if_due(idle_since);
    }
}

/*
 * Each poll takes a lock, and clang's ThreadSanitizer forgets all accesses after a few million of
 * those. So under it a long wait naps, or it would hide the races before it.
 */
static void nap_if_sanitized(uint64_t idle_since)
{
    if (oriel_has_sanitizer() && oriel_now() - idle_since > SANITIZED_SPIN) {
        poll(NULL, 0, 1);
    }
}

static void do_chores(oriel_wait_t *wait)
{
    oriel_lane_t *lane = wait->lane;
    if (wait->turns >= QUICK_TURNS || oriel_peek(&lane->callbacks_due)) {
        oriel_lanes_tend(lane);
    }
    oriel_net_run_host(lane->net);
    if (wait->turns > CHORE_TURNS) {
        watch(wait);
    }
    if (wait->idle_turns > CHORE_TURNS) {
        wake_server(wait);
    }
    /* Reading the clock takes as long as a poll, so a rank that is kept busy spares itself that. */
    if (wait->idle_turns > (oriel_net_is_crowded(lane->net) ? 0 : QUICK_TURNS)) {
        wait->idle_since = wait->idle_since != 0 ? wait->idle_since : oriel_now();
        oriel_net_share_core(lane->net, wait->idle_since);
        nap_if_sanitized(wait->idle_since);
    }
}

oriel_status_t oriel_wait_step(oriel_wait_t *wait)
{
    count_time(wait);
    unsigned events = 0;
    if (oriel_lane_try_enter(wait->lane)) {
        events = poll_lanes(wait->lane);
        oriel_lane_leave(wait->lane);
    } else {
        sched_yield(); /* the thread with the lock may be waiting for this core */
    }
    if (count_turn(wait, events)) {
        do_chores(wait);
    }
    return end_step(wait);
}

oriel_status_t oriel_wait_step_locked(oriel_wait_t *wait)
{
    oriel_lane_t *lane = wait->lane;
    count_time(wait);
    if (wait->server != NULL && !wait->server->near) { /* a near rank's reply wakes nobody */
        oriel_lane_mute(lane);
    }
    if (count_turn(wait, poll_lanes(lane))) {
        lane->standby.waits++;
        oriel_lane_leave(lane);
        do_chores(wait);
        /* The mutex is not fair: taken straight back, it would starve those who sleep on it. */
        if (oriel_peek(&lane->contenders) > 0) {
            oriel_lane_let_contender_in(lane);
        }
        oriel_lane_enter(lane);
        lane->standby.waits--;
    }
    return end_step(wait);
}

oriel_status_t oriel_wait_step_for_data(oriel_wait_t *wait, oriel_peer_t *sender)
{
    oriel_lane_t *lane = wait->lane;
    wait->member = sender;
    if (ORIEL_UNLIKELY(lane->thread_was_last) && sender->near && lane->mailboxes != NULL &&
        oriel_peek(&lane->contenders) == 0) {
        uint64_t now = oriel_now();
        wait->idle_since = wait->idle_since != 0 ? wait->idle_since : now;
        if (oriel_mailboxes_poll(lane) > 0 || now - wait->idle_since < BORROWING_MAX) {
            return end_step(wait);
        }
    }
    oriel_lane_claim(lane);
    if (!sender->near) {
        oriel_lane_mute(lane);
    }
    return oriel_wait_step_locked(wait);
}

oriel_status_t oriel_wait_spin(oriel_wait_t *wait)
{
    count_time(wait);
    oriel_backoff(wait->turns++);
    if (wait->turns > PATIENT_TURNS) {
        watch(wait);
    }
    return end_step(wait);
}

oriel_status_t oriel_wait_glance(oriel_wait_t *wait)
{
    oriel_lane_glance(wait->lane);
    for (int turn = 0; turn < QUICK_TURNS && oriel_lanes_progress(wait->lane) > 0; turn++) {
    }
    watch(wait);
    return end_step(wait);
}

oriel_status_t oriel_wait_for_sends(oriel_wait_t *wait, const oriel_endpoint_t *endpoint)
{
    uint64_t begun = endpoint->sends_begun;
    oriel_status_t status = ORIEL_OK;
    while (status == ORIEL_OK && endpoint->sends_ended < begun) {
        status = oriel_wait_step_locked(wait);
    }
    return status;
}

oriel_status_t oriel_wait_until_sent(oriel_wait_t *wait, const oriel_endpoint_t *endpoint)
{
    return wait->lane->thread_running ? ORIEL_OK : oriel_wait_for_sends(wait, endpoint);
}

/* The window may be freed meanwhile, so the time is taken to it now and then. */
static ORIEL_NOINLINE void await_and_count(oriel_wait_t *wait, oriel_request_t *request)
{
    wait->counted_until = oriel_now();
    for (bool finished = oriel_request_is_finished(request); !finished;) {
        oriel_wait_step(wait);
        finished = oriel_request_is_finished(request);
        oriel_port_t *port = finished || oriel_now() - wait->counted_until >= ORIEL_MILLISECOND
                                 ? oriel_port_visit(wait->lane->net, request->port_id)
                                 : NULL;
        if (port != NULL) {
            count_time_in(port->waits, wait);
            oriel_port_end_visit(port);
        }
    }
}

/* This wait has no port that could be revoked, because a failure finishes the request. */
void oriel_request_await(oriel_request_t *request)
{
    oriel_wait_t wait = {
        .lane = request->lane, .server = request->peer, .about = oriel_request_stall(request)};
    if (ORIEL_UNLIKELY(request->lane->net->config.settings->profile.enabled)) {
        await_and_count(&wait, request);
    }
    while (!oriel_request_is_finished(request)) {
        oriel_wait_step(&wait);
    }
}

/* The lane stays muted, although its lock is released, for as long as a wait is counted. */
static void mute_for_host(oriel_lane_t *lane, bool *counted)
{
    oriel_lane_enter(lane);
    oriel_lane_mute(lane);
    lane->standby.waits += !*counted;
    *counted = true;
    oriel_lane_leave(lane);
}

/* The host's test may cost a system call, so it gets few turns while other ranks are served. */
void oriel_wait_for_host(oriel_net_t *net, int (*done)(void *arg), void *arg)
{
    oriel_wait_t wait = oriel_wait_briefly(net);
    bool counted = false;
    while (!done(arg)) {
        oriel_host_note_poll(net);
        do {
            oriel_wait_step(&wait);
            if (wait.idle_turns == 0 && oriel_standby_is_on(&wait.lane->standby)) {
                mute_for_host(wait.lane, &counted);
            }
        } while (wait.idle_turns < oriel_min(wait.turns, QUICK_TURNS) &&
                 wait.turns % CHORE_TURNS != 0 && !oriel_net_is_crowded(net));
    }
    if (counted) {
        oriel_lane_enter(wait.lane);
        wait.lane->standby.waits--;
        oriel_lane_leave(wait.lane);
    }
}

void oriel_lane_glance(oriel_lane_t *lane)
{
    oriel_net_t *net = lane->net;
    unsigned events = oriel_lanes_progress(lane);
    oriel_liveness_catch_up(net);
    oriel_net_run_host(net);
    if (events == 0) {
        oriel_net_share_core(net, 0);
    }
}

oriel_status_t oriel_port_glance(oriel_port_t *port)
{
    oriel_port_expect_all(port);
    oriel_lane_glance(port->net->lanes[0]);
    return oriel_port_check(port);
}
