/* A window's targets, as the layers above see them. Calls must not have a lane's lock. */
#ifndef ORIEL_PATH_TARGET_H
#define ORIEL_PATH_TARGET_H

#include "path/path.h"

typedef struct oriel_targets_config {
    oriel_group_t *group;
    oriel_flavor_t flavor;
    oriel_registry_t *registry;
    const oriel_kernels_t *kernels;
    const oriel_path_ops_t *const *paths;
} oriel_targets_config_t;

/* This rank's own part of the window. */
typedef struct oriel_own_part {
    char *base;
    size_t size;
    size_t disp_unit;
    oriel_control_t *control;
    oriel_kind_t kind;
    bool on_device;
    bool resident;
} oriel_own_part_t;

/* `targets` is all zero before. */
oriel_status_t oriel_targets_create(oriel_targets_t *targets, const oriel_targets_config_t *config);
void oriel_targets_destroy(oriel_targets_t *targets);

/* From here on, other ranks are served. */
oriel_status_t oriel_targets_serve(oriel_targets_t *targets, const oriel_own_part_t *own,
                                   const oriel_port_ops_t *ops, oriel_serve_t serve);

/* Stops serving, and drops what is outstanding. */
void oriel_targets_stop(oriel_targets_t *targets);

/* Takes over all ranks' descriptors, and sparse `room` for a copy of each. */
void oriel_targets_describe(oriel_targets_t *targets, oriel_roster_t *roster, char *room);

/* Takes the flags that all ranks' descriptors have. */
static inline void oriel_targets_agree(oriel_targets_t *targets, unsigned flags)
{
    targets->only_nic_atomics = (flags & ORIEL_DESCRIBES_NIC_ATOMICS) != 0;
    targets->nic_atomics = targets->only_nic_atomics || (flags & ORIEL_DESCRIBES_NIC_WORDS) != 0;
    targets->nic_control = (flags & ORIEL_DESCRIBES_NIC_CONTROL) != 0;
}

/* Reads a rank's descriptor without its keys, and without touching its target. */
static inline void oriel_targets_read(const oriel_targets_t *targets, int rank,
                                      oriel_descriptor_t *descriptor)
{
    oriel_roster_read(targets->roster, rank, 0, sizeof(*descriptor), descriptor);
}

/* For a shared window, while it is made: maps a target's allocation, and places a target's part. */
oriel_status_t oriel_target_map_allocation(oriel_target_t *target, char **address_p);
void oriel_target_set_visible(oriel_target_t *target, char *address);

/* Puts a wrapper from the list of paths on top of every target, for good. It takes no lock. */
void oriel_targets_wrap(oriel_targets_t *targets, const oriel_path_ops_t *wrapper);

static inline void oriel_targets_set_hints(oriel_targets_t *targets, bool ordered_atomics,
                                           bool detects_kinds)
{
    targets->ordered_atomics = ordered_atomics;
    targets->detects_kinds = detects_kinds;
}

static inline oriel_targets_t *oriel_targets_of(const oriel_port_t *port)
{
    return ORIEL_CONTAINER_OF(oriel_channels_of(port), oriel_targets_t, channels);
}

static inline int oriel_targets_size(const oriel_targets_t *targets)
{
    return targets->size;
}

static inline int oriel_targets_unchecked_size(const oriel_targets_t *targets)
{
    return targets->unchecked_size;
}

static inline void oriel_targets_set_checked(oriel_targets_t *targets)
{
    targets->unchecked_size = 0;
}

static inline bool oriel_targets_are_wrapped(const oriel_targets_t *targets)
{
    return oriel_peek(&targets->wrappers) != 0;
}

static inline int oriel_targets_rank(const oriel_targets_t *targets)
{
    return targets->rank;
}

static inline oriel_net_t *oriel_targets_net(const oriel_targets_t *targets)
{
    return targets->net;
}

static inline const oriel_kernels_t *oriel_targets_kernels(const oriel_targets_t *targets)
{
    return targets->kernels;
}

static inline bool oriel_targets_order_atomics(const oriel_targets_t *targets)
{
    return oriel_peek(&targets->ordered_atomics);
}

static inline bool oriel_targets_lock_by_nic(const oriel_targets_t *targets)
{
    return targets->nic_control;
}

static inline bool oriel_targets_have_only_nic_atomics(const oriel_targets_t *targets)
{
    return targets->only_nic_atomics;
}

/* For the short cuts: the target as it is, which is all zero unless it has been touched. */
static inline oriel_target_t *oriel_target_as_is(const oriel_targets_t *targets, int rank)
{
    return &targets->of[rank];
}

ORIEL_COLD void oriel_target_touch(const oriel_targets_t *targets, int rank);

/* This touches the target, which takes memory. So a loop over all ranks must not call it. */
static inline oriel_target_t *oriel_target_at(const oriel_targets_t *targets, int rank)
{
    if (ORIEL_UNLIKELY(__atomic_load_n(&targets->of[rank].all, __ATOMIC_ACQUIRE) == NULL)) {
        oriel_target_touch(targets, rank);
    }
    return &targets->of[rank];
}

static inline int oriel_target_rank(const oriel_target_t *target)
{
    return target->rank;
}

static inline size_t oriel_target_size(const oriel_target_t *target)
{
    return target->size;
}

static inline size_t oriel_target_disp_unit(const oriel_target_t *target)
{
    return target->disp_unit;
}

/* Where loads and stores reach all its memory, or NULL. */
static inline char *oriel_target_visible(const oriel_target_t *target)
{
    return target->visible;
}

/* Where its offset 0 lies for the program, or NULL. */
static inline char *oriel_target_local_base(const oriel_target_t *target)
{
    return oriel_target_is_self(target) ? target->all->base : target->visible;
}

/* As oriel_target_visible(), for an address that the program gets. */
char *oriel_target_lend(oriel_target_t *target);

/* Whether nothing is outstanding on `rank`, and the window has no failure to report. */
static ORIEL_INLINE bool oriel_targets_need_no_flush(const oriel_targets_t *targets, int rank)
{
    const oriel_link_t *link = oriel_channels_link(&targets->channels, rank);
    return (ORIEL_LIKELY(link == NULL) || !oriel_link_is_busy(link)) &&
           !oriel_channels_are_revoked(&targets->channels);
}

oriel_status_t oriel_target_open_now(oriel_target_t *target);

/* Gives the target its paths at its first use. */
static inline oriel_status_t oriel_target_open(oriel_target_t *target)
{
    return ORIEL_LIKELY(atomic_load_explicit(&target->stack, memory_order_acquire) != 0)
               ? ORIEL_OK
               : oriel_target_open_now(target);
}

/* The four operations on a target that has been opened. */

static inline oriel_status_t oriel_target_access(oriel_target_t *target, oriel_access_t *access)
{
    return oriel_stack_access(target, oriel_target_stack(target), access);
}

static inline oriel_status_t oriel_target_signal(oriel_target_t *target,
                                                 const oriel_signal_t *signal)
{
    return oriel_stack_signal(target, oriel_target_stack(target), signal);
}

static inline oriel_status_t oriel_target_lock(oriel_target_t *target, oriel_lock_mode_t mode)
{
    oriel_stack_t stack = oriel_target_stack(target);
    const oriel_path_ops_t *path;
    while ((path = oriel_stack_pop(target, &stack))->lock == NULL) {
    }
    return path->lock(target, mode);
}

static inline oriel_status_t oriel_target_unlock(oriel_target_t *target, oriel_lock_mode_t mode)
{
    oriel_stack_t stack = oriel_target_stack(target);
    const oriel_path_ops_t *path;
    while ((path = oriel_stack_pop(target, &stack))->unlock == NULL) {
    }
    return path->unlock(target, mode);
}

/* For a path's `open`. Returns NULL if the share cannot be mapped, and a slower path has to do. */
void *oriel_target_try_map(oriel_target_t *target, const oriel_share_t *share);

#endif
