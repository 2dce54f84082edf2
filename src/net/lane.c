#include "net/lane.h"

bool oriel_lane_lock_contended(oriel_lane_t *lane)
{
    atomic_fetch_add(&lane->contenders, 1);
    pthread_mutex_lock(&lane->mutex);
    atomic_fetch_sub(&lane->contenders, 1);
    atomic_fetch_add(&lane->admissions, 1);
    return !lane->thread_was_last;
}

void oriel_lane_relieve_thread(oriel_lane_t *lane)
{
    lane->thread_was_last = false;
    if (lane->thread_needs_recall) {
        ucp_worker_signal(lane->ucp);
    }
    oriel_standby_note_return(&lane->standby);
}

bool oriel_lane_try_enter(oriel_lane_t *lane)
{
    if (oriel_peek(&lane->contenders) > 0 || pthread_mutex_trylock(&lane->mutex) != 0) {
        return false;
    }
    if (ORIEL_UNLIKELY(lane->thread_was_last)) {
        oriel_lane_relieve_thread(lane);
    }
    return true;
}

void oriel_lane_let_contender_in(oriel_lane_t *lane)
{
    unsigned admissions = atomic_load(&lane->admissions);
    while (atomic_load(&lane->contenders) > 0 && atomic_load(&lane->admissions) == admissions) {
        sched_yield();
    }
}

void oriel_lanes_pause(oriel_net_t *net)
{
    pthread_mutex_lock(&net->lanes_mutex);
    for (int index = ORIEL_LANES_MAX - 1; index >= 0; index--) {
        if (net->lanes[index] != NULL) {
            oriel_lane_enter(net->lanes[index]);
        }
    }
}

void oriel_lanes_resume(oriel_net_t *net)
{
    for (int index = 0; index < ORIEL_LANES_MAX; index++) {
        if (net->lanes[index] != NULL) {
            oriel_lane_leave(net->lanes[index]);
        }
    }
    pthread_mutex_unlock(&net->lanes_mutex);
}

/* Tasks that advanced go to the back, so that what is scarce goes to the others next. */
unsigned oriel_lane_run_tasks(oriel_lane_t *lane)
{
    oriel_list_t due;
    oriel_list_t back;
    oriel_list_move_all(&due, &lane->retries);
    oriel_list_init(&back);
    unsigned advanced = 0;
    while (!oriel_list_is_empty(&due)) {
        oriel_task_t *task = ORIEL_CONTAINER_OF(due.next, oriel_task_t, node);
        oriel_task_cancel(task);
        oriel_task_result_t result = task->run(task);
        advanced += result != ORIEL_TASK_BLOCKED;
        if (result != ORIEL_TASK_DONE) {
            oriel_task_cancel(task);
            oriel_list_append(result == ORIEL_TASK_ADVANCED ? &back : &lane->retries, &task->node);
        }
    }
    ORIEL_LIST_FOR_EACH (node, &back) {
        oriel_list_remove(node);
        oriel_list_append(&lane->retries, node);
    }
    return advanced;
}
