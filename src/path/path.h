/*
 * A path is a way to reach a target, and is one table of operations. Each target has a stack of
 * paths, chosen at its first use. A call goes to the highest path that has the operation, and a
 * path passes down whatever it cannot do. At the bottom is the message path, which can do anything.
 *
 * A wrapper is a table too. It lies on top of the stacks of one window, so that only that window
 * pays for it. window/paths.c lists all tables in their order.
 */
#ifndef ORIEL_PATH_PATH_H
#define ORIEL_PATH_PATH_H

#include "link/channels.h"
#include "link/completion.h"
#include "memory/registry.h"
#include "path/access.h"
#include "path/descriptor.h"
#include "path/lock_word.h"
#include "path/signal.h"

typedef struct oriel_target oriel_target_t;

/* Some paths, as a bit for each place in the list of all. The lowest bit is the highest path. */
typedef unsigned oriel_stack_t;

/* What a flush waits for. The last three also report an access that the target has refused. */
typedef enum oriel_flush_level {
    ORIEL_FLUSH_GRANT,         /* the lock that has been requested */
    ORIEL_FLUSH_BEFORE_SIGNAL, /* what a signal could overtake */
    ORIEL_FLUSH_BEFORE_UNLOCK, /* what an unlock could overtake */
    ORIEL_FLUSH_LOCAL,         /* the user's buffers */
    ORIEL_FLUSH_CHECKED,       /* those, and the target's verdict if only it can check ranges */
    ORIEL_FLUSH_REMOTE         /* those, and the target's memory */
} oriel_flush_level_t;

/* A flush of one target. It notes what had been started when it began, and waits for only that. */
typedef struct oriel_flush {
    oriel_target_t *target;
    oriel_link_t *link;
    oriel_flush_level_t level; /* a path may raise it for those below */
    bool begun;                /* which it has not while the link holds work for a lock */
    uint64_t deferrals;        /* nor before this many deferred accesses have been started */
    oriel_stack_t pending;     /* the paths that are not done yet */
    oriel_goal_t goal;         /* of the message path */
    void *ucx_request;         /* of the RDMA path */
    uint64_t writes;
} oriel_flush_t;

static inline bool oriel_work_synchronises(oriel_work_t work)
{
    return work == ORIEL_WORK_LOCK || work == ORIEL_WORK_POST;
}

/* Any operation may be NULL. Arguments and ranges have been checked, and no lane's lock is held. */
typedef struct oriel_path_ops {
    /* Says whether the path reaches the target, under the first lane's lock. Wrappers lack it. */
    oriel_status_t (*open)(oriel_target_t *target, bool *reaches_p);

    /* Returns the oriel_path_t to tell users, or -1 if such work goes by a path below. */
    int (*identify)(const oriel_target_t *target, oriel_work_t work);

    /* Starts a put, get or accumulate, which must not overtake an earlier one to the same bytes. */
    oriel_status_t (*access)(oriel_target_t *target, oriel_stack_t below, oriel_access_t *access);

    /*
     * A short cut for `access`, which never waits. It returns false, with nothing done, for a row
     * that has to take the general way. So does a path that has `access` and not this.
     * Measured within a node: a stream of small puts takes 32 ns each with it, and 60 ns without.
     */
    bool (*try_short_row)(oriel_target_t *target, oriel_stack_t below,
                          const oriel_short_row_t *row);

    /* Whether `access` would take that access although its buffer is in device memory. */
    bool (*takes_device_buffer)(const oriel_target_t *target, const oriel_access_t *access,
                                oriel_kind_t kind);

    oriel_status_t (*signal)(oriel_target_t *target, oriel_stack_t below,
                             const oriel_signal_t *signal);

    /*
     * Takes the lock, or requests it so that later accesses wait for the grant. A second request
     * for a lock that is not taken at once does nothing.
     */
    oriel_status_t (*lock)(oriel_target_t *target, oriel_lock_mode_t mode);

    /* Follows a flush of the level ORIEL_FLUSH_BEFORE_UNLOCK, and waits for no answer. */
    oriel_status_t (*unlock)(oriel_target_t *target, oriel_lock_mode_t mode);

    /*
     * A flush starts on every path of a target whose link is busy, and is then tested on each until
     * that is done. Both have the link's lock, never wait, and return whether the path is done. A
     * path that finishes each access within its call needs neither.
     */
    bool (*flush_start)(oriel_flush_t *flush);
    bool (*flush_test)(oriel_flush_t *flush);
} oriel_path_ops_t;

/* The targets of one window, and what they have in common. */
typedef struct oriel_targets {
    int size;
    int rank;
    int unchecked_size; /* 0 if the race checker has to see every call */
    oriel_target_t *of; /* by rank; sparse, and all zero for a rank that has not been touched */
    oriel_net_t *net;
    const oriel_kernels_t *kernels;
    const oriel_path_ops_t *const *paths; /* ends with NULL */
    _Atomic oriel_stack_t wrappers;
    oriel_stack_t accessing;     /* the paths that have `access` */
    oriel_stack_t flushing;      /* and those that have `flush_start` */
    bool nic_atomics;            /* the NIC does every accumulate on an aligned word */
    bool only_nic_atomics;       /* all ranks have promised that there are no others */
    bool nic_control;            /* the NIC takes every lock */
    atomic_bool ordered_atomics; /* those must keep their order */
    atomic_bool detects_kinds;   /* even buffers that are not registered may be a device's */
    oriel_flavor_t flavor;
    oriel_channels_t channels;

    oriel_registry_t *registry;
    atomic_int ipc_device; /* 1 more than the GPU whose buffers go by cuda_ipc, or 0 */
    atomic_size_t staged;  /* bytes of host memory that stand in for device buffers */
    struct oriel_chunk *_Atomic chunks_given_up; /* a chain */
    struct oriel_profile *profile;               /* or NULL */
    char *base;                                  /* of this rank's memory */
    oriel_kind_t kind;
    bool resident;           /* this rank's part has been registered whole, and not page by page */
    atomic_bool lends_parts; /* the program may have the address of a peer's own memory */
    oriel_list_t views;      /* of peers' segments that are not pooled */
    struct oriel_region_views *region_views; /* all that its targets have, as a chain */
    oriel_roster_t *roster; /* all ranks' descriptors, or NULL before they have been exchanged */

    oriel_spinlock_t touch_lock;     /* guards changes to the rest */
    oriel_target_t *_Atomic touched; /* a chain */
    char *descriptors; /* sparse: copies for the touched targets, in the order of touching */
    size_t descriptors_used;
} oriel_targets_t;

/* What this rank knows about one rank of a window. The first five fields serve the short cut. */
struct oriel_target {
    /* mapped_size, or 0 if a wrapper has to see every access. Aligned, so an index is a shift. */
    alignas(ORIEL_CACHE_LINE) atomic_size_t short_cut_size;
    size_t mapped_start; /* the offset in its window of what is mapped here */
    char *mapped;        /* and the address */
    size_t disp_unit;
    oriel_control_t *control; /* NULL if it is not mapped here */

    oriel_targets_t *all; /* NULL until it is touched */
    size_t size;
    _Atomic oriel_stack_t stack; /* 0 until the first use, which also sets the pointers */
    int rank;
    size_t mapped_size;
    char *visible;                              /* all its memory, for loads and stores; or NULL */
    struct oriel_region_table *_Atomic regions; /* of a dynamic window, if they are mapped here */
    struct oriel_region_views *_Atomic region_views; /* of the rest of that table, or NULL */
    const oriel_descriptor_t *descriptor;
    oriel_target_t *next_touched;
    bool on_device; /* its memory is a device's, or may be if dynamic */
    bool has_nic;   /* its RDMA is not emulated */

    atomic_bool holds_nic_lock;
    atomic_bool short_cut_to_regions; /* maps_regions, unless a wrapper has to see every access */
    /* The nanoseconds that the kernel has taken to copy since a flush, and which flush that was. */
    _Atomic uint16_t copying_time;
    atomic_uchar copying_since;
    bool maps_regions; /* of a dynamic window, where that is possible */
    /* The link's lock guards these. */
    uint16_t atomics_class; /* of all the NIC atomics that are outstanding */
    bool lock_requested;
    bool guarding; /* an access with a guard is being sent */
    uint32_t guards;
};

static inline oriel_port_t *oriel_targets_port(oriel_targets_t *targets)
{
    return oriel_channels_port(&targets->channels);
}

static inline oriel_port_t *oriel_target_port(const oriel_target_t *target)
{
    return oriel_targets_port(target->all);
}

static inline oriel_peer_t *oriel_target_peer(const oriel_target_t *target)
{
    return oriel_port_peer(oriel_target_port(target), target->rank);
}

static inline const oriel_descriptor_t *oriel_target_descriptor(const oriel_target_t *target)
{
    return target->descriptor;
}

/* The setting `path`. */
static inline int oriel_target_forced_path(const oriel_target_t *target)
{
    return oriel_net_settings(target->all->net)->path;
}

static inline bool oriel_target_is_self(const oriel_target_t *target)
{
    return target->rank == target->all->rank;
}

/* The link, or NULL if there has been no need for one. */
static inline oriel_link_t *oriel_target_link(const oriel_target_t *target)
{
    return oriel_channels_link(&target->all->channels, target->rank);
}

/* Whether something that was started on the target may not be complete. */
static inline bool oriel_target_is_busy(const oriel_target_t *target)
{
    const oriel_link_t *link = oriel_target_link(target);
    return link != NULL && oriel_link_is_busy(link);
}

/* All the paths of a target that has been opened, with its window's wrappers. */
static inline oriel_stack_t oriel_target_stack(const oriel_target_t *target)
{
    return oriel_peek(&target->stack) |
           atomic_load_explicit(&target->all->wrappers, memory_order_acquire);
}

/* Takes the highest path off a stack that is not empty. */
static inline const oriel_path_ops_t *oriel_stack_pop(const oriel_target_t *target,
                                                      oriel_stack_t *stack)
{
    const oriel_path_ops_t *path = target->all->paths[__builtin_ctz(*stack)];
    *stack &= *stack - 1;
    return path;
}

static inline oriel_stack_t oriel_stack_below_top(oriel_stack_t stack)
{
    return stack & (stack - 1);
}

/* These three pass a call to the highest path in `stack` that has the operation. */
static inline oriel_status_t oriel_stack_access(oriel_target_t *target, oriel_stack_t stack,
                                                oriel_access_t *access)
{
    stack &= target->all->accessing;
    const oriel_path_ops_t *path = oriel_stack_pop(target, &stack);
    return path->access(target, stack, access);
}

static inline bool oriel_stack_try_short_row(oriel_target_t *target, oriel_stack_t stack,
                                             const oriel_short_row_t *row)
{
    stack &= target->all->accessing;
    const oriel_path_ops_t *path = oriel_stack_pop(target, &stack);
    return path->try_short_row != NULL && path->try_short_row(target, stack, row);
}

static inline oriel_status_t oriel_stack_signal(oriel_target_t *target, oriel_stack_t stack,
                                                const oriel_signal_t *signal)
{
    const oriel_path_ops_t *path;
    while ((path = oriel_stack_pop(target, &stack))->signal == NULL) {
    }
    return path->signal(target, stack, signal);
}

#endif
