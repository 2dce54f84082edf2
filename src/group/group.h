/* A group: its members, and the means by which they make collective calls. */
#ifndef ORIEL_GROUP_GROUP_H
#define ORIEL_GROUP_GROUP_H

#include "group/schedule.h"
#include "group/signature.h"
#include "net/port.h"
#include "runtime/job.h"

#include <oriel/group.h>

/* The most that oriel_group_exchange() takes from each rank: so many bytes, and so many keys. */
enum { ORIEL_RECORD_MAX = 192, ORIEL_RECORD_KEYS = 2 };

/* Every record of an exchange starts with this. */
typedef struct oriel_vote {
    int32_t status;
    uint32_t group; /* PMIx would pair the exchanges of two groups that cross */
} oriel_vote_t;

/* The all-gather that exists before Oriel's own does: PMIx's or the host's. A subset has none. */
typedef struct oriel_bootstrap {
    const oriel_job_t *job;
    int (*allgather)(void *arg, const void *mine, size_t size, void *all);
    void *allgather_arg;
    struct oriel_funnel *funnel; /* that the group may serve, or NULL */
} oriel_bootstrap_t;

/* A rank's place in the tree along which a funnel's records pass. */
typedef struct oriel_tree {
    oriel_list_t node; /* in the funnel */
    uint32_t root;     /* the mark of its root, or 0 if the funnel does not need this group */
    int parent;        /* or -1 */
    int child_count;
    int children[31];
} oriel_tree_t;

/* A collective call of the user's. */
typedef struct oriel_collective {
    oriel_signature_t signature;
    const void *source;    /* NULL on a rank that gives nothing */
    void *result;          /* NULL on one that wants nothing */
    oriel_status_t status; /* a failure if this rank's arguments are bad, which all are told */
} oriel_collective_t;

/* Makes such a call, with the race checker or without. */
typedef oriel_status_t (*oriel_runner_t)(oriel_group_t *group, const oriel_collective_t *call);

/* The groups that a context's user holds. */
typedef struct oriel_group_set {
    oriel_context_t *context;
    oriel_runner_t run;
    pthread_mutex_t mutex;
    oriel_list_t groups;
} oriel_group_set_t;

struct oriel_group {
    oriel_port_t port; /* is opened once the members know each other */
    oriel_net_t *net;  /* NULL on a rank that takes part in the bootstrap only to fail it */
    int rank;
    int size;
    uint64_t id; /* the same on all members; the topic of their control messages */
    atomic_size_t references;
    oriel_group_set_t *set;
    oriel_runner_t run; /* the set's */
    oriel_list_t node;  /* in the set, while the user holds the group */

    oriel_bootstrap_t bootstrap;
    bool wait_at_close; /* no barrier of the host's or the launcher's precedes the closing */
    size_t pmix_exchanges_left;
    oriel_nodes_t nodes;
    oriel_schedule_t schedule;
    oriel_tree_t tree;
    size_t key_max; /* the room for a key in a record: enough for any member's shared memory */
    char *scratch;  /* sparse: a record for each rank, so that an exchange allocates nothing */
    oriel_peer_t **peers; /* sparse */
};

/* Makes a group with no members yet, and one reference. */
oriel_status_t oriel_group_new(oriel_net_t *net, int rank, int size, size_t key_max,
                               oriel_group_t **group_p);

/* Opens its port, once its nodes are known and its members can be reached. */
oriel_status_t oriel_group_open(oriel_group_t *group);

/* The subset joins its parent's set. */
oriel_status_t oriel_group_subset(oriel_group_t *parent, const int *ranks, size_t count,
                                  uint64_t tag, oriel_group_t **group_p);

/* The subset of the ranks that are near this one. */
oriel_status_t oriel_group_near_subset(oriel_group_t *parent, uint64_t tag,
                                       oriel_group_t **group_p);

void oriel_group_retain(oriel_group_t *group);
void oriel_group_release(oriel_group_t *group);

void oriel_group_set_init(oriel_group_set_t *set, oriel_context_t *context, oriel_runner_t run);

/* The set holds the user's reference to a group, until the group is dropped or the set cleared. */
void oriel_group_set_add(oriel_group_set_t *set, oriel_group_t *group, bool wait_at_close);
void oriel_group_drop(oriel_group_t *group);
void oriel_group_set_clear(oriel_group_set_t *set);

/* Makes the scratch space fit keys of `key_max` bytes. */
oriel_status_t oriel_group_fit_keys(oriel_group_t *group, size_t key_max);

/* Frees the pages of a large group's scratch space, once its records have been read. */
void oriel_group_shrink_scratch(oriel_group_t *group);

/* Refuses a list that has a rank outside 0 to size - 1, or one rank twice. */
oriel_status_t oriel_ranks_check(const int *ranks, size_t count, int size);

static inline const oriel_port_t *oriel_group_port(const oriel_group_t *group)
{
    return &group->port;
}

static inline oriel_port_t *oriel_group_wait_port(oriel_group_t *group)
{
    return &group->port;
}

static inline bool oriel_group_is_open(const oriel_group_t *group)
{
    return oriel_port_id(&group->port) != 0;
}

static inline bool oriel_group_is_hosted(const oriel_group_t *group)
{
    return group->bootstrap.allgather != NULL;
}

static inline oriel_runner_t oriel_group_runner(const oriel_group_t *group)
{
    return group->run;
}

static inline uint64_t oriel_group_id(const oriel_group_t *group)
{
    return group->id;
}

/* Whether it keeps what its members publish once for each node. */
static inline bool oriel_group_is_large(const oriel_group_t *group)
{
    return group->net != NULL && (size_t)group->size > oriel_net_settings(group->net)->small_group;
}

static inline const oriel_nodes_t *oriel_group_nodes(const oriel_group_t *group)
{
    return &group->nodes;
}

static inline oriel_context_t *oriel_group_context(const oriel_group_t *group)
{
    return group->set->context;
}

static inline bool oriel_group_waits_at_close(const oriel_group_t *group)
{
    return group->wait_at_close;
}

static inline size_t oriel_group_key_max(const oriel_group_t *group)
{
    return group->key_max;
}

static inline size_t oriel_group_record_max(const oriel_group_t *group)
{
    return ORIEL_RECORD_MAX + ORIEL_RECORD_KEYS * group->key_max;
}

/* Where the caller may put its own record together before an exchange. */
static inline void *oriel_group_own_record(const oriel_group_t *group)
{
    return group->scratch + (size_t)group->size * oriel_group_record_max(group);
}

/* A rank's record after an exchange of `size` bytes each. */
static inline const void *oriel_group_record(const oriel_group_t *group, int rank, size_t size)
{
    return group->scratch + (size_t)rank * size;
}

#endif
