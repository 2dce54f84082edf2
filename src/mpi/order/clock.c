#include "clock.h"

#include "mpi/context.h"
#include "mpi/error.h"
#include "mpi/pmpi/progress.h"

#include <stdlib.h>

enum { PATIENCE_SECONDS = 10, FIRST_SWEEP = 16 };

_Atomic size_t order_length;
pthread_mutex_t order_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

oriel_group_t *order_world;

static atomic_bool is_lost;

static struct {
    order_parcel_t *list;
    size_t count;
    size_t kept; /* by the last sweep */
} abandoned;

void order_out_of_memory(void)
{
    osc_warn("the race checker has run out of memory");
    abort();
}

void *order_allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (memory == NULL) {
        order_out_of_memory();
    }
    return memory;
}

order_parcel_t *order_parcel_create(size_t word_count)
{
    order_parcel_t *parcel = order_allocate(sizeof(*parcel) + word_count * sizeof(uint64_t));
    parcel->request = MPI_REQUEST_NULL;
    return parcel;
}

static int is_complete(void *request)
{
    int done = 0;
    return HOST(Test)(request, &done, MPI_STATUS_IGNORE) != MPI_SUCCESS || done;
}

static void keep(order_parcel_t *parcel)
{
    parcel->next = abandoned.list;
    abandoned.list = parcel;
    abandoned.count++;
}

/* Returns whether none is left. */
static int sweep(void *arg)
{
    (void)arg;
    pthread_mutex_lock(&order_lock);
    order_parcel_t *parcel = abandoned.list;
    abandoned.list = NULL;
    abandoned.count = 0;
    for (order_parcel_t *next = NULL; parcel != NULL; parcel = next) {
        next = parcel->next;
        if (is_complete(&parcel->request)) {
            free(parcel);
        } else {
            keep(parcel);
        }
    }
    abandoned.kept = abandoned.count;
    bool is_empty = abandoned.count == 0;
    pthread_mutex_unlock(&order_lock);
    return is_empty;
}

void order_parcel_abandon(order_parcel_t *parcel)
{
    pthread_mutex_lock(&order_lock);
    keep(parcel);
    pthread_mutex_unlock(&order_lock);
}

/* The list doubles between two sweeps, so each parcel costs a few tests. */
void order_parcels_tidy(void)
{
    pthread_mutex_lock(&order_lock);
    if (abandoned.count >= 2 * abandoned.kept + FIRST_SWEEP) {
        (void)sweep(NULL);
    }
    pthread_mutex_unlock(&order_lock);
}

void order_parcels_finish(void)
{
    layer_serve_until(sweep, NULL);
}

void order_release(uint64_t *clock)
{
    (void)oriel_clock_release(osc_context, clock);
}

void order_acquire(const uint64_t *clock)
{
    (void)oriel_clock_acquire(osc_context, clock);
}

void order_release_to_senders(void)
{
    uint64_t *clock = order_allocate(order_length * sizeof(*clock));
    order_release(clock);
    free(clock);
}

void order_acquire_from_receiver(int world_rank)
{
    if (oriel_clock_acquire_from(order_world, world_rank) != ORIEL_OK) {
        order_lose("PMPI_Ssend", "Oriel cannot reach the receiver");
    }
}

void order_lose(const char *name, const char *reason)
{
    if (osc_context != NULL) {
        order_acquire(NULL);
    }
    if (!atomic_exchange(&is_lost, true) && reason != NULL) {
        osc_warn("warning: the race checker cannot follow the order that %s gives, as %s. From "
                 "here on it may miss races between ranks.",
                 name + 1, reason);
    }
}

bool order_is_lost(void)
{
    return is_lost;
}

typedef struct wait {
    int (*done)(void *arg);
    void *arg;
    double deadline;
    bool is_done;
} wait_t;

static int is_over(void *arg)
{
    wait_t *wait = arg;
    bool is_late = PMPI_Wtime() > wait->deadline;
    wait->is_done = wait->done(wait->arg);
    return wait->is_done || is_late;
}

bool order_await(int (*done)(void *arg), void *arg)
{
    wait_t wait = {done, arg, PMPI_Wtime() + PATIENCE_SECONDS, false};
    layer_serve_until(is_over, &wait);
    return wait.is_done;
}

bool order_await_request(MPI_Request *request)
{
    return order_await(is_complete, request);
}
