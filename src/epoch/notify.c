#include "epoch/notify.h"

#include "net/pace.h"
#include "path/flush.h"

oriel_status_t oriel_notify(oriel_window_t *window, int rank, const oriel_signal_t *signal)
{
    oriel_target_t *target = oriel_window_target(window, rank);
    oriel_status_t status = oriel_target_open(target);
    if (status == ORIEL_OK) {
        status = oriel_target_flush(target, ORIEL_FLUSH_BEFORE_SIGNAL);
    }
    return status == ORIEL_OK ? oriel_target_signal(target, signal) : status;
}

static uint64_t read_counter(const oriel_window_t *window, unsigned counter)
{
    uint64_t value = oriel_control_arrivals(oriel_window_control(window), counter);
    atomic_thread_fence(memory_order_acquire);
    return value;
}

oriel_status_t oriel_notify_test_counter(oriel_window_t *window, unsigned counter,
                                         uint64_t *value_p)
{
    oriel_status_t status = oriel_port_glance(oriel_window_port(window));
    if (status == ORIEL_OK) {
        *value_p = read_counter(window, counter);
    }
    return status;
}

oriel_status_t oriel_notify_await_counter(oriel_window_t *window, unsigned counter, uint64_t value)
{
    if (read_counter(window, counter) >= value) {
        return ORIEL_OK;
    }
    oriel_wait_t wait = oriel_wait_on(oriel_window_port(window), ORIEL_CAUSE_NOTICE, -1);
    oriel_wait_name_counter(&wait, counter, value);
    oriel_status_t status;
    do {
        status = oriel_wait_step(&wait);
    } while (status == ORIEL_OK && read_counter(window, counter) < value);
    return status;
}

static ORIEL_INLINE bool take_notice(const oriel_window_t *window, oriel_notice_t *notice)
{
    /* Senders on this node may keep the queue from running dry, so that no wait ever polls. */
    oriel_pace_work(oriel_window_net(window));
    bool found = oriel_notices_pop(oriel_window_control(window), notice);
    atomic_thread_fence(memory_order_acquire);
    return found;
}

oriel_status_t oriel_notify_test_queue(oriel_window_t *window, oriel_notice_t *notice_p,
                                       int *found_p)
{
    bool found = take_notice(window, notice_p);
    oriel_status_t status = found ? ORIEL_OK : oriel_port_glance(oriel_window_port(window));
    if (status == ORIEL_OK) {
        *found_p = found || take_notice(window, notice_p);
    }
    return status;
}

oriel_status_t oriel_notify_await_queue(oriel_window_t *window, oriel_notice_t *notice_p)
{
    if (take_notice(window, notice_p)) {
        return ORIEL_OK;
    }
    oriel_wait_t wait = oriel_wait_on(oriel_window_port(window), ORIEL_CAUSE_NOTICE, -1);
    oriel_status_t status;
    do {
        status = oriel_wait_step(&wait);
    } while (status == ORIEL_OK && !take_notice(window, notice_p));
    return status;
}
