/* The job that a case runs in, and the variant of the case that is running. */
#ifndef TEST_HARNESS_JOB_H
#define TEST_HARNESS_JOB_H

#include <oriel/oriel.h>
#include <stdbool.h>

enum { MAX_RANKS = 16 };

typedef enum flavor {
    NO_FLAVOR = 0,
    ALLOCATE = 1 << 0,
    CREATE = 1 << 1,
    SHARED = 1 << 2,
    DYNAMIC = 1 << 3,
    STATIC_FLAVORS = ALLOCATE | CREATE | SHARED,
    ALL_FLAVORS = STATIC_FLAVORS | DYNAMIC
} flavor_t;

typedef enum sync_mode {
    NO_SYNC = 0,
    FENCE = 1 << 0,
    POST_START = 1 << 1,
    LOCK = 1 << 2,
    LOCK_ALL = 1 << 3,
    PASSIVE_SYNCS = LOCK | LOCK_ALL,
    ALL_SYNCS = FENCE | POST_START | PASSIVE_SYNCS
} sync_mode_t;

/* How the ranks came to be one group. */
typedef enum job_kind {
    JOB_LAUNCHED, /* by a PMIx launcher, or one rank without any */
    JOB_HOSTED,   /* forked, each with a hosted context */
    JOB_JOINED    /* forked, each a PMIx job of its own, and joined in a hosted group */
} job_kind_t;

typedef struct job {
    job_kind_t kind;
    int rank;
    int size;
    int next; /* The neighbours in a ring. */
    int previous;
    unsigned on_other_hosts; /* A bit for each rank. */
    oriel_context_t *context;
    oriel_group_t *world;

    oriel_setting_t hint; /* For the windows that have no other. */
    bool alloc_mem;       /* Create and dynamic windows are over memory from oriel_alloc_mem(). */

    const char *case_name;
    flavor_t flavor;
    sync_mode_t sync;
} job_t;

extern job_t job;

/* A context and the group of all ranks in it. */
typedef struct session {
    oriel_context_t *context;
    oriel_group_t *world;
} session_t;

const char *flavor_name(flavor_t flavor);
const char *sync_name(sync_mode_t sync);

/*
 * Forks `size` ranks and returns in each. The parent exits with the status of the job.
 *
 * The process must be started with UCX_VFS_ENABLE=n. Otherwise UCX starts a thread as it is loaded,
 * and a rank that inherits a lock from that thread hangs in ucp_init.
 */
void job_fork(job_kind_t kind, int size);
void job_start(void);
void job_finish(void);

/*
 * Opens another context, which becomes the job's, and returns the earlier one. job_leave_context()
 * closes it, returns the status of that, and goes back. Both are collective.
 */
session_t job_enter_context(const oriel_context_params_t *params);
session_t job_enter_context_with(const char *setting, const char *value);
oriel_status_t job_leave_context(session_t earlier);

bool job_is_on_another_host(int rank);

/* Those of `flavors` that the world can have: ranks on several hosts share no window. */
flavor_t job_possible_flavors(flavor_t flavors);

bool job_setting_is(const char *name, const char *value);

/* Collectives on the world group. */
void barrier(void);
void allgather(const void *mine, size_t size, void *all);
bool on_all_ranks(bool condition);

/* The group of this rank alone, for oriel_group_free(). */
oriel_group_t *group_of_self(void);

/* Gives the other ranks time to run ahead, which makes a fault likelier to show. */
void dawdle(void);

#endif
