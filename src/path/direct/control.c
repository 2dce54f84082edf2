/* Locks and signals, by atomic instructions on a control block that is mapped here. */
#include "path/direct/direct.h"
#include "path/flush.h"

static oriel_status_t open_control(oriel_target_t *target, bool *reaches_p)
{
    *reaches_p = target->control != NULL;
    return ORIEL_OK;
}

static int identify(const oriel_target_t *target, oriel_work_t work)
{
    (void)target;
    return oriel_work_synchronises(work) ? ORIEL_PATH_DIRECT : -1;
}

static ORIEL_NOINLINE oriel_status_t await_lock(const oriel_target_t *target,
                                                oriel_lock_mode_t mode, oriel_lock_ticket_t ticket)
{
    oriel_wait_t wait = oriel_wait_on(oriel_target_port(target), ORIEL_CAUSE_LOCK, target->rank);
    oriel_status_t status;
    do {
        status = oriel_wait_step(&wait);
    } while (status == ORIEL_OK &&
             !oriel_control_try_lock(target->control, target->all->rank, mode, &ticket));
    return status;
}

static oriel_status_t lock(oriel_target_t *target, oriel_lock_mode_t mode)
{
    oriel_lock_ticket_t ticket = 0;
    return ORIEL_LIKELY(oriel_control_try_lock(target->control, target->all->rank, mode, &ticket))
               ? ORIEL_OK
               : await_lock(target, mode, ticket);
}

static oriel_status_t unlock(oriel_target_t *target, oriel_lock_mode_t mode)
{
    oriel_control_unlock(target->control, target->all->rank, mode);
    return ORIEL_OK;
}

static ORIEL_NOINLINE oriel_status_t await_room(const oriel_target_t *target,
                                                const oriel_signal_t *signal, uint64_t ticket)
{
    oriel_wait_t wait = oriel_wait_on(oriel_target_port(target), ORIEL_CAUSE_ROOM, target->rank);
    oriel_status_t status;
    do {
        status = oriel_wait_step(&wait);
    } while (status == ORIEL_OK && !oriel_signal_deliver(target->control, signal, &ticket));
    return status;
}

/* Following the data on its link takes half the time of a flush and a signal in memory. */
static oriel_status_t send_signal(oriel_target_t *target, oriel_stack_t below,
                                  const oriel_signal_t *signal)
{
    if (signal->after_data && oriel_target_is_busy(target)) {
        return oriel_stack_signal(target, below, signal);
    }
    uint64_t ticket = 0;
    return oriel_signal_deliver(target->control, signal, &ticket)
               ? ORIEL_OK
               : await_room(target, signal, ticket);
}

const oriel_path_ops_t oriel_direct_control_path = {
    .open = open_control,
    .identify = identify,
    .signal = send_signal,
    .lock = lock,
    .unlock = unlock,
    .flush_start = oriel_flush_wholly_before_unlock,
};
