/* The state of a window, which the layers above work on. */
#ifndef ORIEL_WINDOW_WINDOW_H
#define ORIEL_WINDOW_WINDOW_H

#include "base/error.h"
#include "base/pace.h"
#include "datatype/element.h"
#include "group/allgather.h"
#include "memory/registry.h"
#include "transport/link.h"
#include "window/control.h"
#include "window/profile.h"

#include <oriel/window.h>

typedef enum oriel_flavor {
    ORIEL_FLAVOR_ALLOCATE,
    ORIEL_FLAVOR_SHARED,
    ORIEL_FLAVOR_CREATE,
    ORIEL_FLAVOR_DYNAMIC
} oriel_flavor_t;

enum { ORIEL_WINDOW_NAME_MAX = 64 };

/* What the present epoch allows, on one target or on all: the fast paths test only this. */
enum { ORIEL_MAY_ACCESS = 1 << 0, ORIEL_MAY_FLUSH = 1 << 1 };

/* What this rank knows about one rank of a window. The first six fields serve the direct path. */
typedef struct oriel_target {
    atomic_size_t direct_size; /* how many of its bytes are on the direct path; set last */
    size_t direct_start;       /* the offset of the first in its window */
    char *direct;              /* and its address here */
    size_t disp_unit;
    oriel_control_t *control; /* NULL if its locks and counters are reached by messages */
    atomic_uchar rights;

    atomic_bool resolved; /* `path` and the pointers are set */
    uint8_t path;         /* an oriel_path_t */
    atomic_bool lock_claimed;
    bool on_device; /* its memory is a device's, or may be if it is dynamic */
    bool has_nic;   /* its RDMA is not emulated */
    uint8_t lock_mode;
    uint8_t lock_stage;
    unsigned posts_seen;
    unsigned completes_seen;
    size_t size;
    size_t mapped_size; /* what direct_size is, unless the fast paths are closed */
    char *visible;      /* all its memory, for loads and stores; or NULL */
    struct oriel_region_table *_Atomic regions; /* of a dynamic window, if mapped here */
    const oriel_port_t *port;                   /* for waiting on the regions of another rank */
    ucp_rkey_h keys[2]; /* for the endpoint of puts and gets, and for that of atomics */
} oriel_target_t;

typedef enum oriel_epoch_state {
    ORIEL_EPOCH_NONE,
    ORIEL_EPOCH_FENCED, /* a fence that no operation has followed yet */
    ORIEL_EPOCH_FENCE,
    ORIEL_EPOCH_START,
    ORIEL_EPOCH_LOCK,
    ORIEL_EPOCH_LOCK_ALL
} oriel_epoch_state_t;

typedef struct oriel_rank_list {
    int *ranks; /* with room for the whole group */
    int count;
} oriel_rank_list_t;

typedef struct oriel_epoch {
    oriel_spinlock_t guard; /* for the next three fields and the window's hints */
    oriel_epoch_state_t state;
    int locks;
    bool exposed;
    bool locks_on_access;      /* a lock-all that has left its remote targets for later */
    oriel_rank_list_t targets; /* of a start, or those that a lock-all has locked */
    oriel_rank_list_t origins; /* of a post */
} oriel_epoch_t;

/* What became of a record at its target. */
typedef enum oriel_verdict { ORIEL_SERVED, ORIEL_STALLED, ORIEL_MALFORMED } oriel_verdict_t;

/* A lock that a thread has asked for, but that may not have been granted. */
typedef struct oriel_lazy_lock {
    pthread_t thread;
    oriel_window_t *window;
    int rank;
} oriel_lazy_lock_t;

/* The windows of one context, and what they have in common. The worker's lock guards it. */
typedef struct oriel_window_set {
    oriel_worker_t *worker;
    oriel_registry_t *registry;
    const oriel_kernels_t *kernels;
    oriel_serve_t serve;
    oriel_verdict_t (*serve_notification)(oriel_window_t *window, oriel_inbox_t *inbox,
                                          const oriel_record_t *record, oriel_reader_t *reader);
    bool careful;     /* every access takes the general way, to be counted */
    bool has_devices; /* some registered memory is, or was, a device's */
    oriel_list_t windows;
    unsigned windows_made;
    atomic_int lazy_count;
    oriel_lazy_lock_t lazy_locks[16];
    pthread_mutex_t loans_mutex; /* taken before the worker's lock */
    oriel_list_t loans;
} oriel_window_set_t;

struct oriel_window {
    int size;
    int rank;
    atomic_uchar rights;
    bool nic_atomics;
    atomic_bool inspects; /* a buffer may be in device memory, so no short cut may touch it */
    const oriel_kernels_t *kernels;
    oriel_pace_t sync_pace;
    oriel_pace_t work_pace;
    oriel_port_t port;
    oriel_epoch_t epoch;

    oriel_flavor_t flavor;
    char *base;
    oriel_kind_t kind;
    oriel_mapping_t mapping; /* as the hints ask */
    atomic_bool detects;     /* even buffers that are not registered may be in device memory */
    oriel_settings_t hints;
    oriel_window_set_t *set;
    oriel_group_t *group;
    oriel_list_t node;
    bool serving;       /* the port is open */
    bool deserted;      /* a rank has left, so no barrier can end */
    bool done;          /* this rank has withdrawn from it */
    atomic_uint guests; /* threads that are here although their call is on something else */
    unsigned number;
    atomic_char name[ORIEL_WINDOW_NAME_MAX]; /* one thread may rename while another reports */
    oriel_profile_t *profile;                /* or NULL */

    oriel_block_t *control_block;
    oriel_block_t *memory_block;  /* if the window allocated */
    oriel_region_t registration;  /* if it did not */
    oriel_memory_t *device_entry; /* in the registry, so that its memory is known as a buffer too */
    oriel_list_t views;           /* of peers' segments that are not pooled */
    pthread_mutex_t attach_mutex;
    char *offers;    /* what each rank published */
    char *long_keys; /* all ranks' keys, if one does not fit in an offer; else NULL */
    size_t long_key_size;

    oriel_target_t targets[];
};

static inline oriel_window_t *oriel_window_at(oriel_list_t *node)
{
    return ORIEL_CONTAINER_OF(node, oriel_window_t, node);
}

static inline oriel_window_t *oriel_window_of(const oriel_port_t *port)
{
    return ORIEL_CONTAINER_OF(oriel_at(port, 0), oriel_window_t, port);
}

static inline oriel_target_t *oriel_window_self(oriel_window_t *window)
{
    return &window->targets[window->rank];
}

static inline bool oriel_window_has_rank(const oriel_window_t *window, int rank)
{
    return (unsigned)rank < (unsigned)window->size;
}

static inline unsigned oriel_window_rights(const oriel_window_t *window, int rank)
{
    return oriel_peek(&window->rights) | oriel_peek(&window->targets[rank].rights);
}

/* The link to `rank`, if there has been a need for one. */
static inline oriel_link_t *oriel_window_link_if_any(const oriel_window_t *window, int rank)
{
    return atomic_load_explicit(&window->port.channels[rank].link, memory_order_acquire);
}

/* Whether messages or RDMA to `rank` may be outstanding. */
static inline bool oriel_window_is_dirty(const oriel_window_t *window, int rank)
{
    const oriel_link_t *link = oriel_window_link_if_any(window, rank);
    return link != NULL && atomic_load_explicit(&link->dirty, memory_order_acquire);
}

/* Orders this thread's loads and stores to window memory against everyone else's. */
static inline void oriel_window_fence_memory(oriel_window_t *window)
{
    atomic_thread_fence(memory_order_seq_cst);
}

const char *oriel_flavor_name(oriel_flavor_t flavor);

/* "window 3" or "window 'halo'". */
typedef struct oriel_label {
    char text[80];
} oriel_label_t;

oriel_label_t oriel_label_of(const char *name, unsigned number);
oriel_label_t oriel_window_label(const oriel_window_t *window);

void oriel_window_rename(oriel_window_t *window, const char *name);
void oriel_window_copy_name(const oriel_window_t *window, char name[ORIEL_WINDOW_NAME_MAX]);

ORIEL_COLD void oriel_window_prefix_error(const oriel_window_t *window, const char *call);

/* Puts the call, the window and this rank in front of the sentence, if `status` is a failure. */
static inline oriel_status_t oriel_window_blame(const oriel_window_t *window, const char *call,
                                                oriel_status_t status)
{
    if (ORIEL_UNLIKELY(status != ORIEL_OK)) {
        oriel_window_prefix_error(window, call);
    }
    return status;
}

/* Refuses a NULL window, and a rank that is not in it. */
static inline oriel_status_t oriel_window_check(const oriel_window_t *window, int rank)
{
    if (window == NULL) {
        return oriel_fail_null("window");
    }
    return oriel_window_has_rank(window, rank) ? ORIEL_OK : oriel_fail_rank(rank, window->size);
}

/* Also refuses a window of which a member has failed. */
static inline oriel_status_t oriel_window_check_sound(const oriel_window_t *window, int rank)
{
    oriel_status_t status = oriel_window_check(window, rank);
    return status == ORIEL_OK ? oriel_port_check(&window->port) : status;
}

#endif
