#include "transport/wait.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/yield.h"
#include "transport/request.h"
#include "transport/worker.h"

enum {
    QUICK_TURNS = 64,   /* most answers come within this many, and nothing should delay them */
    CHORE_TURNS = 16,   /* the host's progress can cost a system call, so most turns skip it */
    PATIENT_TURNS = 512 /* a spin that lasts longer may be waiting for a rank that has failed */
};

/* A near rank that has not polled for this long has gone back to computing. */
#define SERVER_PATIENCE (15 * ORIEL_MICROSECOND)

static void run_host(const oriel_worker_t *worker)
{
    static _Thread_local bool inside;
    if (worker->host_progress != NULL && !inside) {
        inside = true;
        worker->host_progress(worker->host_progress_arg);
        inside = false;
    }
}

/* Its progress thread would notice by itself, but only after a millisecond. */
static void rouse_server(oriel_wait_t *wait)
{
    oriel_peer_t *server = wait->server;
    if (server == NULL || server->presence == NULL || wait->server_rung) {
        return;
    }
    uint64_t now = oriel_now();
    if (wait->server_seen_at != 0 && now - wait->server_seen_at < SERVER_PATIENCE) {
        return;
    }
    unsigned polls = oriel_peek(&server->presence->polls);
    if (wait->server_seen_at != 0 && polls == wait->server_polls) {
        oriel_poke(&server->attentive, false);
        oriel_presence_ring(server->presence);
        wait->server_rung = true;
    }
    wait->server_seen_at = now;
    wait->server_polls = polls;
}

int oriel_members_find_failed(oriel_peer_t *const *members, int size)
{
    /* The others give up a rank that has resigned, but its own failure is the cause. */
    int failed = -1;
    for (int rank = 0; rank < size; rank++) {
        if (members[rank]->fate.failure != NULL &&
            (failed < 0 || oriel_peer_is_self(members[rank]))) {
            failed = rank;
        }
    }
    return failed;
}

oriel_status_t oriel_members_check(oriel_peer_t *const *members, int size)
{
    int failed = oriel_members_find_failed(members, size);
    return failed < 0 ? ORIEL_OK : oriel_fail_peer(failed, members[failed]->fate.failure);
}

oriel_status_t oriel_wait_check(const oriel_wait_t *wait)
{
    if (ORIEL_LIKELY(wait->poisoned != NULL ? !atomic_load(wait->poisoned)
                                            : oriel_peek(&wait->worker->failures) == 0)) {
        return ORIEL_OK;
    }
    return oriel_members_check(wait->members, wait->size);
}

/* It polls too, for the waits that otherwise do not. */
static void ask_after_members(const oriel_wait_t *wait)
{
    oriel_worker_enter(wait->worker);
    oriel_roll_call_ask(wait->members, wait->size);
    oriel_worker_serve(wait->worker);
    oriel_roll_call_hold(wait->worker);
    oriel_worker_leave(wait->worker);
}

void oriel_wait_watch(oriel_wait_t *wait)
{
    const oriel_worker_t *worker = wait->worker;
    uint64_t now = oriel_now();
    if (wait->since == 0) {
        wait->since = now;
        wait->asked_at = now;
    }
    if (now - wait->asked_at >= oriel_roll_call_period(worker)) {
        wait->asked_at = now;
        ask_after_members(wait);
    }
    uint64_t limit = worker->settings->stall_time;
    if (limit > 0 && now - wait->since >= limit && !wait->reported &&
        worker->report_stall != NULL) {
        wait->reported = true;
        worker->report_stall(wait);
    }
}

/* A wait has no end that it is told of, so its time is counted before and after each step. */
static void count_time(oriel_wait_t *wait)
{
    if (ORIEL_UNLIKELY(wait->waited != NULL)) {
        uint64_t now = oriel_now();
        if (wait->counted_until != 0) {
            atomic_fetch_add_explicit(wait->waited, now - wait->counted_until,
                                      memory_order_relaxed);
        }
        wait->counted_until = now;
    }
}

static oriel_status_t end_step(oriel_wait_t *wait)
{
    count_time(wait);
    return oriel_wait_check(wait);
}

/* Counts a turn, and tells whether it is time for the work that needs the lock released. */
static bool count_turn(oriel_wait_t *wait, unsigned events)
{
    const oriel_worker_t *worker = wait->worker;
    wait->idle_turns = events > 0 ? 0 : wait->idle_turns + 1;
    wait->idle_since = events > 0 ? 0 : wait->idle_since;
    return (++wait->turns % CHORE_TURNS == 0 && wait->turns >= QUICK_TURNS) ||
           (events == 0 && oriel_peek(&worker->crowded)) || oriel_peek(&worker->callbacks_due) ||
           oriel_peek(&worker->contenders) > 0;
}

/* For an idle loop: yields at once if ranks outnumber cores, and else in time. */
static void share_core(const oriel_worker_t *worker, uint64_t idle_since)
{
    if (oriel_peek(&worker->crowded)) {
        sched_yield();
    } else {
        oriel_yield_if_due(idle_since);
    }
}

static void do_chores(oriel_wait_t *wait)
{
    oriel_worker_t *worker = wait->worker;
    if (oriel_peek(&worker->callbacks_due)) {
        oriel_requests_call_back(worker);
    }
    run_host(worker);
    if (wait->turns > CHORE_TURNS) {
        oriel_wait_watch(wait);
    }
    if (wait->idle_turns > CHORE_TURNS) {
        rouse_server(wait);
    }
    if (wait->idle_turns > 0) {
        wait->idle_since = wait->idle_since != 0 ? wait->idle_since : oriel_now();
        share_core(worker, wait->idle_since);
    }
}

oriel_status_t oriel_wait_step(oriel_wait_t *wait)
{
    count_time(wait);
    unsigned events = 0;
    if (oriel_worker_try_enter(wait->worker)) {
        events = oriel_worker_poll(wait->worker);
        oriel_worker_leave(wait->worker);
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
    oriel_worker_t *worker = wait->worker;
    count_time(wait);
    if (count_turn(wait, oriel_worker_poll(worker))) {
        oriel_worker_leave(worker);
        do_chores(wait);
        /* The mutex is not fair: taken straight back, it would starve those who sleep on it. */
        if (oriel_peek(&worker->contenders) > 0) {
            oriel_worker_let_contender_in(worker);
        }
        oriel_worker_enter(worker);
    }
    return end_step(wait);
}

oriel_status_t oriel_wait_spin(oriel_wait_t *wait)
{
    count_time(wait);
    oriel_backoff(wait->turns++);
    if (wait->turns > PATIENT_TURNS) {
        oriel_wait_watch(wait);
    }
    return end_step(wait);
}

oriel_status_t oriel_wait_until_sent(oriel_wait_t *wait, const oriel_peer_t *peer)
{
    const oriel_endpoint_t *endpoint = peer->endpoint;
    uint64_t begun = endpoint->sends_begun;
    oriel_status_t status = ORIEL_OK;
    while (status == ORIEL_OK && !wait->worker->thread.running && endpoint->sends_ended < begun) {
        status = oriel_wait_step_locked(wait);
    }
    return status;
}

void oriel_worker_glance(oriel_worker_t *worker)
{
    unsigned events = oriel_worker_progress(worker);
    /* Such calls may be far apart, and there is no thread to look in between. */
    if (!worker->thread.running && oriel_worker_try_enter(worker)) {
        oriel_roll_call_hold(worker);
        oriel_worker_leave(worker);
    }
    run_host(worker);
    if (events == 0) {
        share_core(worker, 0);
    }
}

void oriel_worker_give_way(oriel_worker_t *worker)
{
    if (!worker->thread.running || worker->host_progress != NULL) {
        oriel_worker_glance(worker);
    } else {
        share_core(worker, 0);
    }
}
