#include "order.h"

#define ONE(buffer) buffer, 1, MPI_INT
#define EACH(buffer) buffer, ones, places, MPI_INT
#define SUM in, out, 1, MPI_INT, MPI_SUM
#define WAITED(call) (call, MPI_Wait(&request, MPI_STATUS_IGNORE))
#define TESTED(call) (call, test_until_done())
#define FREED(call) (call, comm != MPI_COMM_NULL ? MPI_Comm_free(&comm) : 0)

static int in[3] = {1, 1, 1};
static int out[3];
static const int ones[] = {1, 1, 1};
static const int places[] = {0, 1, 2};
static MPI_Request request;
static MPI_Comm comm;

static void test_until_done(void)
{
    for (int done = 0; !done;) {
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    }
}

static void from_root(void)
{
    ORDERS(1, 2, MPI_Bcast(ONE(out), 1, WORLD));
    RACES(2, 1, MPI_Bcast(ONE(out), 1, WORLD));
    RACES(0, 2, MPI_Bcast(ONE(out), 1, WORLD));
    ORDERS(1, 0, MPI_Scatter(ONE(in), ONE(out), 1, WORLD));
    RACES(0, 1, MPI_Scatter(ONE(in), ONE(out), 1, WORLD));
    ORDERS(2, 0, MPI_Scatterv(EACH(in), ONE(out), 2, WORLD));
    ORDERS(1, 2, TESTED(MPI_Ibcast(ONE(out), 1, WORLD, &request)));
    RACES(2, 1, WAITED(MPI_Ibcast(ONE(out), 1, WORLD, &request)));
    ORDERS(2, 1, WAITED(MPI_Iscatterv(EACH(in), ONE(out), 2, WORLD, &request)));
    RACES(2, 1, WAITED(MPI_Ibcast(NULL, 0, MPI_INT, 1, WORLD, &request)));
}

static void to_root(void)
{
    ORDERS(2, 1, MPI_Reduce(SUM, 1, WORLD));
    RACES(1, 2, MPI_Reduce(SUM, 1, WORLD));
    RACES(2, 0, MPI_Reduce(SUM, 1, WORLD));
    ORDERS(0, 2, MPI_Gather(ONE(in), ONE(out), 2, WORLD));
    RACES(2, 0, MPI_Gatherv(ONE(in), EACH(out), 2, WORLD));
    ORDERS(0, 1, TESTED(MPI_Ireduce(SUM, 1, WORLD, &request)));
    RACES(1, 0, TESTED(MPI_Igather(ONE(in), ONE(out), 1, WORLD, &request)));
    ORDERS(0, 2, MPI_Scan(SUM, WORLD));
    CHECK_EQUAL(out[0], rank + 1);
    RACES(2, 1, MPI_Scan(SUM, WORLD));
    ORDERS(1, 2, WAITED(MPI_Iexscan(SUM, WORLD, &request)));
    RACES(1, 0, MPI_Exscan(SUM, WORLD));
}

static void all_to_all(void)
{
    ORDERS(2, 1, MPI_Barrier(WORLD));
    RACES(2, 1, MPI_Barrier(MPI_COMM_SELF));
    ORDERS(1, 0, MPI_Allreduce(SUM, WORLD));
    CHECK_EQUAL(out[0], 3);
    ORDERS(0, 2, MPI_Allgather(ONE(in), ONE(out), WORLD));
    ORDERS(2, 0, MPI_Allgatherv(ONE(in), EACH(out), WORLD));
    ORDERS(1, 2, MPI_Alltoall(ONE(in), ONE(out), WORLD));
    ORDERS(2, 1, MPI_Alltoallv(EACH(in), EACH(out), WORLD));
    ORDERS(0, 1, MPI_Reduce_scatter(in, out, ones, MPI_INT, MPI_SUM, WORLD));
    ORDERS(1, 0, MPI_Reduce_scatter_block(SUM, WORLD));
    ORDERS(2, 0, TESTED(MPI_Ibarrier(WORLD, &request)));
    ORDERS(0, 1, WAITED(MPI_Iallreduce(SUM, WORLD, &request)));
#if HAS_LARGE_COUNTS
    ORDERS(0, 1, MPI_Allreduce_c(SUM, WORLD));
    ORDERS(2, 1, WAITED(MPI_Ibcast_c(ONE(out), 2, WORLD, &request)));
#endif

    /* A non-blocking call orders only what precedes its start and follows its end. */
    RACES(0, 1, MPI_Ibarrier(WORLD, &request));
    RACES(0, 1, MPI_Wait(&request, MPI_STATUS_IGNORE));
}

static void new_communicators(void)
{
    MPI_Group all = MPI_GROUP_NULL;
    MPI_Comm_group(WORLD, &all);
    ORDERS(2, 0, FREED(MPI_Comm_dup(WORLD, &comm)));
    ORDERS(2, 0, FREED(MPI_Comm_split(WORLD, rank > 0 ? rank : MPI_UNDEFINED, 0, &comm)));
    ORDERS(2, 0, FREED(MPI_Comm_create_group(WORLD, all, 0, &comm)));
    MPI_Group_free(&all);
    MPI_Comm_dup(WORLD, &comm);
    ORDERS(2, 0, MPI_Comm_disconnect(&comm));

    ORDERS(1, 2, TESTED(MPI_Comm_idup(WORLD, &comm, &request)));
    ORDERS(1, 2, FREED((send_to(1, 2, 0, comm), receive_from(2, 1, 0, comm))));

    MPI_Cart_create(WORLD, 1, (int[]){3}, ones, 0, &comm);
    ORDERS(1, 0, FREED(MPI_Neighbor_allgather(ONE(in), ONE(out), comm)));
}

/* One rank lets the duplication get ahead before the blocking calls, and the others do not. */
static void during_duplication(void)
{
    MPI_Comm parent = MPI_COMM_NULL;
    MPI_Comm_dup(WORLD, &parent);
    MPI_Comm_idup(parent, &comm, &request);
    for (int found = 0, polls = 0; rank == 0 && polls < 100; polls++) {
        MPI_Iprobe(1, 0, parent, &found, MPI_STATUS_IGNORE);
    }
    ORDERS(1, 2, MPI_Bcast(ONE(out), 1, parent));
    RACES(1, 2, MPI_Reduce(SUM, 1, parent));
    ORDERS(1, 2, MPI_Scan(SUM, parent));
    ORDERS(2, 0, MPI_Barrier(parent));
    FREED(test_until_done());
    MPI_Comm_free(&parent);
}

/* Ranks 0 and 1 are one group, and rank 2 the other. */
static void groups(void)
{
    MPI_Comm part = MPI_COMM_NULL;
    MPI_Comm_split(WORLD, rank / 2, 0, &part);
    ORDERS(1, 0, MPI_Barrier(part));
    RACES(1, 2, MPI_Barrier(part));
    ORDERS(1, 2, MPI_Intercomm_create(part, 0, WORLD, rank < 2 ? 2 : 0, 0, &comm));
    const int root = (int[]){MPI_PROC_NULL, MPI_ROOT, 1}[rank];
    ORDERS(1, 2, (send_to(1, 0, 0, comm), receive_from(2, MPI_ANY_SOURCE, 0, comm)));
    ORDERS(2, 1, MPI_Barrier(comm));
    ORDERS(1, 2, MPI_Bcast(ONE(out), root, comm));
    RACES(1, 0, MPI_Bcast(ONE(out), root, comm));
    ORDERS(2, 1, MPI_Reduce(SUM, root, comm));
    RACES(0, 1, MPI_Reduce(SUM, root, comm));
    MPI_Comm_free(&comm);
    MPI_Comm_free(&part);
}

static void files(void)
{
    const int mode = MPI_MODE_CREATE | MPI_MODE_RDWR;
    MPI_File file = MPI_FILE_NULL;
    ORDERS(2, 1, CHECK_CLASS(MPI_File_open(WORLD, "file", mode, MPI_INFO_NULL, &file), 0));
    ORDERS(1, 2, MPI_File_sync(file));
    ORDERS(0, 2, MPI_File_write_ordered_begin(file, ONE(in)));
    ORDERS(0, 2, MPI_File_write_ordered_end(file, in, MPI_STATUS_IGNORE));
    ORDERS(2, 1, MPI_File_write_at_all(file, 4 * (MPI_Offset)rank, ONE(in), MPI_STATUS_IGNORE));
    ORDERS(1, 0, MPI_File_read_all_begin(file, ONE(out)));
    ORDERS(1, 0, MPI_File_read_all_end(file, out, MPI_STATUS_IGNORE));
    ORDERS(2, 0, MPI_File_close(&file));
}

void collective_cases(void)
{
    from_root();
    to_root();
    all_to_all();
    during_duplication();
    new_communicators();
    groups();
    files();
}
