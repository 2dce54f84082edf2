/* A window: this rank's memory and hints, and the targets through which it reaches the others. */
#ifndef ORIEL_WINDOW_WINDOW_H
#define ORIEL_WINDOW_WINDOW_H

#include "base/error.h"
#include "memory/range_tree.h"
#include "path/target.h"

#include <oriel/window.h>

enum { ORIEL_WINDOW_NAME_MAX = 64 };

/* The windows of one context, and what they have in common. */
typedef struct oriel_window_set {
    oriel_net_t *net;
    oriel_registry_t *registry;
    const oriel_kernels_t *kernels;
    const oriel_path_ops_t *const *paths;
    pthread_mutex_t mutex; /* guards the rest, and attaching; it is taken before any lane's lock */
    oriel_list_t windows;
    unsigned windows_made;
    bool has_devices;           /* some registered memory is, or was, a device's */
    oriel_range_tree_t exposed; /* the serving windows, by the addresses that they may have */
    oriel_range_tree_t lingering_pages; /* that are still shared after their window has gone */
    oriel_range_tree_t retired_pages;   /* that only keep their room in the arena taken */
} oriel_window_set_t;

struct oriel_window {
    oriel_targets_t targets;
    struct {
        char *base;
        size_t size;
        size_t disp_unit;
        oriel_control_t *control;
        oriel_kind_t kind;
        bool on_device; /* or may be, if the window is dynamic */
    } own;
    oriel_flavor_t flavor;
    atomic_bool no_locks;

    oriel_spinlock_t hints_lock; /* guards the next three */
    oriel_settings_t hints;
    bool asserts_host; /* the user has promised that all buffers are host memory */
    bool detects;      /* even buffers that are not registered may be in device memory */

    oriel_window_set_t *set;
    oriel_group_t *group;
    struct oriel_watch *watch; /* the race checker's, or NULL */
    oriel_list_t node;
    bool serving;
    oriel_range_node_t exposed_node;
    struct oriel_pages *shared_pages; /* or NULL */
    unsigned number;
    atomic_char name[ORIEL_WINDOW_NAME_MAX]; /* one thread may rename while another reports */
    oriel_mapping_t mapping;                 /* as the hints ask */
    oriel_block_t *control_block;
    oriel_block_t *memory_block;  /* if the window allocated its memory */
    oriel_region_t registration;  /* if it did not */
    oriel_memory_t *device_entry; /* in the registry, so that its memory is known as a buffer too */
    size_t allocated;             /* for this and what follows, which is sparse */

    alignas(ORIEL_CACHE_LINE) char epoch[]; /* the state of the layer above; all zero at first */
};

static inline oriel_window_t *oriel_window_at(oriel_list_t *node)
{
    return ORIEL_CONTAINER_OF(node, oriel_window_t, node);
}

static inline oriel_window_t *oriel_window_of(const oriel_port_t *port)
{
    return ORIEL_CONTAINER_OF(oriel_targets_of(port), oriel_window_t, targets);
}

static inline oriel_targets_t *oriel_window_targets(oriel_window_t *window)
{
    return &window->targets;
}

static inline oriel_target_t *oriel_window_target(const oriel_window_t *window, int rank)
{
    return oriel_target_at(&window->targets, rank);
}

static inline oriel_target_t *oriel_window_target_as_is(const oriel_window_t *window, int rank)
{
    return oriel_target_as_is(&window->targets, rank);
}

static inline oriel_port_t *oriel_window_port(oriel_window_t *window)
{
    return oriel_targets_port(&window->targets);
}

static inline oriel_net_t *oriel_window_net(const oriel_window_t *window)
{
    return oriel_targets_net(&window->targets);
}

static inline const oriel_kernels_t *oriel_window_kernels(const oriel_window_t *window)
{
    return oriel_targets_kernels(&window->targets);
}

static inline int oriel_window_size(const oriel_window_t *window)
{
    return oriel_targets_size(&window->targets);
}

static inline int oriel_window_rank(const oriel_window_t *window)
{
    return oriel_targets_rank(&window->targets);
}

static inline oriel_target_t *oriel_window_self(const oriel_window_t *window)
{
    return oriel_window_target(window, oriel_window_rank(window));
}

static inline bool oriel_window_has_rank(const oriel_window_t *window, int rank)
{
    return (unsigned)rank < (unsigned)oriel_window_size(window);
}

/* The same, but false for every rank if the race checker has to see the call. */
static inline bool oriel_window_has_unchecked_rank(const oriel_window_t *window, int rank)
{
    return (unsigned)rank < (unsigned)oriel_targets_unchecked_size(&window->targets);
}

static inline struct oriel_watch *oriel_window_watch(const oriel_window_t *window)
{
    return window->watch;
}

/* These four are this rank's own. */
static inline bool oriel_window_is_on_device(const oriel_window_t *window)
{
    return window->own.on_device;
}

static inline char *oriel_window_base(const oriel_window_t *window)
{
    return window->own.base;
}

static inline size_t oriel_window_bytes(const oriel_window_t *window)
{
    return window->own.size;
}

static inline oriel_control_t *oriel_window_control(const oriel_window_t *window)
{
    return window->own.control;
}

static inline oriel_flavor_t oriel_window_flavor(const oriel_window_t *window)
{
    return window->flavor;
}

static inline oriel_group_t *oriel_window_group(const oriel_window_t *window)
{
    return window->group;
}

static inline void *oriel_window_epoch(oriel_window_t *window)
{
    return window->epoch;
}

static inline bool oriel_window_has_no_locks(const oriel_window_t *window)
{
    return oriel_peek(&window->no_locks);
}

/* It is false once the window has been freed, if its memory has to stay for other ranks. */
static inline bool oriel_window_is_serving(const oriel_window_t *window)
{
    return window->serving;
}

/* Whether loads and stores may reach the memory of `rank`, which need no call of Oriel's. */
static inline bool oriel_window_may_load(oriel_window_t *window, int rank)
{
    return rank == oriel_window_rank(window) || window->flavor == ORIEL_FLAVOR_SHARED ||
           oriel_port_is_near(oriel_window_port(window), rank);
}

/* Whether the NIC is to get some work: if it `can` do it between nodes, or if RDMA is forced. */
static inline bool oriel_window_wants_nic(const oriel_window_t *window, bool can)
{
    int forced = oriel_net_settings(window->set->net)->path;
    return forced == ORIEL_FORCE_RDMA ? oriel_window_size(window) > 1
                                      : forced == ORIEL_FORCE_NOTHING && can &&
                                            oriel_group_nodes(window->group)->leaders.count > 1;
}

/* The window after `window`, or the first if that is NULL. It is for a context that is closing. */
static inline oriel_window_t *oriel_windows_next(oriel_window_set_t *set, oriel_window_t *window)
{
    oriel_list_t *next = window != NULL ? window->node.next : set->windows.next;
    return next != &set->windows ? oriel_window_at(next) : NULL;
}

#endif
