/* This rank's clock, and what the other files of this folder share. */
#ifndef ORIEL_MPI_ORDER_CLOCK_H
#define ORIEL_MPI_ORDER_CLOCK_H

#include "mpi/followed.h"
#include "mpi/pmpi/serve.h"

#include <pthread.h>

/* Words that the host sends or fills. */
typedef struct order_parcel {
    struct order_parcel *next;
    MPI_Request request;
    uint64_t words[];
} order_parcel_t;

/* How many words a clock has; 0 while no clocks are passed. */
OSC_HIDDEN extern _Atomic size_t order_length;

/* Guards the lists of this folder. It is recursive, since a host's progress may call MPI. */
OSC_HIDDEN extern pthread_mutex_t order_lock;

/* Ends the job, since other ranks would wait for this one's clock. */
__attribute__((noreturn)) void order_out_of_memory(void);

/* Zeroed memory, or else that. */
__attribute__((returns_nonnull)) void *order_allocate(size_t size);
order_parcel_t *order_parcel_create(size_t word_count);

/* Frees @p parcel once its request is complete. */
void order_parcel_abandon(order_parcel_t *parcel);

/* The first frees some of the abandoned parcels, and the second waits for all. */
void order_parcels_tidy(void);
void order_parcels_finish(void);

void order_release(uint64_t *clock);
void order_acquire(const uint64_t *clock);

/* The group of MPI_COMM_WORLD, or NULL. */
OSC_HIDDEN extern oriel_group_t *order_world;

/* A synchronous send ends only after its receive has been posted. The receiver calls the first
 * before it posts any, and the sender the second after the end. */
void order_release_to_senders(void);
void order_acquire_from_receiver(int world_rank);

/* The call PMPI_X of this @p name may have ordered ranks, but there is no clock for that.
 * The first time, it warns with the @p reason, unless that is NULL. */
void order_lose(const char *name, const char *reason);

/* Whether that has happened. It lasts, so this rank then has no use for clocks. */
bool order_is_lost(void);

/* Serves windows until @p done returns non-zero. Returns false if that takes very long. */
bool order_await(int (*done)(void *arg), void *arg);
bool order_await_request(MPI_Request *request);

/* Makes the call that the program asked for. */
static inline int order_pass(const followed_call_t *call, const intptr_t *words)
{
    return followed_invoke(call->next, words);
}

/* Its last argument, which is where a request, a status or a new handle goes. */
static inline void *order_output(const followed_call_t *call, const intptr_t *words)
{
    return (void *)words[call->count - 1];
}

#endif
