#include "epoch/barrier.h"

#include "epoch/signal.h"

enum {
    /* Each step has two counters, since a partner may be in the next barrier already. */
    RELEASE_STEP = 0,
    FIRST_FAR_STEP = 1,
    FIRST_NEAR_STEP = FIRST_FAR_STEP + 8,
    STEPS = FIRST_NEAR_STEP + 30
};

_Static_assert(ORIEL_DEPARTURE_COUNTERS + 2 * STEPS <= ORIEL_BARRIER_COUNTERS, "they all fit");

typedef struct barrier {
    oriel_window_t *window;
    unsigned parity;
    unsigned count; /* of the barriers with that parity, this one included */
} barrier_t;

static size_t counter_of(const barrier_t *barrier, unsigned step)
{
    return ORIEL_DEPARTURE_COUNTERS + 2 * (size_t)step + barrier->parity;
}

static oriel_status_t signal_member(const barrier_t *barrier, unsigned step,
                                    const oriel_team_t *team, size_t place)
{
    return oriel_epoch_signal(barrier->window, team->ranks[place], ORIEL_SIGNAL_BARRIER,
                              counter_of(barrier, step));
}

static oriel_status_t await_senders(const barrier_t *barrier, unsigned step, unsigned senders)
{
    const atomic_uint *counter = oriel_control_barrier_counter(
        oriel_window_control(barrier->window), counter_of(barrier, step));
    return oriel_epoch_await(barrier->window, ORIEL_CAUSE_FENCE, counter, barrier->count * senders,
                             -1);
}

/* Dissemination: each round multiplies the number of ranks that one has heard from by the radix. */
static oriel_status_t disseminate(const barrier_t *barrier, unsigned step, const oriel_team_t *team)
{
    size_t radix = (size_t)team->radix;
    size_t size = (size_t)team->count;
    oriel_status_t status = ORIEL_OK;
    for (size_t distance = 1; status == ORIEL_OK && distance < size; distance *= radix, step++) {
        unsigned partners = 0;
        for (size_t ahead = distance; status == ORIEL_OK && ahead < size && partners < radix - 1;
             ahead += distance, partners++) {
            status = signal_member(barrier, step, team, ((size_t)team->own + ahead) % size);
        }
        if (status == ORIEL_OK) {
            status = await_senders(barrier, step, partners);
        }
    }
    return status;
}

/* Passes the leader's word down a binomial tree. */
static oriel_status_t release(const barrier_t *barrier, const oriel_team_t *near)
{
    size_t own = (size_t)near->own;
    oriel_status_t status = own > 0 ? await_senders(barrier, RELEASE_STEP, 1) : ORIEL_OK;
    for (size_t ahead = 1; status == ORIEL_OK && own + ahead < (size_t)near->count; ahead *= 2) {
        if (ahead > own) {
            status = signal_member(barrier, RELEASE_STEP, near, own + ahead);
        }
    }
    return status;
}

static oriel_status_t run(const barrier_t *barrier, const oriel_nodes_t *nodes)
{
    oriel_status_t status = disseminate(barrier, FIRST_NEAR_STEP, &nodes->near);
    if (status != ORIEL_OK || nodes->leaders.count == 1) {
        return status;
    }
    if (nodes->near.own == 0) {
        status = disseminate(barrier, FIRST_FAR_STEP, &nodes->leaders);
    }
    return status == ORIEL_OK ? release(barrier, &nodes->near) : status;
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
    const barrier_t barrier = {window, number % 2, ++epoch->barriers[number % 2]};
    oriel_status_t status = run(&barrier, oriel_group_nodes(oriel_window_group(window)));
    if (status != ORIEL_OK && oriel_epoch_barrier_is_vetoed(window)) {
        /* This rank's own departure must count the same barriers as the other's did. */
        epoch->broken_off = true;
        oriel_control_set_barriers(control, number - 1);
    }
    return status;
}
