/* The direct path: loads and stores, where a target's memory is mapped into this process. */
#ifndef ORIEL_PATH_DIRECT_DIRECT_H
#define ORIEL_PATH_DIRECT_DIRECT_H

#include "path/lock.h"
#include "path/range.h"
#include "path/stripes.h"
#include "path/update.h"

extern const oriel_path_ops_t oriel_direct_path;

/* Locks and signals, where a target's control block is mapped. Its data may take any path. */
extern const oriel_path_ops_t oriel_direct_control_path;

/* Does an access whose bytes lie here at their offsets in the window plus `shift`. */
oriel_status_t oriel_direct_perform(const oriel_target_t *target, const oriel_access_t *access,
                                    uintptr_t shift);

/*
 * The short cut for contiguous data in mapped memory, which the public calls take inline.
 * Measured: a small put takes 4 ns with it and 27 ns without, and an accumulate 10 ns and 55 ns.
 *
 * Returns the address of the target's `size` bytes at `disp`, and gives their offset. It returns
 * NULL for whatever has to take the general way, which also says what is wrong.
 */
static ORIEL_INLINE char *oriel_direct_address(const oriel_target_t *target, ptrdiff_t disp,
                                               size_t size, size_t *offset_p)
{
    size_t limit = atomic_load_explicit(&target->short_cut_size, memory_order_acquire);
    if (ORIEL_UNLIKELY(size - 1 >= limit ||
                       __builtin_mul_overflow((size_t)disp, target->disp_unit, offset_p))) {
        return NULL;
    }
    size_t start = *offset_p - target->mapped_start;
    return ORIEL_LIKELY(oriel_fits(start, size, limit)) ? target->mapped + start : NULL;
}

/*
 * The same in a dynamic window, where `disp` is the offset. Work that is outstanding on the target
 * may have to go first, which is left to the general way.
 * Measured: a small put takes 9 ns, or 38 ns among 1,000 regions.
 */
static ORIEL_INLINE char *oriel_direct_region_address(const oriel_target_t *target, ptrdiff_t disp,
                                                      size_t size)
{
    return atomic_load_explicit(&target->short_cut_to_regions, memory_order_acquire) &&
                   !oriel_target_is_busy(target)
               ? oriel_regions_address(target, (uintptr_t)disp, size)
               : NULL;
}

/* Some bytes of a target, as a short cut finds them. */
typedef struct oriel_spot {
    char *address; /* or NULL */
    size_t offset;
} oriel_spot_t;

/* Unless `in_regions`, which is a constant, it calls nothing and leaves out dynamic windows. */
static ORIEL_INLINE oriel_spot_t oriel_direct_find(const oriel_target_t *target, ptrdiff_t disp,
                                                   size_t size, bool in_regions)
{
    oriel_spot_t spot = {0};
    spot.address = oriel_direct_address(target, disp, size, &spot.offset);
    return spot.address == NULL && in_regions
               ? (oriel_spot_t){oriel_direct_region_address(target, disp, size), (size_t)disp}
               : spot;
}

/*
 * The same short cut for an accumulate on one aligned word of `size` bytes, 4 or 8. If it returns
 * false, it has changed nothing.
 */
static ORIEL_INLINE bool oriel_direct_try_update_word(const oriel_targets_t *targets, int rank,
                                                      oriel_spot_t spot, size_t size,
                                                      const oriel_update_t *update)
{
    const oriel_target_t *target = &targets->of[rank];
    size_t offset = spot.offset;
    void *word = spot.address;
    if (ORIEL_UNLIKELY(word == NULL || targets->nic_atomics ||
                       (((uintptr_t)word | offset) & (size - 1)) != 0)) {
        return false;
    }
    if (update->source != NULL) {
        oriel_prefetch_to_write(word);
    }
    oriel_seat_t *seat = oriel_seat_try(target->control, oriel_stripe_at(offset), targets->rank);
    if (ORIEL_UNLIKELY(seat == NULL)) {
        return false;
    }
    if (size == sizeof(uint64_t)) {
        oriel_update_word64(update, word);
    } else {
        oriel_update_word32(update, word);
    }
    oriel_seat_release(seat);
    return true;
}

/* Likewise for a row that lies in one stripe that is free. */
static ORIEL_INLINE bool oriel_direct_try_update_row(const oriel_targets_t *targets, int rank,
                                                     oriel_spot_t spot, size_t size,
                                                     const oriel_update_t *update)
{
    const oriel_target_t *target = &targets->of[rank];
    size_t offset = spot.offset;
    char *address = spot.address;
    if (address == NULL || targets->nic_atomics ||
        offset % ORIEL_STRIPE_WIDTH + size > ORIEL_STRIPE_WIDTH) {
        return false;
    }
    oriel_stripe_t *stripe = &target->control->stripes[oriel_stripe_at(offset)];
    if (ORIEL_UNLIKELY(!oriel_stripe_try(stripe, targets->rank))) {
        return false;
    }
    bool alone = oriel_stripes_seated(target->control, 1U << oriel_stripe_at(offset)) < 0;
    if (ORIEL_LIKELY(alone)) {
        oriel_update_row(update, address, size);
    }
    oriel_stripe_release(stripe);
    return alone;
}

/* Whether a target can take the short cuts at all. */
static ORIEL_INLINE bool oriel_direct_has_short_cut(const oriel_target_t *target)
{
    return ORIEL_LIKELY(atomic_load_explicit(&target->short_cut_size, memory_order_acquire) != 0) ||
           atomic_load_explicit(&target->short_cut_to_regions, memory_order_acquire);
}

/*
 * The short cut for a lock that nobody contends, on such a target. Lock, put and unlock take
 * 15 ns with it, and 42 ns without.
 */
static ORIEL_INLINE bool oriel_direct_try_lock(const oriel_targets_t *targets, int rank,
                                               oriel_lock_mode_t mode)
{
    return !targets->nic_control &&
           oriel_control_try_lock(targets->of[rank].control, targets->rank, mode, NULL);
}

static ORIEL_INLINE bool oriel_direct_try_unlock(const oriel_targets_t *targets, int rank,
                                                 oriel_lock_mode_t mode)
{
    bool idle = !targets->nic_control && oriel_targets_need_no_flush(targets, rank);
    if (ORIEL_LIKELY(idle)) {
        oriel_control_unlock(targets->of[rank].control, targets->rank, mode);
    }
    return idle;
}

#endif
