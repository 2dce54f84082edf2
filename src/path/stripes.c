#include "path/stripes.h"

/* About as long as a running holder keeps a stripe. */
enum { HANDLER_PATIENCE = 64 };

static oriel_stripe_t *lowest(oriel_control_t *control, oriel_stripe_set_t set)
{
    return &control->stripes[__builtin_ctz(set)];
}

/* Reads first, so that waiters do not take the cache line from the holder. */
static bool try_again(oriel_stripe_t *stripe, int rank)
{
    return oriel_peek(&stripe->holder) == 0 && oriel_stripe_try(stripe, rank);
}

static oriel_wait_t wait_for(const oriel_target_t *target)
{
    return oriel_wait_on(oriel_target_port(target), ORIEL_CAUSE_ATOMICITY, target->rank);
}

static ORIEL_NOINLINE oriel_status_t await_stripe(const oriel_target_t *target,
                                                  oriel_stripe_t *stripe)
{
    oriel_wait_t wait = wait_for(target);
    oriel_status_t status = ORIEL_OK;
    while (status == ORIEL_OK && !try_again(stripe, target->all->rank)) {
        status = oriel_wait_spin(&wait);
    }
    return status;
}

static ORIEL_NOINLINE oriel_status_t await_seats(const oriel_target_t *target,
                                                 oriel_stripe_set_t set)
{
    oriel_wait_t wait = wait_for(target);
    oriel_status_t status = ORIEL_OK;
    while (status == ORIEL_OK && oriel_stripes_seated(target->control, set) >= 0) {
        status = oriel_wait_spin(&wait);
    }
    return status;
}

oriel_status_t oriel_stripes_take(const oriel_target_t *target, oriel_stripe_set_t set)
{
    oriel_control_t *control = target->control;
    oriel_stripe_set_t left = set;
    oriel_status_t status = ORIEL_OK;
    while (status == ORIEL_OK && left != 0) {
        oriel_stripe_t *stripe = lowest(control, left);
        status =
            oriel_stripe_try(stripe, target->all->rank) ? ORIEL_OK : await_stripe(target, stripe);
        left &= status == ORIEL_OK ? left - 1 : left;
    }
    if (status == ORIEL_OK && oriel_stripes_seated(control, set) >= 0) {
        status = await_seats(target, set);
    }
    if (status != ORIEL_OK) {
        oriel_stripes_release(control, set & ~left);
    }
    return status;
}

bool oriel_stripes_try(oriel_control_t *control, oriel_stripe_set_t set, int rank)
{
    oriel_stripe_set_t left = set;
    for (int turn = 0; turn < HANDLER_PATIENCE; turn++) {
        while (left != 0 && try_again(lowest(control, left), rank)) {
            left &= left - 1;
        }
        if (left == 0 && oriel_stripes_seated(control, set) < 0) {
            return true;
        }
        oriel_cpu_relax();
    }
    oriel_stripes_release(control, set & ~left);
    return false;
}

void oriel_stripes_release(oriel_control_t *control, oriel_stripe_set_t set)
{
    for (; set != 0; set &= set - 1) {
        oriel_stripe_release(lowest(control, set));
    }
}
