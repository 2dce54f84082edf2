/*
 * A context's UCP worker and all that hangs on it. One lock guards it: peers, links, inboxes and
 * pools. Handlers run with that lock, on whichever thread polls. The direct path never takes it.
 */
#ifndef ORIEL_TRANSPORT_WORKER_H
#define ORIEL_TRANSPORT_WORKER_H

#include "base/settings.h"
#include "base/spin.h"
#include "memory/heap.h"
#include "transport/failure.h"
#include "transport/inquiry.h"
#include "transport/progress_thread.h"
#include "transport/receive.h"
#include "transport/roll_call.h"

struct oriel_worker {
    ucp_worker_h ucp;
    pthread_mutex_t mutex;
    atomic_uint contenders; /* threads that wait for the mutex */
    atomic_uint admissions; /* how often one of them got it */
    oriel_progress_thread_t thread;
    oriel_presence_t *presence;
    bool in_handler;
    oriel_receiver_t receivers[ORIEL_AM_COUNT];
    oriel_mailboxes_t mailboxes;

    oriel_list_t open_links; /* with a batch that has not been sent */
    oriel_list_t flushing_links;
    oriel_list_t stalled_inboxes;
    oriel_list_t open_requests;
    oriel_list_t finished_requests;
    atomic_bool callbacks_due;
    atomic_bool crowded; /* more ranks than CPUs on this machine */
    atomic_uint failures;
    unsigned failures_settled;
    bool gives_grace; /* to a peer that has failed, which the next roll calls must sever */
    bool has_chores;  /* that a handler left, since they may connect */
    bool others_part; /* a peer closes its context without the launcher's help */
    bool disconnected;
    uint64_t roll_called_at;

    oriel_port_table_t ports;
    oriel_pool_t slots;
    oriel_staging_t staging; /* unless each endpoint has its own */
    size_t packets_per_peer;
    oriel_list_t notes;
    oriel_list_t inquiries;
    oriel_list_t peers;
    void *peer_index;
    oriel_census_t census;
    size_t closing_endpoints;

    /* Constant once the worker is open. */
    const oriel_settings_t *settings;
    oriel_heap_t *heap;
    void (*host_progress)(void *arg);
    void *host_progress_arg;
    const oriel_log_t *log;
    void (*report_stall)(const oriel_wait_t *wait);
    oriel_standing_t (*describe_port)(oriel_port_t *port);
    oriel_block_t *presence_block;
    oriel_location_t location;
    ucp_address_t *address;
    size_t address_size;
};

static inline bool oriel_peer_is_self(const oriel_peer_t *peer)
{
    return peer->id == peer->worker->presence->id;
}

/* The caller has zeroed the worker and set its settings, heap, log and handlers. */
oriel_status_t oriel_worker_open(oriel_worker_t *worker);

/* Stops the thread and closes the endpoints. Every port has been closed. */
void oriel_worker_disconnect(oriel_worker_t *worker);

/* Follows oriel_worker_disconnect(). */
void oriel_worker_close(oriel_worker_t *worker);

void oriel_worker_lock_contended(oriel_worker_t *worker);

/* For the progress thread; the application's threads enter instead. */
static inline void oriel_worker_lock(oriel_worker_t *worker)
{
    if (ORIEL_UNLIKELY(pthread_mutex_trylock(&worker->mutex) != 0)) {
        oriel_worker_lock_contended(worker);
    }
}

/* The thread must not sleep through what the application may now leave behind, a batch say. */
static inline void oriel_worker_enter(oriel_worker_t *worker)
{
    oriel_worker_lock(worker);
    if (ORIEL_UNLIKELY(worker->thread.armed)) {
        oriel_progress_thread_recall(worker);
    }
}

static inline void oriel_worker_leave(oriel_worker_t *worker)
{
    pthread_mutex_unlock(&worker->mutex);
}

/* For those who only want to poll, and so give way to any thread that has work. */
bool oriel_worker_try_enter(oriel_worker_t *worker);

/* Without the lock: waits until a thread that wants it has had it. */
void oriel_worker_let_contender_in(oriel_worker_t *worker);

/* Needs the lock. Sends open batches and handles what has arrived; returns how many events. */
unsigned oriel_worker_serve(oriel_worker_t *worker);

/* The same from the application, which keeps the progress thread out of the way. */
unsigned oriel_worker_poll(oriel_worker_t *worker);

/* Without the lock: polls unless another thread is at it, and runs the callbacks that are due. */
unsigned oriel_worker_progress(oriel_worker_t *worker);

#endif
