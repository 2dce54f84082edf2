#include "collective.h"

#include "mpi/handles.h"
#include "mpi/pmpi/collectives.h"
#include "mpi/pmpi/grequest.h"
#include "mpi/pmpi/request.h"
#include "tracked.h"

/* For each open file, a communicator of its ranks. */
static osc_handles_t files;

/* Hosts give one handle to many requests that are complete from the start. Open MPI must not make
 * progress here, but it has only one such handle. */
static bool may_be_shared(MPI_Request handle)
{
    int done = 0;
    if (LAYER_IDUP_EXCLUDES_OTHERS) {
        MPI_Request empty = MPI_REQUEST_NULL;
        (void)HOST(Isend)(NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, MPI_COMM_SELF, &empty);
        done = handle == empty;
        (void)HOST(Request_free)(&empty);
    } else {
        (void)HOST(Request_get_status)(handle, &done, MPI_STATUS_IGNORE);
    }
    return done;
}

static int make_unique(MPI_Request *handle)
{
    if (!may_be_shared(*handle)) {
        return MPI_SUCCESS;
    }
    int result = HOST(Wait)(handle, MPI_STATUS_IGNORE);
    if (result == MPI_SUCCESS) {
        layer_has_had_requests = true;
        result = layer_grequest_start(handle);
    }
    return result == MPI_SUCCESS ? PMPI_Grequest_complete(*handle) : result;
}

static int start(const followed_call_t *call, intptr_t *words, order_exchange_t *exchange)
{
    MPI_Request *handle = order_output(call, words);
    int result = order_pass(call, words);
    if (result == MPI_SUCCESS && exchange->parcel != NULL) {
        result = make_unique(handle);
    }
    if (result != MPI_SUCCESS || exchange->parcel == NULL) {
        order_exchange_abandon(exchange);
        return result;
    }
    pthread_mutex_lock(&order_lock);
    order_tracked_t *tracked = order_tracked_create(call, NULL);
    tracked->exchange = *exchange;
    tracked->is_active = true;
    order_tracked_add(tracked, *handle);
    pthread_mutex_unlock(&order_lock);
    return MPI_SUCCESS;
}

/* A root comes just before the communicator. Ranks wait for the clocks first, as they poll there.
 */
int order_follow_collective(const followed_call_t *call, intptr_t *words)
{
    int root = call->comm > 0 ? (int)words[call->comm - 1] : 0;
    order_exchange_t exchange = order_exchange_start(call, root, (MPI_Comm)words[call->comm]);
    if (call->form == FOLLOW_IMMEDIATE) {
        return start(call, words, &exchange);
    }
    order_exchange_finish(&exchange, true);
    return order_pass(call, words);
}

/* Open MPI can hang if collectives are added while several of these are under way. */
int order_follow_idup(const followed_call_t *call, intptr_t *words)
{
    order_comm_t *comm = order_comm_find((MPI_Comm)words[call->comm]);
    if (comm != NULL && comm->must_block) {
        order_lose(call->name, "an earlier one may still be using its communicator");
        comm->is_given_up = true;
    }
    int result = order_follow_collective(call, words);
    if (comm != NULL) {
        comm->must_block = LAYER_IDUP_EXCLUDES_OTHERS;
    }
    return result;
}

int order_follow_disconnect(const followed_call_t *call, intptr_t *words)
{
    const MPI_Comm *handle = order_output(call, words);
    if (handle != NULL) {
        order_exchange_t exchange = order_exchange_start(call, 0, *handle);
        order_exchange_finish(&exchange, true);
    }
    return order_pass(call, words);
}

int order_follow_new_comm(const followed_call_t *call, intptr_t *words)
{
    int result =
        call->kind == FOLLOW_SPLIT ? order_follow_collective(call, words) : order_pass(call, words);
    const MPI_Comm *handle = order_output(call, words);
    if (result != MPI_SUCCESS || *handle == MPI_COMM_NULL) {
        return result;
    }
    (void)order_comm_describe(*handle);
    order_comm_t *comm = order_comm_require(call, *handle);
    const order_comm_t *parent =
        call->kind == FOLLOW_SPLIT ? order_comm_find((MPI_Comm)words[call->comm]) : NULL;
    if (comm != NULL && parent != NULL && parent->is_given_up) {
        comm->is_given_up = true;
    } else if (comm != NULL) {
        comm->id = order_exchange_with_all(*handle, order_comm_propose_id());
    }
    return MPI_SUCCESS;
}

/* The communicator is split off, since a duplicate would run the program's attribute callbacks. */
int order_follow_file_open(const followed_call_t *call, intptr_t *words)
{
    MPI_Comm handle = (MPI_Comm)words[call->comm];
    const order_comm_t *comm = order_comm_require(call, handle);
    MPI_Comm members = MPI_COMM_NULL;
    if (comm == NULL || comm->is_inter || comm->peer_count == 1) {
        return order_pass(call, words);
    }
    int result = HOST(Comm_split)(handle, 0, 0, &members);
    if (result != MPI_SUCCESS) {
        return result;
    }
    (void)order_exchange_with_all(members, 0);
    result = order_pass(call, words);
    if (result != MPI_SUCCESS) {
        (void)PMPI_Comm_free(&members);
    } else if (!osc_handles_add(&files, OSC_KEY(*(MPI_File *)order_output(call, words)),
                                (void *)(intptr_t)members)) {
        order_out_of_memory();
    }
    return result;
}

int order_follow_file(const followed_call_t *call, intptr_t *words)
{
    bool closes = call->kind == FOLLOW_FILE_CLOSE;
    uintptr_t key = OSC_KEY(closes && words[0] != 0 ? *(MPI_File *)words[0] : (MPI_File)words[0]);
    void *found = osc_handles_find(&files, key);
    if (found != NULL) {
        MPI_Comm members = (MPI_Comm)(intptr_t)found;
        (void)order_exchange_with_all(members, 0);
        if (closes) {
            osc_handles_remove(&files, key);
            (void)PMPI_Comm_free(&members);
        }
    }
    return order_pass(call, words);
}
