/* A group: its members, and the means by which they all-gather. */
#ifndef ORIEL_GROUP_GROUP_H
#define ORIEL_GROUP_GROUP_H

#include "runtime/job.h"
#include "transport/worker.h"

#include <oriel/group.h>

/* What oriel_group_exchange() takes from each rank, besides a key. */
enum { ORIEL_RECORD_MAX = 192 };

/* The all-gather that exists before Oriel's own does: PMIx's or the host's. A subset has none. */
typedef struct oriel_bootstrap {
    const oriel_job_t *job;
    int (*allgather)(void *arg, const void *mine, size_t size, void *all);
    void *allgather_arg;
} oriel_bootstrap_t;

struct oriel_group {
    oriel_list_t node; /* in the context, while the user holds the group */
    atomic_size_t references;
    oriel_context_t *context;
    oriel_worker_t *worker;
    int rank;
    int size;
    uint64_t id; /* the same on all members; the topic of their notes */
    oriel_bootstrap_t bootstrap;
    bool wait_at_close; /* no barrier of the host's or the launcher's covers it then */
    size_t pmix_exchanges_left;
    size_t key_max; /* the room for a key in a record: enough for any member's shared memory */
    char *scratch;  /* a record and a key for each rank, so that an exchange allocates nothing */
    oriel_peer_t *peers[];
};

/* A group with no members yet, and one reference. */
oriel_status_t oriel_group_new(oriel_worker_t *worker, int rank, int size, size_t key_max,
                               oriel_group_t **group_p);

/*
 * Introduces the ranks to each other over `bootstrap`. Collective. A rank that has failed already
 * still takes part, with that `status` and no worker, so that the others do not wait for it.
 */
oriel_status_t oriel_group_bootstrap(oriel_worker_t *worker, oriel_status_t status, int rank,
                                     int size, oriel_bootstrap_t bootstrap,
                                     oriel_group_t **group_p);

oriel_status_t oriel_group_subset(oriel_group_t *parent, const int *ranks, size_t count,
                                  uint64_t tag, oriel_group_t **group_p);

void oriel_group_retain(oriel_group_t *group);
void oriel_group_release(oriel_group_t *group);

/* Makes the scratch space fit keys of `key_max` bytes. */
oriel_status_t oriel_group_fit_keys(oriel_group_t *group, size_t key_max);

/* Where the caller may put its own record together before an exchange. */
static inline void *oriel_group_own_record(const oriel_group_t *group)
{
    return group->scratch + (size_t)group->size * (ORIEL_RECORD_MAX + group->key_max);
}

/* Refuses a list that has a rank outside 0 to size - 1, or one rank twice. */
oriel_status_t oriel_ranks_check(const int *ranks, size_t count, int size);

#endif
