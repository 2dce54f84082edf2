/*
 * The queue of notices is bounded, and takes any number of senders and takers.
 *
 * Positions count up for ever. A cell's turn is twice the lap while it waits to be written in that
 * lap, and one more while it waits to be read, so that zeroed memory is an empty queue.
 */
#include "path/signal.h"

static oriel_notice_cell_t *cell_at(oriel_control_t *control, uint64_t position)
{
    uint64_t mask = (UINT64_C(1) << control->notice_shift) - 1;
    return &oriel_notice_cells(control)[position & mask];
}

static uint64_t turn_to_write(const oriel_control_t *control, uint64_t position)
{
    return 2 * (position >> control->notice_shift);
}

/* A ticket is the sender's position plus one. */
static bool push(oriel_control_t *control, const oriel_notice_t *notice, uint64_t *ticket)
{
    if (*ticket == 0) {
        *ticket = atomic_fetch_add(&control->notices_pushed, 1) + 1;
    }
    oriel_notice_cell_t *cell = cell_at(control, *ticket - 1);
    uint64_t turn = turn_to_write(control, *ticket - 1);
    if (atomic_load_explicit(&cell->turn, memory_order_acquire) != turn) {
        return false;
    }
    cell->notice = *notice;
    atomic_store_explicit(&cell->turn, turn + 1, memory_order_release);
    *ticket = 0;
    return true;
}

bool oriel_signal_deliver(oriel_control_t *control, const oriel_signal_t *signal, uint64_t *ticket)
{
    atomic_thread_fence(memory_order_release);
    switch (signal->kind) {
    case ORIEL_SIGNAL_NOTICE:
        return push(control, &signal->notice, ticket) || control->closing;
    case ORIEL_SIGNAL_COUNTER:
        atomic_fetch_add(&control->arrivals[signal->notice.tag], 1);
        return true;
    case ORIEL_SIGNAL_BARRIER:
        atomic_fetch_add(&control->barrier_counters[signal->index], 1);
        break;
    case ORIEL_SIGNAL_POST:
        atomic_fetch_add(&oriel_control_marks(control, signal->notice.source)->posts, 1);
        break;
    case ORIEL_SIGNAL_COMPLETE:
        atomic_fetch_add(&oriel_control_marks(control, signal->notice.source)->completes, 1);
        break;
    case ORIEL_SIGNAL_DEPARTURE:
        oriel_control_marks(control, signal->notice.source)->departed = true;
        break;
    }
    oriel_fence_after_update(); /* it may end an epoch, whose gets must precede what follows */
    return true;
}

bool oriel_notices_pop(oriel_control_t *control, oriel_notice_t *notice)
{
    for (;;) {
        uint64_t position = atomic_load_explicit(&control->notices_popped, memory_order_relaxed);
        oriel_notice_cell_t *cell = cell_at(control, position);
        uint64_t wanted = turn_to_write(control, position) + 1;
        uint64_t turn = atomic_load_explicit(&cell->turn, memory_order_acquire);
        if (turn < wanted) {
            return false;
        }
        if (turn == wanted &&
            atomic_compare_exchange_weak(&control->notices_popped, &position, position + 1)) {
            *notice = cell->notice;
            atomic_store_explicit(&cell->turn, wanted + 1, memory_order_release);
            return true;
        }
    }
}
