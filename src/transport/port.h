/* A window's place on the worker: its address, and its traffic with each rank. Needs the lock. */
#ifndef ORIEL_TRANSPORT_PORT_H
#define ORIEL_TRANSPORT_PORT_H

#include "transport/wait.h"
#include "transport/wire.h"

typedef struct oriel_link oriel_link_t;
typedef struct oriel_inbox oriel_inbox_t;
typedef struct oriel_port oriel_port_t;

/*
 * Applies the records that are left in `reader`. If one cannot be applied yet, it leaves the reader
 * at that record and returns false, to be called again later. It never waits.
 */
typedef bool (*oriel_serve_t)(oriel_inbox_t *inbox, oriel_reader_t *reader);

/* Both are made on first use. */
typedef struct oriel_channel {
    oriel_link_t *_Atomic link; /* what we send to that rank */
    oriel_inbox_t *inbox;       /* what it sends to us */
} oriel_channel_t;

struct oriel_port {
    oriel_worker_t *worker;
    uint64_t id; /* an index and a generation, so that a late message cannot reach a newer port */
    int rank;
    int size;
    oriel_peer_t *const *peers;
    oriel_serve_t serve;
    oriel_channel_t *channels;
    atomic_bool poisoned; /* a member has failed: nothing more is sent or served */
    void (*on_poisoned)(oriel_port_t *port); /* or NULL */
    _Atomic uint64_t *waited;                /* the profile's time for each cause, or NULL */

    oriel_list_t dirty_links; /* those with something for a flush to complete or to report */
    atomic_size_t dirty_count;
    size_t refusals; /* links with a refusal to report */
    oriel_list_t operations;
    uint64_t tickets;
    atomic_bool tested; /* since the last roll call, by a call that does not wait */
    uint64_t clock;     /* orders links turning dirty against flushes */
};

/* The worker's ports, by index. */
typedef struct oriel_port_table {
    struct oriel_port_entry *entries;
    uint32_t count;
    uint32_t capacity;
    uint32_t free_plus_one; /* the first free entry, or 0 for none */
} oriel_port_table_t;

oriel_status_t oriel_port_open(oriel_port_t *port, oriel_worker_t *worker, int rank, int size,
                               oriel_peer_t *const *peers, oriel_serve_t serve);

/* Drops whatever is still outstanding. */
void oriel_port_close(oriel_port_t *port);

/* NULL unless the port is open and `rank` is in its group. */
oriel_port_t *oriel_port_find(const oriel_worker_t *worker, uint64_t id, uint32_t rank);

/* The open port after `port`, or the first if that is NULL; NULL after the last. */
oriel_port_t *oriel_port_next(const oriel_worker_t *worker, const oriel_port_t *port);

/* Poisons the port if a member has failed. */
void oriel_port_notice_failures(oriel_port_t *port);

/* Ends what a poisoned port would otherwise wait for, and drops the batches that it holds. */
void oriel_port_give_up(oriel_port_t *port);

static inline bool oriel_port_is_poisoned(const oriel_port_t *port)
{
    return atomic_load_explicit(&port->poisoned, memory_order_acquire);
}

/* Fails if a member has. Does not need the lock. */
static inline oriel_status_t oriel_port_check(const oriel_port_t *port)
{
    return ORIEL_UNLIKELY(oriel_port_is_poisoned(port))
               ? oriel_members_check(port->peers, port->size)
               : ORIEL_OK;
}

/* What a call that only tests does in place of a wait. Must not have the lock. */
oriel_status_t oriel_port_glance(oriel_port_t *port);

/* A wait that ends if any member fails. Does not need the lock. */
static inline oriel_wait_t oriel_port_wait(const oriel_port_t *port, oriel_cause_t cause, int rank)
{
    return (oriel_wait_t){.worker = port->worker,
                          .members = port->peers,
                          .size = port->size,
                          .poisoned = &port->poisoned,
                          .cause = cause,
                          .rank = rank,
                          .port_id = port->id,
                          .waited = port->waited != NULL ? &port->waited[cause] : NULL};
}

/* One that ends only if `rank` fails. */
static inline oriel_wait_t oriel_port_wait_for_survivor(const oriel_port_t *port,
                                                        oriel_cause_t cause, int rank)
{
    oriel_wait_t wait = oriel_port_wait(port, cause, rank);
    wait.members = &port->peers[rank];
    wait.size = 1;
    wait.poisoned = NULL;
    return wait;
}

#endif
