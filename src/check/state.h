/*
 * What the race checker keeps for a context, for each window and for each target.
 *
 * A thread has the checker's *turn* while it holds operations back, completes them or sends
 * letters. It then waits only for other ranks' progress threads. Locks are taken in this order: the
 * turn, a lane's, the sanitizer's, the checker's mutex.
 */
#ifndef ORIEL_CHECK_STATE_H
#define ORIEL_CHECK_STATE_H

#include "base/hash.h"
#include "check/history.h"
#include "check/letter.h"
#include "window/window.h"

typedef struct oriel_checker oriel_checker_t;
typedef struct oriel_watch oriel_watch_t;

/* A clock that never changes, which the operations between two acquires share. */
typedef struct oriel_frozen_clock {
    atomic_size_t references;
    uint64_t words[];
} oriel_frozen_clock_t;

/* A call that has been made and not completed. */
typedef struct oriel_outset {
    oriel_use_t use;
    oriel_site_t *site;
    oriel_frozen_clock_t *clock;
} oriel_outset_t;

/* What this rank, as an origin, has under way with one target. The turn guards it. */
typedef struct oriel_queue {
    oriel_list_t node; /* in the watch */
    oriel_watch_t *watch;
    int rank;
    oriel_list_t held; /* operations that have not been run */
    oriel_list_t open; /* operations whose buffers are in use */
    atomic_bool is_locked;
    oriel_outset_t lock;
    bool is_started;

    oriel_list_t due; /* in the checker, while there is a letter to send */
    oriel_letter_t letter;
    oriel_draft_t items;
    oriel_frozen_clock_t *items_clock; /* of the last item */
    bool is_post_unknown;              /* as the last answer has shown */
} oriel_queue_t;

/* The first bytes of this rank's part, as they were at its last fence or wait. */
typedef struct oriel_store_check {
    char *snapshot;
    bool *written; /* by operations since then */
    size_t size;
    atomic_bool is_valid;
} oriel_store_check_t;

/* The notifications that have left their clock at a counter's meeting point. */
typedef struct oriel_tally {
    uint64_t count;
    uint64_t place; /* of the latest one's origin */
    bool has_several_origins;
} oriel_tally_t;

/* After the meeting points' clocks come those of the counters before their latest notification. */
enum { ORIEL_WATCH_CLOCKS = ORIEL_POINT_COUNT + ORIEL_COUNTER_COUNT };

struct oriel_watch {
    oriel_list_t node; /* in the checker, under the turn */
    oriel_checker_t *checker;
    oriel_window_t *window;

    atomic_bool is_polled; /* the program has called oriel_sync() on it in a loop */
    atomic_int syncs;      /* that are under way */

    /* The turn guards these. */
    oriel_queue_t **queues; /* by rank; sparse, and NULL for a target that has not been used */
    oriel_list_t used_queues;
    size_t held_count;
    size_t held_bytes;
    uint64_t fences;
    unsigned syncs_in_row;
    uint64_t synced_at;             /* the tick at the end of the last oriel_sync() */
    oriel_style_t style;            /* of the access epoch that is open, or was last */
    oriel_site_t *access_site;      /* that opened it */
    oriel_site_t *_Atomic lock_all; /* the site of the one that is open, or NULL */
    bool lock_all_asserts_no_check;

    /* The checker's mutex guards these. */
    uint64_t *points; /* ORIEL_WATCH_CLOCKS clocks; sparse */
    oriel_tally_t tallies[ORIEL_COUNTER_COUNT];
    oriel_chapter_t chapter;
    oriel_site_t *post_site; /* of the one that is open, or NULL */
    uint64_t posted;         /* see oriel_answer_t */
    oriel_site_t *no_put;    /* that has promised so, or NULL */
    oriel_store_check_t stores;
};

enum { ORIEL_PATHS_MAX = 32 };

struct oriel_checker {
    oriel_net_t *net;
    const oriel_path_ops_t *paths[ORIEL_PATHS_MAX];
    bool is_hosted;
    int job_rank; /* or -1 */
    size_t clock_length;
    uint32_t place; /* of this rank in a clock */
    struct oriel_shadow *shadow;
    oriel_peer_t *_Atomic arbiter; /* see claim.h; or NULL */
    _Atomic uint64_t topics;

    pthread_mutex_t turn; /* recursive, as a wait may run the user's callbacks */
    oriel_list_t watches;
    oriel_list_t due;
    uint64_t *outgoing; /* the clock that letters carry */
    size_t due_bytes;
    bool is_releasing; /* some letter that is due leaves a clock, */
    bool is_acquiring; /* or fetches one */
    oriel_list_t tickets;
    uint64_t deadline; /* for answers once the context is closing, and 0 before */
    struct oriel_watchdog *watchdog;

    pthread_mutex_t mutex;
    uint64_t *clock;
    uint64_t *flagged; /* what the flags of polled windows stand for; the next tick takes it in */
    bool has_flagged;
    uint64_t *released;           /* the last that the host has been given */
    _Atomic uint64_t handed_on;   /* the last tick that other ranks may know of, but for flags */
    oriel_frozen_clock_t *frozen; /* the same but for this rank's ticks, or NULL */
    oriel_history_t history;
    oriel_list_t findings; /* that are yet to be printed */
    void *keys;            /* of findings; see finding.h */
};

static inline uint64_t *oriel_watch_point(const oriel_watch_t *watch, int point)
{
    return watch->points + (size_t)point * watch->checker->clock_length;
}

static inline uint64_t *oriel_watch_previous_point(const oriel_watch_t *watch, unsigned counter)
{
    return oriel_watch_point(watch, ORIEL_POINT_COUNT + (int)counter);
}

/* A member's rank in the job, or in the window where the host has not said. */
static inline int oriel_watch_job_rank(const oriel_watch_t *watch, int rank)
{
    int job_rank = oriel_port_identity(oriel_window_port(watch->window), rank).job_rank;
    return job_rank >= 0 ? job_rank : rank;
}

static inline int oriel_watch_own_rank(const oriel_watch_t *watch)
{
    return oriel_watch_job_rank(watch, oriel_window_rank(watch->window));
}

/* A new topic for an answer to come back on. */
static inline uint64_t oriel_checker_topic(oriel_checker_t *checker)
{
    return oriel_hash_number(ORIEL_HASH_SEED + ORIEL_AM_CHECK, ++checker->topics) | 1;
}

/* Where the user has called Oriel or its host. */
static inline oriel_site_t *oriel_checker_site(const oriel_checker_t *checker)
{
    const char *call = oriel_net_name_call(checker->net, oriel_call_current());
    return oriel_site_here(call != NULL ? call : oriel_call_current());
}

#endif
