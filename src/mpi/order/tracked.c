#include "tracked.h"

#include "mpi/handles.h"

#include <stdlib.h>

static osc_handles_t requests;
static order_tracked_t *orphans;

order_tracked_t *order_tracked_create(const followed_call_t *call, const order_receive_t *posted)
{
    order_tracked_t *tracked = order_allocate(sizeof(*tracked));
    tracked->handle = MPI_REQUEST_NULL;
    tracked->call = call;
    if (posted != NULL) {
        tracked->posted = *posted;
        order_comm_hold(posted->comm);
    }
    return tracked;
}

void order_tracked_activate(order_tracked_t *tracked)
{
    tracked->is_active = true;
    tracked->receive = tracked->posted;
    order_receive_open(&tracked->receive);
}

order_tracked_t *order_tracked_find(MPI_Request handle)
{
    return osc_handles_find(&requests, OSC_KEY(handle));
}

/* Another thread may not yet have destroyed the last one that had this handle. */
void order_tracked_add(order_tracked_t *tracked, MPI_Request handle)
{
    tracked->handle = handle;
    osc_handles_remove(&requests, OSC_KEY(handle));
    if (!osc_handles_add(&requests, OSC_KEY(handle), tracked)) {
        order_out_of_memory();
    }
}

void order_tracked_deactivate(order_tracked_t *tracked)
{
    if (tracked->is_active && tracked->posted.comm != NULL) {
        order_receive_close(&tracked->receive);
    }
    order_exchange_abandon(&tracked->exchange);
    tracked->is_active = false;
}

static void forget(const order_tracked_t *tracked)
{
    if (order_tracked_find(tracked->handle) == tracked) {
        osc_handles_remove(&requests, OSC_KEY(tracked->handle));
    }
}

void order_tracked_destroy(order_tracked_t *tracked)
{
    order_tracked_deactivate(tracked);
    forget(tracked);
    if (tracked->posted.comm != NULL) {
        order_comm_drop(tracked->posted.comm);
    }
    free(tracked);
}

void order_tracked_orphan(order_tracked_t *tracked)
{
    forget(tracked);
    tracked->next = orphans;
    orphans = tracked;
}

static bool settle(order_tracked_t *orphan)
{
    int done = 0;
    MPI_Status status;
    if (HOST(Request_get_status)(orphan->handle, &done, &status) != MPI_SUCCESS) {
        order_lose(orphan->call->name, "it has failed");
        return true;
    }
    if (done) {
        order_receive_match(&orphan->receive, &status);
        order_receive_acquire(&orphan->receive, true);
    }
    return done;
}

void order_tracked_reap(bool all)
{
    order_tracked_t *orphan = orphans;
    orphans = NULL;
    for (order_tracked_t *next = NULL; orphan != NULL; orphan = next) {
        next = orphan->next;
        if (all || settle(orphan)) {
            MPI_Request handle = orphan->handle;
            order_tracked_destroy(orphan);
            (void)HOST(Request_free)(&handle);
        } else {
            order_tracked_orphan(orphan);
        }
    }
}
