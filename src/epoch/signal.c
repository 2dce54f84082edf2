#include "epoch/signal.h"

#include "path/flush.h"

static oriel_status_t try_signal(oriel_window_t *window, int rank, oriel_signal_kind_t kind,
                                 size_t index, bool after_data)
{
    oriel_target_t *target = oriel_window_target(window, rank);
    const oriel_signal_t signal = {
        kind, after_data, index, {.source = oriel_window_rank(window)}, NULL};
    oriel_status_t status = oriel_target_open(target);
    return status == ORIEL_OK ? oriel_target_signal(target, &signal) : status;
}

oriel_status_t oriel_epoch_signal(oriel_window_t *window, int rank, oriel_signal_kind_t kind,
                                  size_t index)
{
    oriel_status_t status = try_signal(window, rank, kind, index, kind == ORIEL_SIGNAL_COMPLETE);
    if (ORIEL_LIKELY(status == ORIEL_OK)) {
        return ORIEL_OK;
    }
    oriel_port_t *port = oriel_window_port(window);
    if (!oriel_port_is_revoked(port)) {
        oriel_net_fail_self(oriel_window_net(window), "it had no memory to send a message");
    }
    return oriel_port_check(port);
}

/*
 * Counts the ranks that departed after that many barriers. Its parity is enough, since no rank is
 * more than one barrier ahead of one that has left.
 */
static size_t departure_counter(unsigned barriers)
{
    return barriers % ORIEL_DEPARTURE_COUNTERS;
}

bool oriel_epoch_barrier_is_vetoed(const oriel_window_t *window)
{
    const oriel_control_t *control = oriel_window_control(window);
    size_t index = departure_counter(oriel_control_barriers(control) - 1);
    return oriel_has_counted(oriel_control_barrier_counter(control, index), 1);
}

oriel_status_t oriel_epoch_refuse_departed(const oriel_window_t *window, int rank)
{
    if (rank < 0) {
        rank = oriel_window_size(window) - 1;
        while (rank > 0 && !oriel_control_has_departed(oriel_window_control(window), rank)) {
            rank--;
        }
    }
    return oriel_fail(ORIEL_ERR_PEER_FAILED,
                      "rank %d has closed its context, or given the window up, instead of making "
                      "the matching call",
                      rank);
}

oriel_status_t oriel_epoch_await(oriel_window_t *window, oriel_cause_t cause,
                                 const atomic_uint *counter, unsigned value, int sender)
{
    oriel_wait_t wait = oriel_wait_on(oriel_window_port(window), cause, -1);
    oriel_wait_name_sender(&wait, sender);
    oriel_status_t status = ORIEL_OK;
    while (status == ORIEL_OK) {
        /* The veto is read first, because the signal, if there is one, was sent before it. */
        bool vetoed = sender < 0 ? oriel_epoch_barrier_is_vetoed(window)
                                 : oriel_control_has_departed(oriel_window_control(window), sender);
        if (oriel_has_counted(counter, value)) {
            break;
        }
        status = vetoed ? oriel_epoch_refuse_departed(window, sender) : oriel_wait_step(&wait);
    }
    atomic_thread_fence(memory_order_acquire);
    return status;
}

void oriel_epoch_signal_departure(oriel_window_t *window)
{
    oriel_control_t *control = oriel_window_control(window);
    oriel_control_close_queue(control);
    oriel_targets_quiesce(oriel_window_targets(window)); /* a post must not arrive after this */
    size_t counter = departure_counter(oriel_control_barriers(control));
    for (int rank = 0; rank < oriel_window_size(window); rank++) {
        if (rank != oriel_window_rank(window) &&
            try_signal(window, rank, ORIEL_SIGNAL_DEPARTURE, 0, true) == ORIEL_OK) {
            try_signal(window, rank, ORIEL_SIGNAL_BARRIER, counter, true);
        }
    }
}
