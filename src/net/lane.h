/*
 * A lane is a UCP worker with its endpoints, staging memory and slots, and the lock that guards
 * them all. Threads on different lanes do not wait for each other. The direct path takes no lane.
 */
#ifndef ORIEL_NET_LANE_H
#define ORIEL_NET_LANE_H

#include "net/net.h"
#include "net/polling.h"
#include "net/staging.h"
#include "net/standby.h"

typedef enum oriel_task_result {
    ORIEL_TASK_DONE,
    ORIEL_TASK_ADVANCED, /* it is to run again, after the tasks that could not advance */
    ORIEL_TASK_BLOCKED
} oriel_task_result_t;

/* Work that a poll of the lane does, outside UCX's callbacks. It must not wait. */
typedef struct oriel_task {
    oriel_list_t node;
    oriel_task_result_t (*run)(struct oriel_task *task);
} oriel_task_t;

/* What UCX is given with each handler. */
typedef struct oriel_receiver {
    oriel_lane_t *lane;
    oriel_handler_t handler;
} oriel_receiver_t;

struct oriel_lane {
    pthread_mutex_t mutex;
    atomic_uint contenders;   /* threads that wait for the mutex */
    atomic_uint admissions;   /* how often one of them got it */
    atomic_bool in_use;       /* a wait has polled it since a thread of another lane looked */
    bool thread_was_last;     /* the progress thread has had the lock since the application did */
    bool thread_needs_recall; /* that thread sleeps, and would not soon wake by itself */
    bool misses_events;       /* an endpoint has a transport that would not wake it */
    bool in_handler;
    atomic_bool callbacks_due;
    atomic_uint host_polls; /* see host.h */
    unsigned failure_events_seen;
    oriel_standby_t standby;

    oriel_net_t *net;
    unsigned index;
    ucp_worker_h ucp;
    oriel_polling_t *polling;
    oriel_list_t sends;                /* tasks for the start of the next poll */
    oriel_list_t retries;              /* tasks for its end */
    struct oriel_mailboxes *mailboxes; /* NULL until a peer has offered one */
    unsigned busy_polls;
    uint64_t gathering_since; /* see oriel_lane_is_gathering() */
    uint64_t checked_at;      /* the time of the last liveness check */

    oriel_list_t endpoints;
    size_t closing_endpoints;
    oriel_staging_t staging; /* unless each endpoint has its own */
    oriel_pool_t slots;
    void *slot_memory;
    oriel_table_t links;
    oriel_list_t open_requests;
    oriel_list_t finished_requests;
    oriel_list_t orphans; /* see oriel_lane_adopt() */

    oriel_receiver_t receivers[ORIEL_AM_COUNT];
    ucp_address_t *address;
    size_t address_size;
    pthread_t thread;
    bool thread_running;
    atomic_bool thread_stopping;
    oriel_polling_t private_polling; /* of any lane but the first */
};

/* These two are the slow halves of oriel_lane_enter(). */
bool oriel_lane_lock_contended(oriel_lane_t *lane);
void oriel_lane_relieve_thread(oriel_lane_t *lane);

/*
 * Takes the lock for the application, and returns whether another of its threads was in the way. A
 * progress thread in a long sleep is woken, or it would miss a batch that the caller leaves open.
 */
static inline bool oriel_lane_enter(oriel_lane_t *lane)
{
    bool collided =
        ORIEL_UNLIKELY(pthread_mutex_trylock(&lane->mutex) != 0) && oriel_lane_lock_contended(lane);
    if (ORIEL_UNLIKELY(lane->thread_was_last)) {
        oriel_lane_relieve_thread(lane);
    }
    return collided;
}

/*
 * Takes the lock but lets such a thread sleep on, for a caller that may get by with mailboxes. To
 * wake the thread would cost an all-reduce on a node twenty times its own work.
 */
static inline void oriel_lane_borrow(oriel_lane_t *lane)
{
    if (ORIEL_UNLIKELY(pthread_mutex_trylock(&lane->mutex) != 0)) {
        oriel_lane_enter(lane);
    } else if (ORIEL_UNLIKELY(lane->thread_was_last) && !lane->thread_needs_recall) {
        oriel_lane_relieve_thread(lane);
    }
}

/* Makes a lock that may be borrowed as good as one that oriel_lane_enter() took. */
static inline void oriel_lane_claim(oriel_lane_t *lane)
{
    if (ORIEL_UNLIKELY(lane->thread_was_last)) {
        oriel_lane_relieve_thread(lane);
    }
}

/*
 * Keeps messages from waking a progress thread that stands by, until the caller, who polls for
 * them, leaves the lane. A thread that is being recalled must hear that first.
 */
static inline void oriel_lane_mute(oriel_lane_t *lane)
{
    if (ORIEL_UNLIKELY(oriel_standby_is_on(&lane->standby)) && !lane->standby.muted &&
        !lane->thread_needs_recall) {
        oriel_standby_mute(&lane->standby);
    }
}

static inline void oriel_lane_leave(oriel_lane_t *lane)
{
    if (ORIEL_UNLIKELY(lane->standby.muted) && lane->standby.waits == 0) {
        oriel_standby_unmute(&lane->standby);
    }
    pthread_mutex_unlock(&lane->mutex);
}

/* For a thread that only wants to poll, and so gives way to any thread that has work. */
bool oriel_lane_try_enter(oriel_lane_t *lane);

/* Waits, without the lock, until a thread that wants the lock has had it. */
void oriel_lane_let_contender_in(oriel_lane_t *lane);

/* While all lanes are locked, no message or transfer touches memory. */
void oriel_lanes_pause(oriel_net_t *net);
void oriel_lanes_resume(oriel_net_t *net);

static inline oriel_net_t *oriel_lane_net(const oriel_lane_t *lane)
{
    return lane->net;
}

static inline unsigned oriel_lane_index(const oriel_lane_t *lane)
{
    return lane->index;
}

/* The lane with that index has been opened. */
static inline oriel_lane_t *oriel_lane_at(const oriel_net_t *net, unsigned index)
{
    return net->lanes[index];
}

/* The calls below need the lock. */

static inline oriel_pool_t *oriel_lane_slots(oriel_lane_t *lane)
{
    return &lane->slots;
}

static inline oriel_table_t *oriel_lane_links(oriel_lane_t *lane)
{
    return &lane->links;
}

static inline bool oriel_lane_is_in_handler(const oriel_lane_t *lane)
{
    return lane->in_handler;
}

/* Keeps an allocation that UCX may yet write to until the lane closes. It starts with `node`. */
static inline void oriel_lane_adopt(oriel_lane_t *lane, oriel_list_t *node)
{
    oriel_list_append(&lane->orphans, node);
}

static inline void oriel_task_init(oriel_task_t *task, oriel_task_result_t (*run)(oriel_task_t *))
{
    oriel_list_init(&task->node);
    task->run = run;
}

static inline void oriel_task_cancel(oriel_task_t *task)
{
    oriel_list_remove(&task->node);
}

/* Has the next poll run the task, which is not scheduled, before it looks for messages. */
static inline void oriel_lane_schedule_send(oriel_lane_t *lane, oriel_task_t *task)
{
    oriel_list_append(&lane->sends, &task->node);
}

/* Has each poll run the task after it has looked for messages, until the task is done. */
static inline void oriel_lane_schedule(oriel_lane_t *lane, oriel_task_t *task)
{
    if (!oriel_list_is_linked(&task->node)) {
        oriel_list_append(&lane->retries, &task->node);
    }
}

/* Runs each scheduled task once, and returns how many got anywhere. */
unsigned oriel_lane_run_tasks(oriel_lane_t *lane);

#endif
