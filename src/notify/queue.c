/*
 * Positions count up for ever. A cell's turn is twice the lap while it waits to be written in that
 * lap, and one more while it waits to be read, so that zeroed memory is an empty queue.
 */
#include "notify/queue.h"

/* Claims the next position of `end` if its cell is at `phase`; `*turn_p` then releases the cell. */
static oriel_notice_cell_t *claim(oriel_control_t *control, int ranks, _Atomic uint64_t *end,
                                  uint64_t phase, uint64_t *turn_p)
{
    unsigned shift = control->notice_shift;
    uint64_t position = atomic_load_explicit(end, memory_order_relaxed);
    for (;;) {
        oriel_notice_cell_t *cell =
            &oriel_notice_cells(control, ranks)[position & ((UINT64_C(1) << shift) - 1)];
        uint64_t wanted = 2 * (position >> shift) + phase;
        uint64_t turn = atomic_load_explicit(&cell->turn, memory_order_acquire);
        if (turn < wanted) {
            return NULL;
        }
        if (turn > wanted) {
            position = atomic_load_explicit(end, memory_order_relaxed);
        } else if (atomic_compare_exchange_weak(end, &position, position + 1)) {
            *turn_p = wanted + 1;
            return cell;
        }
    }
}

bool oriel_notices_push(oriel_control_t *control, int ranks, const oriel_notice_t *notice)
{
    uint64_t turn;
    oriel_notice_cell_t *cell = claim(control, ranks, &control->notices_pushed, 0, &turn);
    if (cell != NULL) {
        cell->notice = *notice;
        atomic_store_explicit(&cell->turn, turn, memory_order_release);
    }
    return cell != NULL;
}

bool oriel_notices_pop(oriel_control_t *control, int ranks, oriel_notice_t *notice)
{
    uint64_t turn;
    oriel_notice_cell_t *cell = claim(control, ranks, &control->notices_popped, 1, &turn);
    if (cell != NULL) {
        *notice = cell->notice;
        atomic_store_explicit(&cell->turn, turn, memory_order_release);
    }
    return cell != NULL;
}
