#include "exchange.h"

#include "mpi/pmpi/progress.h"

#include <stdlib.h>
#include <string.h>

/* A parcel has what this rank gives, and then what it gets. Each is a clock and one more word. */
static int half(void)
{
    return (int)order_length + 1;
}

static order_parcel_t *fill(uint64_t word)
{
    order_parcel_t *parcel = order_parcel_create(2 * (size_t)half());
    order_release(parcel->words);
    parcel->words[order_length] = word;
    memcpy(parcel->words + half(), parcel->words, (size_t)half() * sizeof(word));
    return parcel;
}

/* The words are signed for the host, since MPICH's maximum of unsigned ones has been faulty. */
static int start(order_parcel_t *parcel, followed_kind_t kind, int root, MPI_Comm handle)
{
    uint64_t *mine = parcel->words;
    uint64_t *theirs = mine + half();
    MPI_Request *request = &parcel->request;
    switch (kind) {
    case FOLLOW_FROM_ROOT:
        return HOST(Ibcast)(theirs, half(), MPI_INT64_T, root, handle, request);
    case FOLLOW_TO_ROOT:
        return HOST(Ireduce)(mine, theirs, half(), MPI_INT64_T, MPI_MAX, root, handle, request);
    case FOLLOW_PREFIX:
        return HOST(Iscan)(mine, theirs, half(), MPI_INT64_T, MPI_MAX, handle, request);
    default:
        return HOST(Iallreduce)(mine, theirs, half(), MPI_INT64_T, MPI_MAX, handle, request);
    }
}

/* The same in the host's blocking calls, in which this rank does not poll. */
static int block(order_parcel_t *parcel, followed_kind_t kind, int root, MPI_Comm handle)
{
    uint64_t *mine = parcel->words;
    uint64_t *theirs = mine + half();
    switch (kind) {
    case FOLLOW_FROM_ROOT:
        return HOST(Bcast)(theirs, half(), MPI_INT64_T, root, handle);
    case FOLLOW_TO_ROOT:
        return HOST(Reduce)(mine, theirs, half(), MPI_INT64_T, MPI_MAX, root, handle);
    case FOLLOW_PREFIX:
        return HOST(Scan)(mine, theirs, half(), MPI_INT64_T, MPI_MAX, handle);
    default:
        return HOST(Allreduce)(mine, theirs, half(), MPI_INT64_T, MPI_MAX, handle);
    }
}

static bool is_valid(followed_kind_t kind, int root, const order_comm_t *comm)
{
    if (kind == FOLLOW_FROM_ROOT || kind == FOLLOW_TO_ROOT) {
        return (root >= 0 && root < comm->peer_count) ||
               (comm->is_inter && (root == MPI_ROOT || root == MPI_PROC_NULL));
    }
    return kind != FOLLOW_PREFIX || !comm->is_inter;
}

static bool acquires(followed_kind_t kind, int root, const order_comm_t *comm)
{
    bool is_root = root == (comm->is_inter ? MPI_ROOT : comm->rank);
    switch (kind) {
    case FOLLOW_FROM_ROOT:
        return !is_root && root != MPI_PROC_NULL;
    case FOLLOW_TO_ROOT:
        return is_root;
    case FOLLOW_PREFIX:
        return comm->rank > 0;
    default:
        return true;
    }
}

order_exchange_t order_exchange_start(const followed_call_t *call, int root, MPI_Comm handle)
{
    followed_kind_t kind = call->kind;
    const order_comm_t *comm = order_comm_require(call, handle);
    if (comm == NULL || comm->is_given_up || (comm->peer_count == 1 && !comm->is_inter) ||
        !is_valid(kind, root, comm)) {
        return (order_exchange_t){0};
    }
    order_parcel_t *parcel = fill(0);
    (void)(comm->must_block && call->form == FOLLOW_BLOCKING ? block : start)(parcel, kind, root,
                                                                              handle);
    return (order_exchange_t){call->name, parcel, acquires(kind, root, comm)};
}

void order_exchange_abandon(order_exchange_t *exchange)
{
    if (exchange->parcel != NULL) {
        order_parcel_abandon(exchange->parcel);
        exchange->parcel = NULL;
    }
}

/* A rank that acquires nothing still waits if it may, as others' clocks may travel through it. */
void order_exchange_finish(order_exchange_t *exchange, bool may_block)
{
    order_parcel_t *parcel = exchange->parcel;
    if (parcel != NULL && may_block) {
        (void)layer_wait_for_host(&parcel->request, MPI_STATUS_IGNORE);
    }
    if (parcel != NULL && exchange->acquires && !order_is_lost()) {
        if (order_await_request(&parcel->request)) {
            order_acquire(parcel->words + half());
        } else {
            order_lose(exchange->name, "the other ranks' clocks have not come");
        }
    }
    order_exchange_abandon(exchange);
}

uint64_t order_exchange_with_all(MPI_Comm handle, uint64_t word)
{
    int is_inter = 0;
    int size = 0;
    (void)PMPI_Comm_test_inter(handle, &is_inter);
    (void)PMPI_Comm_size(handle, &size);
    for (int rounds = is_inter ? 2 : size > 1; rounds > 0; rounds--) {
        order_parcel_t *parcel = fill(word);
        (void)start(parcel, FOLLOW_ALL_TO_ALL, 0, handle);
        (void)layer_wait_for_host(&parcel->request, MPI_STATUS_IGNORE);
        const uint64_t *theirs = parcel->words + half();
        order_acquire(theirs);
        word = theirs[order_length] > word ? theirs[order_length] : word;
        free(parcel);
    }
    return word;
}
