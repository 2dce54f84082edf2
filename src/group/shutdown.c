/*
 * The barriers are PMIx's fences, but a fence may never end once a rank has failed. So a rank that
 * knows of a failure also begins an agreement, and its queries make the others do the same.
 */
#include "group/shutdown.h"

#include "base/clock.h"
#include "group/agreement.h"
#include "net/wait.h"
#include "runtime/deaths.h"

/* This is longer than a rank takes to give up on closing its connections. */
#define PATIENCE (3 * ORIEL_SECOND)

typedef struct shutdown {
    oriel_group_t *world;
    oriel_wait_t wait;
    bool agreeing;
    oriel_agreement_t agreement;
    uint64_t since;
} shutdown_t;

/* A rank that has closed its context is no failure here. */
static bool knows_of_failure(const oriel_group_t *world)
{
    ORIEL_FOR_EACH_PEER (peer, world->net) {
        if (oriel_peer_has_failed(peer) && !oriel_peer_has_left(peer) &&
            oriel_port_rank_of(&world->port, peer) >= 0) {
            return true;
        }
    }
    return oriel_net_others_are_closing(world->net);
}

static bool survivors_are_closing(shutdown_t *shutdown, bool needed)
{
    oriel_wait_glance(&shutdown->wait);
    if (!shutdown->agreeing && (needed || knows_of_failure(shutdown->world))) {
        shutdown->agreeing = true;
        oriel_agreement_begin(&shutdown->agreement, &shutdown->world->port);
    }
    return shutdown->agreeing && oriel_agreement_test(&shutdown->agreement);
}

static bool all_may_answer(const oriel_group_t *world)
{
    ORIEL_FOR_EACH_PEER (peer, world->net) {
        if (!oriel_peer_has_left(peer) && !oriel_peer_may_answer(peer) &&
            oriel_port_rank_of(&world->port, peer) >= 0) {
            return false;
        }
    }
    return true;
}

/* A fence that is given up leaves PMIx useless, so one that all may still reach is given time. */
static oriel_status_t stop_once_agreed(void *arg)
{
    shutdown_t *shutdown = arg;
    if (!survivors_are_closing(shutdown, false)) {
        return ORIEL_OK;
    }
    shutdown->since = shutdown->since != 0 ? shutdown->since : oriel_now();
    bool hopeful = oriel_now() - shutdown->since < PATIENCE && all_may_answer(shutdown->world);
    return hopeful ? ORIEL_OK : ORIEL_ERR_PEER_FAILED;
}

bool oriel_shutdown_await_all(oriel_group_t *world)
{
    shutdown_t shutdown = {.world = world,
                           .wait = oriel_wait_on(&world->port, ORIEL_CAUSE_FENCE, -1)};
    oriel_port_end_collectives(&world->port);
    oriel_status_t status = oriel_job_exchange(world->bootstrap.job, NULL, 0, (oriel_wanted_t){0},
                                               stop_once_agreed, &shutdown);
    while (status != ORIEL_OK && !survivors_are_closing(&shutdown, true)) {
        sched_yield();
    }
    return status == ORIEL_OK;
}

/* With the connections closed, a cut link cannot be told from a slow rank any more. */
static oriel_status_t stop_when_overdue(void *arg)
{
    shutdown_t *shutdown = arg;
    oriel_wait_glance(&shutdown->wait);
    uint64_t timeout = oriel_net_settings(shutdown->world->net)->peer_timeout;
    bool overdue = oriel_now() - shutdown->since > PATIENCE + timeout;
    return overdue && (timeout > 0 || knows_of_failure(shutdown->world)) ? ORIEL_ERR_PEER_FAILED
                                                                         : oriel_deaths_check();
}

void oriel_shutdown_linger(oriel_group_t *world)
{
    shutdown_t shutdown = {.world = world,
                           .wait = oriel_wait_on(&world->port, ORIEL_CAUSE_FENCE, -1),
                           .since = oriel_now()};
    oriel_job_exchange(world->bootstrap.job, NULL, 0, (oriel_wanted_t){0}, stop_when_overdue,
                       &shutdown);
}
