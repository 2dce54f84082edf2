/*
 * The barriers are PMIx's, but a fence may never end once a rank has failed. A rank that knows of a
 * failure therefore also tells each survivor that it is parting, which makes that one do the same,
 * and goes on once all have.
 */
#include "api/parting.h"

#include "base/clock.h"
#include "transport/tiding.h"

/* Longer than a rank takes to give up on closing its connections. */
#define LINGER_PATIENCE (3 * ORIEL_SECOND)

typedef struct parting {
    oriel_context_t *context;
    oriel_wait_t wait;
    bool announced;
    int heard; /* the ranks below this one are parting or have failed */
    uint64_t all_heard_at;
} parting_t;

static parting_t begin(oriel_context_t *context, int members)
{
    oriel_call_begin("oriel_context_close");
    return (parting_t){.context = context,
                       .wait = {.worker = &context->worker,
                                .members = context->world->peers,
                                .size = members,
                                .rank = -1,
                                .own_rank = context->job.rank}};
}

static void serve(parting_t *parting)
{
    while (oriel_worker_progress(parting->wait.worker) > 0) {
    }
    oriel_wait_watch(&parting->wait);
}

/* Needs the worker's lock. A rank that has closed its context is no failure here. */
static bool knows_of_failure(const oriel_context_t *context)
{
    const oriel_group_t *world = context->world;
    for (int rank = 0; oriel_peek(&context->worker.failures) > 0 && rank < world->size; rank++) {
        if (world->peers[rank]->fate.failure != NULL && !world->peers[rank]->fate.left) {
            return true;
        }
    }
    return context->worker.others_part;
}

static void announce(const oriel_group_t *world)
{
    oriel_failures_spread(world->peers, world->size, world->rank);
    for (int rank = 0; rank < world->size; rank++) {
        oriel_tiding_send(world->peers[rank], ORIEL_TIDING_PARTING, NULL);
    }
}

static bool is_accounted_for(const oriel_peer_t *peer)
{
    return peer->fate.parting || peer->fate.left || peer->fate.failure != NULL ||
           oriel_peer_is_self(peer);
}

static bool survivors_are_parting(parting_t *parting, bool needed)
{
    const oriel_group_t *world = parting->context->world;
    oriel_worker_enter(world->worker);
    if (!parting->announced && (needed || knows_of_failure(parting->context))) {
        parting->announced = true;
        announce(world);
    }
    while (parting->announced && parting->heard < world->size &&
           is_accounted_for(world->peers[parting->heard])) {
        parting->heard++;
    }
    oriel_worker_leave(world->worker);
    return parting->heard == world->size;
}

static bool all_may_answer(const oriel_group_t *world)
{
    bool all = true;
    oriel_worker_enter(world->worker);
    for (int rank = 0; all && rank < world->size; rank++) {
        all = world->peers[rank]->fate.left || oriel_peer_may_answer(world->peers[rank]);
    }
    oriel_worker_leave(world->worker);
    return all;
}

/* A fence that is given up leaves PMIx useless, so one that all may still reach is given time. */
static oriel_status_t stop_once_survivors_part(void *arg)
{
    parting_t *parting = arg;
    serve(parting);
    if (!survivors_are_parting(parting, false)) {
        return ORIEL_OK;
    }
    parting->all_heard_at = parting->all_heard_at != 0 ? parting->all_heard_at : oriel_now();
    bool hopeful = oriel_now() - parting->all_heard_at < LINGER_PATIENCE &&
                   all_may_answer(parting->context->world);
    return hopeful ? ORIEL_OK : ORIEL_ERR_PEER_FAILED;
}

bool oriel_parting_await_all(oriel_context_t *context)
{
    parting_t parting = begin(context, context->world->size);
    oriel_status_t status =
        oriel_job_exchange(&context->job, NULL, 0, NULL, stop_once_survivors_part, &parting);
    while (status != ORIEL_OK && !survivors_are_parting(&parting, true)) {
        serve(&parting);
        sched_yield();
    }
    return status == ORIEL_OK;
}

/* With the connections closed, a cut link cannot be told from a slow rank any more. */
static oriel_status_t stop_when_overdue(void *arg)
{
    parting_t *parting = arg;
    serve(parting);
    uint64_t timeout = parting->context->settings.peer_timeout;
    bool overdue = oriel_now() - parting->wait.since > LINGER_PATIENCE + timeout;
    return overdue && (timeout > 0 || knows_of_failure(parting->context)) ? ORIEL_ERR_PEER_FAILED
                                                                          : oriel_deaths_check();
}

void oriel_parting_linger(oriel_context_t *context)
{
    parting_t parting = begin(context, 0);
    oriel_job_exchange(&context->job, NULL, 0, NULL, stop_when_overdue, &parting);
}
