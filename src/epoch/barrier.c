#include "epoch/barrier.h"

#include "epoch/signal.h"

enum {
    /* Each round has a counter. */
    RELEASE_COUNTER = ORIEL_DEPARTURE_COUNTERS,
    FAR_COUNTERS = RELEASE_COUNTER + 1,
    NEAR_COUNTERS = FAR_COUNTERS + 8
};

_Static_assert(NEAR_COUNTERS + 11 <= ORIEL_BARRIER_COUNTERS, "they all fit");

static oriel_status_t signal_member(oriel_window_t *window, size_t counter,
                                    const oriel_team_t *team, size_t place)
{
    return oriel_epoch_signal(window, team->ranks[place], ORIEL_SIGNAL_BARRIER, counter);
}

/* A signal of the next barrier may stand in for a late one, since it proves that all have come. */
static oriel_status_t await_senders(oriel_window_t *window, size_t counter, unsigned senders)
{
    const oriel_control_t *control = oriel_window_control(window);
    return oriel_epoch_await(window, ORIEL_CAUSE_FENCE,
                             oriel_control_barrier_counter(control, counter),
                             oriel_control_barriers(control) * senders, -1);
}

/* Dissemination: each round multiplies the number of ranks that one has heard from by the radix. */
static oriel_status_t disseminate(oriel_window_t *window, size_t counter, const oriel_team_t *team)
{
    size_t radix = (size_t)team->radix;
    size_t size = (size_t)team->count;
    oriel_status_t status = ORIEL_OK;
    for (size_t distance = 1; status == ORIEL_OK && distance < size; distance *= radix, counter++) {
        unsigned partners = 0;
        for (size_t ahead = distance; status == ORIEL_OK && ahead < size && partners < radix - 1;
             ahead += distance, partners++) {
            status = signal_member(window, counter, team, ((size_t)team->own + ahead) % size);
        }
        if (status == ORIEL_OK) {
            status = await_senders(window, counter, partners);
        }
    }
    return status;
}

/* Passes the leader's word down a binomial tree. */
static oriel_status_t release(oriel_window_t *window, const oriel_team_t *near)
{
    size_t own = (size_t)near->own;
    oriel_status_t status = own > 0 ? await_senders(window, RELEASE_COUNTER, 1) : ORIEL_OK;
    for (size_t ahead = 1; status == ORIEL_OK && own + ahead < (size_t)near->count; ahead *= 2) {
        if (ahead > own) {
            status = signal_member(window, RELEASE_COUNTER, near, own + ahead);
        }
    }
    return status;
}

static oriel_status_t run(oriel_window_t *window, const oriel_nodes_t *nodes)
{
    oriel_status_t status = disseminate(window, NEAR_COUNTERS, &nodes->near);
    if (status != ORIEL_OK || nodes->leaders.count == 1) {
        return status;
    }
    if (nodes->near.own == 0) {
        status = disseminate(window, FAR_COUNTERS, &nodes->leaders);
    }
    return status == ORIEL_OK ? release(window, &nodes->near) : status;
}

oriel_status_t oriel_epoch_barrier(oriel_window_t *window)
{
    oriel_epoch_t *epoch = oriel_epoch_of(window);
    if (epoch->broken_off) {
        return oriel_epoch_refuse_departed(window, -1);
    }
    oriel_control_t *control = oriel_window_control(window);
    unsigned number = oriel_control_barriers(control) + 1;
    oriel_control_set_barriers(control, number);
    oriel_status_t status = run(window, oriel_group_nodes(oriel_window_group(window)));
    if (status != ORIEL_OK && oriel_epoch_barrier_is_vetoed(window)) {
        /* This rank's own departure must count the same barriers as the other's did. */
        epoch->broken_off = true;
        oriel_control_set_barriers(control, number - 1);
    }
    return status;
}
