#include "epoch/barrier.h"

static oriel_status_t try_signal(oriel_window_t *window, int rank, size_t counter, bool after_data)
{
    oriel_target_t *target = oriel_window_target(window, rank);
    const oriel_signal_t signal = {ORIEL_SIGNAL_EPOCH, after_data, counter, {0}};
    oriel_status_t status = oriel_target_open(target);
    return status == ORIEL_OK ? oriel_target_signal(target, &signal) : status;
}

oriel_status_t oriel_epoch_signal(oriel_window_t *window, int rank, size_t counter, bool after_data)
{
    oriel_status_t status = try_signal(window, rank, counter, after_data);
    if (ORIEL_LIKELY(status == ORIEL_OK)) {
        return ORIEL_OK;
    }
    oriel_port_t *port = oriel_window_port(window);
    if (!oriel_port_is_revoked(port)) {
        oriel_net_fail_self(oriel_window_net(window), "it had no memory to send a message");
    }
    return oriel_port_check(port);
}

static oriel_status_t refuse_departed(const oriel_window_t *window, size_t veto)
{
    int rank = oriel_window_size(window) - 1;
    while (rank > 0 && (veto >= oriel_post_counter(0)
                            ? oriel_departure_mark(rank) != veto
                            : !oriel_epoch_has_counted(window, oriel_departure_mark(rank), 1))) {
        rank--;
    }
    return oriel_fail(ORIEL_ERR_PEER_FAILED,
                      "rank %d has closed its context, or given the window up, instead of making "
                      "the matching call",
                      rank);
}

oriel_status_t oriel_epoch_await(oriel_window_t *window, oriel_cause_t cause, size_t counter,
                                 unsigned value, size_t veto)
{
    oriel_wait_t wait = oriel_wait_on(oriel_window_port(window), cause, -1);
    oriel_status_t status = ORIEL_OK;
    while (status == ORIEL_OK) {
        /* The veto is read first, because the signal, if there is one, was sent before it. */
        bool vetoed = oriel_epoch_has_counted(window, veto, 1);
        if (oriel_epoch_has_counted(window, counter, value)) {
            break;
        }
        status = vetoed ? refuse_departed(window, veto) : oriel_wait_step(&wait);
    }
    atomic_thread_fence(memory_order_acquire);
    return status;
}

/* A dissemination barrier: each round doubles the number of ranks that one has heard from. */
oriel_status_t oriel_epoch_barrier(oriel_window_t *window)
{
    oriel_epoch_t *epoch = oriel_epoch_of(window);
    oriel_control_t *control = oriel_window_control(window);
    unsigned count = oriel_control_barriers(control) + 1;
    size_t veto = oriel_departure_counter(count - 1);
    if (epoch->broken_off) {
        return refuse_departed(window, veto);
    }
    oriel_control_set_barriers(control, count);

    unsigned size = (unsigned)oriel_window_size(window);
    oriel_status_t status = ORIEL_OK;
    for (unsigned round = 0; status == ORIEL_OK && 1U << round < size; round++) {
        int partner = (int)(((unsigned)oriel_window_rank(window) + (1U << round)) % size);
        size_t counter = oriel_barrier_counter(round);
        status = oriel_epoch_signal(window, partner, counter, false);
        if (status == ORIEL_OK) {
            status = oriel_epoch_await(window, ORIEL_CAUSE_FENCE, counter, count, veto);
        }
    }
    if (status != ORIEL_OK && oriel_epoch_has_counted(window, veto, 1)) {
        /* This rank's own departure must count the same barriers as the other's did. */
        epoch->broken_off = true;
        oriel_control_set_barriers(control, count - 1);
    }
    return status;
}

void oriel_epoch_signal_departure(oriel_window_t *window)
{
    int own = oriel_window_rank(window);
    oriel_control_t *control = oriel_window_control(window);
    oriel_control_close_queue(control);
    size_t counter = oriel_departure_counter(oriel_control_barriers(control));
    for (int rank = 0; rank < oriel_window_size(window); rank++) {
        if (rank != own && try_signal(window, rank, oriel_departure_mark(own), true) == ORIEL_OK) {
            try_signal(window, rank, counter, true);
        }
    }
}
