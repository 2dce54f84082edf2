/* Unless a case says otherwise, rank 0 sends to rank 1. */
#include "order.h"

#define ON(who, calls) (rank == (who) ? (void)(calls) : (void)0)
#define NOTHING NULL, 0, MPI_INT
#define IGNORED MPI_STATUS_IGNORE

typedef enum way { WAIT, WAITALL, WAITANY, WAITSOME, TEST, TESTALL, TESTANY, TESTSOME, ASK } way_t;

/* The first is always null. */
static MPI_Request requests[3];

static void post(int index, int source, int tag)
{
    ON(1, MPI_Irecv(NOTHING, source, tag, WORLD, &requests[index]));
}

static void wait_for(int index)
{
    MPI_Wait(&requests[index], IGNORED);
}

static bool try_to_complete(way_t way, MPI_Status *statuses)
{
    int done = 1;
    int indices[2];
    switch (way) {
    case WAIT:
        return MPI_Wait(&requests[1], statuses) == MPI_SUCCESS;
    case WAITALL:
        return MPI_Waitall(2, requests, statuses) == MPI_SUCCESS;
    case WAITANY:
        return MPI_Waitany(2, requests, indices, statuses) == MPI_SUCCESS;
    case WAITSOME:
        return MPI_Waitsome(2, requests, &done, indices, statuses) == MPI_SUCCESS;
    case TEST:
        return MPI_Test(&requests[1], &done, statuses) == MPI_SUCCESS && done;
    case TESTALL:
        return MPI_Testall(2, requests, &done, statuses) == MPI_SUCCESS && done;
    case TESTANY:
        return MPI_Testany(2, requests, indices, &done, statuses) == MPI_SUCCESS && done;
    case TESTSOME:
        return MPI_Testsome(2, requests, &done, indices, statuses) == MPI_SUCCESS && done;
    default:
        return MPI_Request_get_status(requests[1], &done, statuses) == MPI_SUCCESS && done;
    }
}

static void receive_anything(way_t way, MPI_Status *statuses)
{
    post(1, MPI_ANY_SOURCE, MPI_ANY_TAG);
    send_to(0, 1, 7, WORLD);
    while (rank == 1 && !try_to_complete(way, statuses)) {
    }
}

static void completions(void)
{
    for (way_t way = WAIT; way <= ASK; way++) {
        MPI_Status statuses[2];
        ORDERS(0, 1, receive_anything(way, statuses));
        CHECK(rank != 1 || statuses[way == WAITALL || way == TESTALL].MPI_TAG == 7);
        wait_for(1);
        ORDERS(0, 1, receive_anything(way, IGNORED));
        wait_for(1);
    }
    RACES(1, 0, receive_anything(WAIT, IGNORED));
    RACES(0, 1, (post(1, 0, 0), send_to(0, 1, 0, WORLD)));
    wait_for(1);
}

static void send_by(int (*send)(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *))
{
    ON(0, send(NOTHING, 1, 0, WORLD, &requests[1]));
    receive_from(1, 0, 0, WORLD);
    wait_for(1);
}

static void swap(void)
{
    ON(0, MPI_Sendrecv(NOTHING, 1, 3, NOTHING, 1, 4, WORLD, IGNORED));
    ON(1, MPI_Sendrecv_replace(NOTHING, 0, 4, MPI_ANY_SOURCE, 3, WORLD, IGNORED));
}

static void shift(void)
{
    int next = rank < 2 ? rank + 1 : MPI_PROC_NULL;
    MPI_Sendrecv(NOTHING, next, 0, NOTHING, rank > 0 ? rank - 1 : MPI_PROC_NULL, 0, WORLD, IGNORED);
}

static void modes(void)
{
    static char buffer[4 * MPI_BSEND_OVERHEAD];
    MPI_Buffer_attach(buffer, sizeof(buffer));
    ORDERS(0, 1, pass(0, 1));
    RACES(1, 0, pass(0, 1));
    RACES(0, 2, pass(0, 1));
    ORDERS(0, 2, (pass(0, 1), pass(1, 2)));
    RACES(0, 2, (pass(1, 2), pass(0, 1)));
    ORDERS(0, 1, (ON(0, MPI_Bsend(NOTHING, 1, 0, WORLD)), receive_from(1, 0, 0, WORLD)));
    ORDERS(0, 1, send_by(MPI_Isend));
    ORDERS(0, 1, send_by(MPI_Ibsend));
    RACES(1, 0, send_by(MPI_Isend));
    ORDERS(0, 1, (post(1, 0, 0), pass(1, 0), ON(0, MPI_Rsend(NOTHING, 1, 0, WORLD)), wait_for(1)));
    ORDERS(0, 1, swap());
    ORDERS(1, 0, swap());
    ORDERS(1, 2, shift());
    RACES(0, 2, shift());
    RACES(0, 1, MPI_Sendrecv(NOTHING, rank, 0, NOTHING, rank, 0, WORLD, IGNORED));
#if HAS_LARGE_COUNTS
    ORDERS(0, 1, (ON(0, MPI_Send_c(NOTHING, 1, 0, WORLD)), receive_from(1, 0, 0, WORLD)));
    ORDERS(0, 1, (send_to(0, 1, 0, WORLD), ON(1, MPI_Recv_c(NOTHING, 0, 0, WORLD, IGNORED))));
    ON(1, MPI_Isendrecv(NOTHING, 2, 0, NOTHING, 0, 0, WORLD, &requests[1]));
    ORDERS(0, 1, (send_to(0, 1, 0, WORLD), receive_from(2, 1, 0, WORLD), wait_for(1)));
#endif
}

static void persistent_requests(void)
{
    ON(0, MPI_Send_init(NOTHING, 1, 0, WORLD, &requests[1]));
    ON(1, MPI_Recv_init(NOTHING, MPI_ANY_SOURCE, 0, WORLD, &requests[1]));
    ON(2, MPI_Recv_init(NOTHING, MPI_PROC_NULL, 0, WORLD, &requests[1]));
    ORDERS(0, 1, (MPI_Start(&requests[1]), wait_for(1)));
    RACES(0, 1, wait_for(1));
    ORDERS(0, 1, (MPI_Startall(1, &requests[1]), wait_for(1)));
    RACES(1, 0, (MPI_Start(&requests[1]), wait_for(1)));
    MPI_Request_free(&requests[1]);
}

static void probe(bool blocks)
{
    int found = rank != 1 || (blocks && MPI_Probe(0, MPI_ANY_TAG, WORLD, IGNORED) == MPI_SUCCESS);
    while (!found) {
        MPI_Iprobe(MPI_ANY_SOURCE, 0, WORLD, &found, IGNORED);
    }
}

static void match(bool blocks, MPI_Message *message)
{
    int found = rank != 1 || (blocks && MPI_Mprobe(0, 0, WORLD, message, IGNORED) == MPI_SUCCESS);
    while (!found) {
        MPI_Improbe(0, 0, WORLD, &found, message, IGNORED);
    }
}

static void probes(void)
{
    for (int blocks = 0; blocks < 2; blocks++) {
        MPI_Message message = MPI_MESSAGE_NULL;
        ORDERS(0, 1, (send_to(0, 1, 0, WORLD), probe(blocks)));
        receive_from(1, 0, 0, WORLD);
        ORDERS(0, 1, (send_to(0, 1, 0, WORLD), match(blocks, &message)));
        ON(1, MPI_Mrecv(NOTHING, &message, IGNORED));
    }
    send_to(0, 1, 0, WORLD);
    RACES(0, 1, (probe(true), probe(false), pass(0, 1)));
    receive_from(1, 0, 0, WORLD);
}

/* One message leaves before the first put, and one after it. */
static void two_messages(void)
{
    send_to(0, 1, 0, WORLD);
    RACES(0, 1, pass(0, 1));
    receive_from(1, 0, 0, WORLD);

    send_to(0, 1, 1, WORLD);
    ORDERS(0, 1, pass(0, 1));
    receive_from(1, 0, 1, WORLD);

    post(1, 0, 0), post(2, 0, 0), send_to(0, 1, 0, WORLD);
    ORDERS(0, 1, (send_to(0, 1, 0, WORLD), wait_for(2)));
    wait_for(1);

    post(1, 0, 0), post(2, 0, 0), send_to(0, 1, 0, WORLD);
    RACES(0, 1, (send_to(0, 1, 0, WORLD), wait_for(1)));
    wait_for(2);

    post(1, MPI_ANY_SOURCE, MPI_ANY_TAG), send_to(0, 1, 0, WORLD);
    ORDERS(0, 1, pass(0, 1));
    wait_for(1);

    /* The earlier receive has a message of another rank's, so there is no second clock. */
    post(1, MPI_ANY_SOURCE, 0), pass(1, 2), send_to(2, 1, 0, WORLD), pass(2, 1), pass(1, 0);
    ORDERS(0, 1, pass(0, 1));
    wait_for(1);
}

/* These have the same members, and yet a message on one does not get the clock of another. */
static void communicators(void)
{
    MPI_Comm comms[4];
    MPI_Comm_dup(WORLD, &comms[0]);
    MPI_Comm_dup(WORLD, &comms[1]);
    MPI_Comm_split(WORLD, 0, 0, &comms[2]);
    MPI_Comm_split(WORLD, 0, 0, &comms[3]);
    for (int i = 0; i < 4; i++) {
        MPI_Comm other = i < 3 ? comms[i + 1] : WORLD;
        send_to(0, 1, 0, other);
        ORDERS(0, 1, (send_to(0, 1, 0, comms[i]), receive_from(1, 0, 0, comms[i])));
        receive_from(1, 0, 0, other);
        MPI_Comm_free(&comms[i]);
    }

    /* Its ranks are reversed, and the receive outlasts it. */
    MPI_Comm_split(WORLD, 0, -rank, &comms[0]);
    ON(1, MPI_Irecv(NOTHING, MPI_ANY_SOURCE, 0, comms[0], &requests[1]));
    ORDERS(0, 1, (send_to(0, 1, 0, comms[0]), MPI_Comm_free(&comms[0]), wait_for(1)));
}

/* Such a send ends only once its receive has been posted, so it orders both ways. */
static void synchronous_sends(void)
{
    ORDERS(0, 1, (ON(0, MPI_Ssend(NOTHING, 1, 0, WORLD)), receive_from(1, 0, 0, WORLD)));
    ORDERS(1, 0, (post(1, 0, 0), ON(0, MPI_Ssend(NOTHING, 1, 0, WORLD))));
    wait_for(1);

    /* A late sender would otherwise fetch a clock that the receiver has released in this case. */
    MPI_Barrier(WORLD);
    ON(0, MPI_Issend(NOTHING, 1, 0, WORLD, &requests[1]));
    RACES(1, 0, receive_from(1, 0, 0, WORLD));
    wait_for(1);
    ON(0, MPI_Issend(NOTHING, 1, 0, WORLD, &requests[1]));
    ORDERS(1, 0, (receive_from(1, 0, 0, WORLD), wait_for(1)));

    ON(0, MPI_Ssend_init(NOTHING, 1, 0, WORLD, &requests[1]));
    ON(1, MPI_Recv_init(NOTHING, 0, 0, WORLD, &requests[1]));
    for (int round = 0; round < 2; round++) {
        ORDERS(1, 0, (ON(0, MPI_Start(&requests[1])), ON(1, MPI_Start(&requests[1])), wait_for(1)));
    }
    CHECK(rank > 1 || MPI_Request_free(&requests[1]) == MPI_SUCCESS);
}

static void cancel(int index)
{
    MPI_Status status;
    int is_cancelled = 0;
    MPI_Cancel(&requests[index]);
    MPI_Wait(&requests[index], &status);
    MPI_Test_cancelled(&status, &is_cancelled);
    CHECK(is_cancelled);
}

static void unfinished_requests(void)
{
    post(1, 0, 0), ON(1, cancel(1)), pass(1, 0), send_to(0, 1, 0, WORLD);
    RACES(0, 1, pass(0, 1));
    receive_from(1, 0, 0, WORLD);

    post(1, 0, 0), ON(1, MPI_Request_free(&requests[1])), send_to(0, 1, 0, WORLD);
    ORDERS(0, 1, pass(0, 1));
    ORDERS(0, 1, (post(1, 0, 0), send_to(0, 1, 0, WORLD), wait_for(1)));

    /* The clock of a send that fails has no message. From then on, some races are missed. */
    MPI_Barrier(WORLD);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    ON(0, CHECK_CLASS(MPI_Send(NULL, -1, MPI_INT, 1, 0, WORLD), MPI_ERR_COUNT));
    ON(0, CHECK_CLASS(MPI_Send(NOTHING, 3, 0, WORLD), MPI_ERR_RANK));
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
    ORDERS(0, 1, pass(0, 1));
}

void message_cases(void)
{
    requests[0] = requests[1] = requests[2] = MPI_REQUEST_NULL;
    modes();
    completions();
    persistent_requests();
    probes();
    two_messages();
    communicators();
    synchronous_sends();
    unfinished_requests();
}
