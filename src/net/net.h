/*
 * A context's end of the network: its lanes, the peers that it knows, and its ports.
 *
 * Locks are taken in this order: lanes_mutex, the lanes from the highest index down, then `mutex`.
 */
#ifndef ORIEL_NET_NET_H
#define ORIEL_NET_NET_H

#include "base/list.h"
#include "base/settings.h"
#include "base/spin.h"
#include "base/table.h"
#include "memory/heap.h"
#include "net/reader.h"
#include "runtime/identity.h"
#include "runtime/location.h"

#include <oriel/profile.h>
#include <stdalign.h>

typedef struct oriel_endpoint oriel_endpoint_t;
typedef struct oriel_lane oriel_lane_t;
typedef struct oriel_net oriel_net_t;
typedef struct oriel_peer oriel_peer_t;
typedef struct oriel_port oriel_port_t;

/* Changes whenever a message does, or the layout of the shared memory that peers read. */
enum { ORIEL_WIRE_VERSION = 12 };

/* The ids of UCX's active messages. */
enum {
    ORIEL_AM_BATCH,
    ORIEL_AM_REPLY,
    ORIEL_AM_REPORT,
    ORIEL_AM_DATA,
    ORIEL_AM_QUERY,
    ORIEL_AM_MAILBOX,
    ORIEL_AM_LANE,
    ORIEL_AM_CHECK,
    ORIEL_AM_ABORT,
    ORIEL_AM_COUNT
};

/* A handler has the lane's lock. It may send, but must not wait, poll or connect. */
typedef void (*oriel_handler_t)(oriel_lane_t *lane, oriel_reader_t *reader);

/* What a wait that has lasted too long is for. */
typedef struct oriel_stall {
    uint64_t port_id; /* 0 if no port is open yet */
    int own_rank;
    oriel_cause_t cause;
    int rank;                                /* that the cause is about, or -1 */
    bool for_reply;                          /* that rank's CPU has to answer */
    bool in_host;                            /* it is for a request, and not in a call of Oriel's */
    const struct oriel_condition *condition; /* of ORIEL_CAUSE_NOTICE */
    const oriel_port_t *group; /* the port of a group whose collective call waits, or NULL */
} oriel_stall_t;

/* What the layers above provide. */
typedef struct oriel_net_config {
    const oriel_settings_t *settings;
    oriel_heap_t *heap;
    const oriel_log_t *log;
    oriel_identity_t identity;
    void (*host_progress)(void *arg); /* or NULL */
    void *host_progress_arg;
    const char *(*host_caller)(void); /* or NULL */
    size_t slot_size;
    oriel_handler_t receive_batch;
    oriel_handler_t receive_reply;
    oriel_handler_t receive_check;
    struct oriel_checker *checker; /* or NULL */
    /* Called with the lane's lock at each liveness check, and whenever a failure has effects. */
    void (*review_links)(oriel_lane_t *lane);
    void (*report_stall)(oriel_net_t *net, const oriel_stall_t *stall);
} oriel_net_config_t;

/* A thread's count of the calls that need not wait; see pace.h. */
typedef struct oriel_pace {
    alignas(ORIEL_CACHE_LINE) atomic_uchar syncs;
    atomic_uint calls;
    atomic_uint skips; /* calls between two looks at the clock; one less than a power of two */
    _Atomic uint64_t looked_at;
    _Atomic uint64_t period_began;
    _Atomic uint64_t round_began; /* of the syncs */
} oriel_pace_t;

enum { ORIEL_PACE_BITS = 8 };

struct oriel_net {
    oriel_pace_t paces[1 << ORIEL_PACE_BITS];
    oriel_net_config_t config;
    uint64_t id;
    oriel_location_t location;
    oriel_block_t *polling_block; /* shows the node whether the first lane is being polled */
    bool has_thread;              /* each lane has a progress thread */
    bool has_nic_atomics;
    atomic_bool crowded; /* this machine has more ranks than CPUs */
    atomic_bool disconnected;
    atomic_bool retired; /* the user is closing the context, and makes no more collective calls */
    atomic_bool others_closing; /* a peer has begun the agreement on closing its context */

    atomic_uint open_lanes; /* a bit for each */
    oriel_lane_t *lanes[ORIEL_LANES_MAX];
    pthread_mutex_t lanes_mutex; /* held while a lane is added */

    _Atomic uint64_t requests_due; /* when a poll next looks for requests that have stalled */

    atomic_uint failures;
    atomic_uint failure_events; /* each lane deals with failures again when this has changed */

    /* Changing these takes both `mutex` and the first lane's lock. Reading takes either. */
    pthread_mutex_t mutex;
    oriel_table_t ports;

    /* `mutex` guards these, but any thread may walk the peers, to which others are only added. */
    oriel_peer_t *_Atomic peers;
    void *peer_index;
    oriel_list_t directories;
    oriel_peer_t *stand_in; /* for a member that there was no memory to meet */

    /* The first lane's lock guards these. */
    oriel_census_t census;
    bool unsettled; /* the next liveness check has to go over the failures again */
    bool closing;   /* this rank has told the others that it closes its context */
};

/* The first lane serves other ranks, and carries everything until threads contend for it. */
static inline oriel_lane_t *oriel_net_lane(const oriel_net_t *net)
{
    return net->lanes[0];
}

static inline uint64_t oriel_net_id(const oriel_net_t *net)
{
    return net->id;
}

static inline const oriel_identity_t *oriel_net_identity(const oriel_net_t *net)
{
    return &net->config.identity;
}

static inline const oriel_settings_t *oriel_net_settings(const oriel_net_t *net)
{
    return net->config.settings;
}

static inline oriel_heap_t *oriel_net_heap(const oriel_net_t *net)
{
    return net->config.heap;
}

static inline const oriel_transports_t *oriel_net_transports(const oriel_net_t *net)
{
    return oriel_heap_transports(net->config.heap);
}

/* Whether some device here can do RDMA. */
static inline bool oriel_net_has_rdma(const oriel_net_t *net)
{
    return oriel_transports_find(oriel_net_transports(net), ORIEL_CAN_RDMA, 0) != 0;
}

/* Whether UCP gives its 32- and 64-bit atomics to a NIC, even those on this rank and near ones. */
static inline bool oriel_net_has_nic_atomics(const oriel_net_t *net)
{
    return net->has_nic_atomics;
}

static inline struct oriel_checker *oriel_net_checker(const oriel_net_t *net)
{
    return net->config.checker;
}

static inline const oriel_log_t *oriel_net_log(const oriel_net_t *net)
{
    return net->config.log;
}

/* The name by which the user knows this thread's `call` into Oriel. */
static inline const char *oriel_net_name_call(const oriel_net_t *net, const char *call)
{
    return net->config.host_caller != NULL ? net->config.host_caller() : call;
}

static inline bool oriel_net_has_thread(const oriel_net_t *net)
{
    return net->has_thread;
}

static inline bool oriel_net_is_crowded(const oriel_net_t *net)
{
    return oriel_peek(&net->crowded);
}

static inline void oriel_net_retire(oriel_net_t *net)
{
    net->retired = true;
}

static inline bool oriel_net_others_are_closing(const oriel_net_t *net)
{
    return net->others_closing;
}

/* The size of a key to this rank's shared memory. */
static inline size_t oriel_net_key_size(const oriel_net_t *net)
{
    return oriel_region_key(oriel_block_region(net->polling_block)).size;
}

#endif
