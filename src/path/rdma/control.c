/*
 * Locks and signals as NIC atomics on the target's control block. A NIC's atomics are not coherent
 * with a CPU's, so in a window that has agreed on this every rank takes every lock this way, even
 * on itself. A post or complete counter has one writer and one signal on its way, so any way will
 * do.
 */
#include "base/clock.h"
#include "link/transfer.h"
#include "path/network.h"
#include "path/rdma/lock_steps.h"
#include "path/rdma/rdma.h"

#include <stdlib.h>

/* A waiter looks less often the further back it is in the queue, and the longer it has waited. */
#define PAUSE_PER_PLACE (5 * ORIEL_MICROSECOND)
#define PAUSE_OF_A_LONG_WAIT (100 * ORIEL_MICROSECOND)
enum { WAIT_PER_PAUSE = 16 };

/* A lock that is being taken. Its task is scheduled whenever no atomic is on its way. */
typedef struct acquisition {
    oriel_task_t task;
    oriel_target_t *target;
    oriel_link_t *link;
    oriel_lock_steps_t steps;
    oriel_transfer_t atomic;
    bool sent; /* the present step has been, and `found` is its answer */
    uint64_t found;
    uint64_t since;
    uint64_t due;
} acquisition_t;

static oriel_status_t open_control(oriel_target_t *target, bool *reaches_p)
{
    *reaches_p = target->all->nic_control;
    return ORIEL_OK;
}

/* A signal needs a progress thread, which sees it off if UCX has to queue it. */
static bool takes_signals(const oriel_target_t *target)
{
    return target->control == NULL && oriel_net_has_thread(target->all->net);
}

static int identify(const oriel_target_t *target, oriel_work_t work)
{
    return work == ORIEL_WORK_LOCK || (work == ORIEL_WORK_POST && takes_signals(target))
               ? ORIEL_PATH_RDMA
               : -1;
}

/* Makes it an addition to the word at `offset` in the control block. */
static oriel_status_t aim(oriel_transfer_t *atomic, const oriel_target_t *target,
                          oriel_link_t *link, size_t offset, size_t size)
{
    *atomic = (oriel_transfer_t){.kind = ORIEL_TRANSFER_ATOMIC,
                                 .op = UCP_ATOMIC_OP_ADD,
                                 .remote = oriel_target_descriptor(target)->control_base + offset,
                                 .size = size};
    return oriel_rdma_aim_atomic(atomic, target, link, ORIEL_KEY_CONTROL);
}

static oriel_status_t aim_at_lock(oriel_transfer_t *atomic, const oriel_target_t *target,
                                  oriel_link_t *link)
{
    return aim(atomic, target, link, offsetof(oriel_control_t, lock), sizeof(uint64_t));
}

static oriel_task_result_t end(acquisition_t *acquisition, bool granted)
{
    oriel_poke(&acquisition->target->holds_nic_lock, granted);
    oriel_link_lift_bar(acquisition->link, granted);
    oriel_link_unpin(acquisition->link);
    free(acquisition);
    return ORIEL_TASK_DONE;
}

static void pause_if_waiting(acquisition_t *acquisition)
{
    unsigned place = oriel_lock_steps_place(&acquisition->steps);
    uint64_t now = oriel_now();
    acquisition->since = acquisition->since != 0 ? acquisition->since : now;
    acquisition->due = place == 0 ? 0
                                  : now + (place - 1) * PAUSE_PER_PLACE +
                                        oriel_min((now - acquisition->since) / WAIT_PER_PAUSE,
                                                  PAUSE_OF_A_LONG_WAIT);
}

static oriel_task_result_t take_step(oriel_task_t *task)
{
    acquisition_t *acquisition = ORIEL_CONTAINER_OF(task, acquisition_t, task);
    oriel_link_t *link = acquisition->link;
    if (oriel_port_is_revoked(oriel_link_port(link)) || oriel_link_is_closing(link)) {
        return end(acquisition, false);
    }
    if (acquisition->sent) {
        if (oriel_lock_steps_advance(&acquisition->steps, acquisition->found)) {
            return end(acquisition, true);
        }
        acquisition->sent = false;
        pause_if_waiting(acquisition);
    }
    if (acquisition->due != 0 && oriel_now() < acquisition->due) {
        return ORIEL_TASK_BLOCKED;
    }
    const oriel_lock_step_t *step = &acquisition->steps.next;
    acquisition->atomic.op = step->swaps ? UCP_ATOMIC_OP_CSWAP : UCP_ATOMIC_OP_ADD;
    acquisition->atomic.operand = step->operand;
    acquisition->atomic.reply = step->replacement;
    acquisition->sent = oriel_transfer_try_in_background(link, &acquisition->atomic, task);
    return acquisition->sent ? ORIEL_TASK_DONE : ORIEL_TASK_BLOCKED;
}

static oriel_status_t request(oriel_target_t *target, oriel_link_t *link, oriel_lock_mode_t mode,
                              const oriel_transfer_t *atomic)
{
    acquisition_t *acquisition = malloc(sizeof(*acquisition));
    if (acquisition == NULL) {
        return oriel_fail_no_memory("a lock request");
    }
    *acquisition = (acquisition_t){
        .target = target, .link = link, .steps = oriel_lock_steps_begin(mode), .atomic = *atomic};
    acquisition->atomic.local = &acquisition->found;
    oriel_task_init(&acquisition->task, take_step);
    target->lock_requested = true;
    oriel_link_pin(link);
    oriel_link_bar(link);
    if (take_step(&acquisition->task) == ORIEL_TASK_BLOCKED) {
        oriel_lane_schedule(oriel_link_lane(link), &acquisition->task);
    }
    return ORIEL_OK;
}

static oriel_status_t lock(oriel_target_t *target, oriel_lock_mode_t mode)
{
    oriel_link_t *link;
    oriel_status_t status = oriel_target_enter(target, &link);
    if (status != ORIEL_OK) {
        return status;
    }
    oriel_transfer_t atomic;
    status = aim_at_lock(&atomic, target, link);
    if (status == ORIEL_OK && !target->lock_requested) {
        status = request(target, link, mode, &atomic);
    }
    oriel_link_leave(link);
    return status;
}

/*
 * Nothing needs the answer. But UCX may have queued the atomic, and without a progress thread it
 * would stay there, so then the flush that follows waits for it.
 */
static oriel_status_t unlock(oriel_target_t *target, oriel_lock_mode_t mode)
{
    oriel_link_t *link = oriel_target_link(target);
    atomic_thread_fence(memory_order_seq_cst); /* for loads and stores on a near target */
    oriel_link_enter(link);
    target->lock_requested = false;
    oriel_poke(&target->holds_nic_lock, false);
    oriel_transfer_t atomic;
    oriel_status_t status = aim_at_lock(&atomic, target, link);
    atomic.operand = -oriel_lock_weight(mode);
    if (status == ORIEL_OK) {
        status = oriel_net_has_thread(target->all->net)
                     ? oriel_transfer_start_in_background(link, &atomic)
                     : oriel_transfer_start(link, &atomic, NULL);
    }
    oriel_link_leave(link);
    /* The link may have moved and lost its key. The others would wait for the lock for ever. */
    if (status != ORIEL_OK && !oriel_port_is_revoked(oriel_target_port(target))) {
        oriel_net_fail_self(target->all->net, "it could not release a lock");
    }
    return status;
}

static oriel_status_t count(const oriel_target_t *target, oriel_link_t *link,
                            const oriel_signal_t *signal)
{
    const uint32_t one = 1;
    size_t offset = oriel_marks_offset(target->all->size, signal->notice.source) +
                    (signal->kind == ORIEL_SIGNAL_POST ? offsetof(oriel_marks_t, posts)
                                                       : offsetof(oriel_marks_t, completes));
    oriel_transfer_t atomic;
    oriel_status_t status = aim(&atomic, target, link, offset, sizeof(one));
    memcpy(&atomic.operand, &one, sizeof(one));
    return status == ORIEL_OK ? oriel_transfer_start_in_background(link, &atomic) : status;
}

/* A signal that has to follow messages is one too. */
static oriel_status_t send_signal(oriel_target_t *target, oriel_stack_t below,
                                  const oriel_signal_t *signal)
{
    if ((signal->kind != ORIEL_SIGNAL_POST && signal->kind != ORIEL_SIGNAL_COMPLETE) ||
        !takes_signals(target) || (signal->after_data && oriel_target_is_busy(target))) {
        return oriel_stack_signal(target, below, signal);
    }
    oriel_link_t *link;
    atomic_thread_fence(memory_order_seq_cst);
    oriel_status_t status = oriel_target_enter(target, &link);
    if (status == ORIEL_OK) {
        status = count(target, link, signal);
        oriel_link_leave(link);
    }
    return status == ORIEL_ERR_TRANSPORT ? oriel_stack_signal(target, below, signal) : status;
}

const oriel_path_ops_t oriel_nic_control_path = {
    .open = open_control,
    .identify = identify,
    .signal = send_signal,
    .lock = lock,
    .unlock = unlock,
    .flush_start = oriel_flush_wholly_before_unlock,
};
