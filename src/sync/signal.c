#include "sync/signal.h"

#include "window/target.h"

static oriel_status_t send_signal(oriel_window_t *window, int rank, size_t counter)
{
    oriel_link_t *link;
    oriel_status_t status = oriel_target_link(window, rank, &link);
    if (status != ORIEL_OK) {
        return status;
    }
    return oriel_link_send_control(
        link, (oriel_record_t){.kind = ORIEL_RECORD_SIGNAL, .offset = (int64_t)counter});
}

static oriel_status_t signal_by(oriel_window_t *window, int rank, size_t counter, bool message)
{
    oriel_status_t status = oriel_port_check(&window->port);
    if (status == ORIEL_OK) {
        status = oriel_target_resolve(window, rank);
    }
    if (status != ORIEL_OK) {
        return status;
    }
    atomic_thread_fence(memory_order_release);
    oriel_control_t *control = window->targets[rank].control;
    if (control != NULL && !message) {
        atomic_fetch_add(&control->counters[counter], 1);
        oriel_fence_after_update(); /* it may end an epoch, whose gets must precede what follows */
        return ORIEL_OK;
    }
    oriel_worker_enter(window->port.worker);
    status = send_signal(window, rank, counter);
    oriel_worker_leave(window->port.worker);
    return status;
}

/* The epoch has moved on, so the call cannot be repeated; the other rank would wait for ever. */
static ORIEL_COLD oriel_status_t lose_signal(oriel_window_t *window, oriel_status_t status)
{
    if (status != ORIEL_ERR_PEER_FAILED) {
        oriel_worker_enter(window->port.worker);
        oriel_worker_resign(window->port.worker, "it had no memory to send a message");
        oriel_worker_leave(window->port.worker);
    }
    return oriel_port_is_poisoned(&window->port) ? oriel_port_check(&window->port) : status;
}

oriel_status_t oriel_signal(oriel_window_t *window, int rank, size_t counter, bool after_data)
{
    oriel_status_t status =
        signal_by(window, rank, counter, after_data && oriel_window_is_dirty(window, rank));
    return ORIEL_LIKELY(status == ORIEL_OK) ? ORIEL_OK : lose_signal(window, status);
}

static oriel_status_t refuse_departed(oriel_window_t *window, size_t veto)
{
    int rank = window->size - 1;
    while (rank > 0 && (veto >= oriel_post_counter(0)
                            ? oriel_departure_mark(rank) != veto
                            : !oriel_signal_reached(window, oriel_departure_mark(rank), 1))) {
        rank--;
    }
    return oriel_fail(ORIEL_ERR_PEER_FAILED,
                      "rank %d has closed its context, or given the window up, instead of making "
                      "the matching call",
                      rank);
}

oriel_status_t oriel_signal_await(oriel_window_t *window, oriel_cause_t cause, size_t counter,
                                  unsigned value, size_t veto)
{
    oriel_wait_t wait = oriel_port_wait(&window->port, cause, -1);
    oriel_status_t status = ORIEL_OK;
    while (status == ORIEL_OK) {
        /* Read first: the signal, if there is one, was sent before the veto. */
        bool vetoed = oriel_signal_reached(window, veto, 1);
        if (oriel_signal_reached(window, counter, value)) {
            break;
        }
        status = vetoed ? refuse_departed(window, veto) : oriel_wait_step(&wait);
    }
    atomic_thread_fence(memory_order_acquire);
    return status;
}

void oriel_signal_departure(oriel_window_t *window)
{
    oriel_control_t *control = oriel_window_self(window)->control;
    control->closing = true;
    size_t counter = oriel_departure_counter(oriel_peek(&control->barriers));
    for (int rank = 0; rank < window->size; rank++) {
        /* Even a clean link may have a signal on its way, which this must not overtake. */
        bool message = oriel_window_link_if_any(window, rank) != NULL;
        if (rank != window->rank &&
            signal_by(window, rank, oriel_departure_mark(window->rank), message) == ORIEL_OK) {
            signal_by(window, rank, counter, message);
        }
    }
}

void oriel_signal_await_departures(oriel_window_t *window)
{
    oriel_wait_t wait = oriel_port_wait(&window->port, ORIEL_CAUSE_FENCE, -1);
    oriel_status_t status = ORIEL_OK;
    for (int rank = 0; rank < window->size; rank++) {
        while (status == ORIEL_OK && rank != window->rank &&
               !oriel_signal_reached(window, oriel_departure_mark(rank), 1)) {
            status = oriel_wait_step(&wait);
        }
    }
}

bool oriel_signal_serve(oriel_window_t *window, const oriel_record_t *record)
{
    if ((uint64_t)record->offset >= oriel_counter_count(window->size)) {
        return false;
    }
    atomic_fetch_add(&oriel_window_self(window)->control->counters[record->offset], 1);
    return true;
}

/* Dissemination: each round doubles the number of ranks that one has heard from. */
oriel_status_t oriel_window_barrier(oriel_window_t *window)
{
    atomic_uint *barriers = &oriel_window_self(window)->control->barriers;
    unsigned count = oriel_peek(barriers) + 1;
    size_t veto = oriel_departure_counter(count - 1);
    if (window->deserted) {
        return refuse_departed(window, veto);
    }
    oriel_poke(barriers, count);
    unsigned size = (unsigned)window->size;
    oriel_status_t status = ORIEL_OK;
    for (unsigned round = 0; status == ORIEL_OK && 1U << round < size; round++) {
        int partner = (int)(((unsigned)window->rank + (1U << round)) % size);
        status = oriel_signal(window, partner, oriel_barrier_counter(round), false);
        if (status == ORIEL_OK) {
            status = oriel_signal_await(window, ORIEL_CAUSE_FENCE, oriel_barrier_counter(round),
                                        count, veto);
        }
    }
    if (status != ORIEL_OK && oriel_signal_reached(window, veto, 1)) {
        window->deserted = true;
        oriel_poke(barriers, count - 1); /* as if never entered, for this rank's own departure */
    }
    return status;
}
