#include "comm.h"

#include <stdlib.h>
#include <string.h>

static int keyval = MPI_KEYVAL_INVALID;
static MPI_Group world;
static int world_rank;
static int world_size;
static _Atomic uint64_t proposals;

static size_t size_for(int peer_count)
{
    return sizeof(order_comm_t) + (size_t)peer_count * sizeof(int);
}

/* The finalizer of SplitMix64. */
static uint64_t mix(uint64_t word)
{
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9;
    word = (word ^ word >> 27) * 0x94D049BB133111EB;
    return word ^ word >> 31;
}

/* All ranks duplicate a communicator in the same order, so they need not talk to agree on ids. */
static int duplicate(MPI_Comm handle, int key, void *arg, void *value, void *copy_p, int *copied_p)
{
    (void)handle;
    (void)key;
    (void)arg;
    order_comm_t *comm = value;
    order_comm_t *copy = order_allocate(size_for(comm->peer_count));
    *copy = (order_comm_t){.users = 1,
                           .id = mix(mix(comm->id) + ++comm->duplicates),
                           .is_inter = comm->is_inter,
                           .is_given_up = comm->is_given_up,
                           .rank = comm->rank,
                           .peer_count = comm->peer_count};
    memcpy(copy->peers, comm->peers, (size_t)comm->peer_count * sizeof(int));
    *(void **)copy_p = copy;
    *copied_p = 1;
    return MPI_SUCCESS;
}

static int forget(MPI_Comm handle, int key, void *value, void *arg)
{
    (void)handle;
    (void)key;
    (void)arg;
    order_comm_drop(value);
    return MPI_SUCCESS;
}

void order_comms_open(void)
{
    (void)PMPI_Comm_create_keyval(duplicate, forget, &keyval, NULL);
    (void)PMPI_Comm_group(MPI_COMM_WORLD, &world);
    (void)PMPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    (void)PMPI_Comm_size(MPI_COMM_WORLD, &world_size);
    (void)order_comm_describe(MPI_COMM_WORLD);
    (void)order_comm_describe(MPI_COMM_SELF); /* It carries no clocks, so its id is not used. */
}

void order_comms_close(void)
{
    (void)HOST(Group_free)(&world);
    (void)PMPI_Comm_free_keyval(&keyval);
}

/* Frees @p group. Returns NULL if one of its members is not in MPI_COMM_WORLD. */
static order_comm_t *list_members(MPI_Group group)
{
    int count = 0;
    (void)PMPI_Group_size(group, &count);
    order_comm_t *comm = order_allocate(size_for(count));
    int *ranks = order_allocate((size_t)count * sizeof(*ranks));
    for (int rank = 0; rank < count; rank++) {
        ranks[rank] = rank;
    }
    bool is_known =
        PMPI_Group_translate_ranks(group, count, ranks, world, comm->peers) == MPI_SUCCESS;
    for (int rank = 0; rank < count; rank++) {
        is_known &= comm->peers[rank] != MPI_UNDEFINED;
    }
    free(ranks);
    (void)HOST(Group_free)(&group);
    if (!is_known) {
        free(comm);
        return NULL;
    }
    comm->peer_count = count;
    return comm;
}

order_comm_t *order_comm_describe(MPI_Comm handle)
{
    int is_inter = 0;
    MPI_Group group = MPI_GROUP_NULL;
    (void)PMPI_Comm_test_inter(handle, &is_inter);
    (void)PMPI_Comm_group(handle, &group);
    order_comm_t *comm = list_members(group);
    if (comm != NULL && is_inter) {
        free(comm);
        (void)PMPI_Comm_remote_group(handle, &group);
        comm = list_members(group);
    }
    if (comm != NULL) {
        comm->users = 1;
        comm->is_inter = is_inter;
        (void)PMPI_Comm_rank(handle, &comm->rank);
        (void)PMPI_Comm_set_attr(handle, keyval, comm);
    }
    return comm;
}

uint64_t order_comm_propose_id(void)
{
    return ++proposals * (uint64_t)world_size + (uint64_t)world_rank;
}

order_comm_t *order_comm_find(MPI_Comm handle)
{
    order_comm_t *comm = NULL;
    int found = 0;
    if (handle != MPI_COMM_NULL) {
        (void)PMPI_Comm_get_attr(handle, keyval, &comm, &found);
    }
    return found ? comm : NULL;
}

order_comm_t *order_comm_require(const followed_call_t *call, MPI_Comm handle)
{
    order_comm_t *comm = order_comm_find(handle);
    if (comm == NULL && handle != MPI_COMM_NULL) {
        order_lose(call->name, "its communicator reaches beyond MPI_COMM_WORLD");
    }
    return comm;
}

void order_comm_hold(order_comm_t *comm)
{
    comm->users++;
}

void order_comm_drop(order_comm_t *comm)
{
    if (--comm->users == 0) {
        free(comm);
    }
}
