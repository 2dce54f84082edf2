/* The calls that open and close each kind of epoch. Given constants, they leave nothing to decide.
 */
#ifndef BENCH_EPOCH_H
#define BENCH_EPOCH_H

#include "tools/bench/engine/transfer.h"

typedef struct epoch {
    oriel_window_t *window;
    oriel_lock_type_t lock_type;
    size_t counts[2]; /* by side: the origins that come here, and the targets; one, for a lock */
    int *peers[2];
} epoch_t;

/* The epoch of a flush lies within a lock, which is the caller's to take. */
IN_LOOP void epoch_open(const epoch_t *epoch, sync_mode_t sync)
{
    if (sync == SYNC_LOCK) {
        require(oriel_lock(epoch->window, epoch->lock_type, *epoch->peers[SIDE_TARGET], 0));
    } else if (sync == SYNC_LOCK_ALL) {
        require(oriel_lock_all(epoch->window, 0));
    } else if (sync == SYNC_FENCE) {
        require(oriel_fence(epoch->window, 0));
    }
    for (side_t side = SIDE_ORIGIN; sync == SYNC_PSCW && side <= SIDE_TARGET; side++) {
        if (epoch->counts[side] > 0) {
            require((side == SIDE_ORIGIN ? oriel_post : oriel_start)(
                epoch->window, epoch->peers[side], epoch->counts[side], 0));
        }
    }
}

IN_LOOP void epoch_close(const epoch_t *epoch, sync_mode_t sync)
{
    const int *targets = epoch->peers[SIDE_TARGET];
    for (size_t i = 0; sync_is_flush(sync) && i < epoch->counts[SIDE_TARGET]; i++) {
        require((sync == SYNC_FLUSH ? oriel_flush : oriel_flush_local)(epoch->window, targets[i]));
    }
    if (sync == SYNC_LOCK) {
        require(oriel_unlock(epoch->window, *targets));
    } else if (sync == SYNC_LOCK_ALL) {
        require(oriel_unlock_all(epoch->window));
    } else if (sync == SYNC_FENCE) {
        require(oriel_fence(epoch->window, 0));
    } else if (sync == SYNC_PSCW) {
        require(epoch->counts[SIDE_TARGET] > 0 ? oriel_complete(epoch->window) : ORIEL_OK);
        require(epoch->counts[SIDE_ORIGIN] > 0 ? oriel_wait(epoch->window) : ORIEL_OK);
    }
}

#endif
