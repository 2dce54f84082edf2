/*
 * The calls that can order ranks, which the checking loader takes over as well. It gives each to
 * the layer as a row of this table and an array of machine words, so nothing here depends on an
 * ABI.
 */
#ifndef ORIEL_MPI_FOLLOWED_H
#define ORIEL_MPI_FOLLOWED_H

#include <stdint.h>

enum { FOLLOWED_WORDS = 12 };

typedef enum followed_kind {
    /* Messages. */
    FOLLOW_SEND,
    FOLLOW_SYNCHRONOUS_SEND,
    FOLLOW_RECEIVE,
    FOLLOW_SEND_RECEIVE,
    FOLLOW_PROBE,
    FOLLOW_MATCHING_PROBE,

    /* Collectives, by the direction in which they order. */
    FOLLOW_ALL_TO_ALL,
    FOLLOW_FROM_ROOT,
    FOLLOW_TO_ROOT,
    FOLLOW_PREFIX,
    FOLLOW_IDUP,       /* all to all */
    FOLLOW_DISCONNECT, /* all to all, and given the address of its communicator */

    /* Calls whose last argument gets a communicator. All ranks of the old one call a split. */
    FOLLOW_SPLIT,
    FOLLOW_JOIN,

    FOLLOW_FILE_OPEN,
    FOLLOW_FILE,
    FOLLOW_FILE_CLOSE,

    /* Calls on requests. The first four find out which of them are complete. */
    FOLLOW_ONE,
    FOLLOW_ALL,
    FOLLOW_ANY,
    FOLLOW_SOME,
    FOLLOW_START,
    FOLLOW_START_ALL,
    FOLLOW_CANCEL,
    FOLLOW_FREE,

    FOLLOW_SESSION,
    FOLLOW_ABORT,
    FOLLOW_UNKNOWN /* It gives an order that no clock follows. */
} followed_kind_t;

typedef enum followed_form {
    FOLLOW_BLOCKING,
    FOLLOW_IMMEDIATE, /* It gives a request or a flag. */
    FOLLOW_PERSISTENT,
    FOLLOW_ASKING /* It gives a flag, and leaves the requests as they are. */
} followed_form_t;

/* A function ignores the words beyond its own arguments. */
typedef int (*followed_function_t)(intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t,
                                   intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t);

typedef struct followed_call {
    const char *name; /* PMPI_X */
    int count;        /* of its arguments */
    followed_kind_t kind;
    followed_form_t form;
    int comm;                         /* the index of its communicator, if it has one */
    _Atomic followed_function_t next; /* the layer's PMPI_X if it has one, or else the host's */
} followed_call_t;

static inline int followed_invoke(followed_function_t function, const intptr_t *w)
{
    return function(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11]);
}

/* The layer exports these two. The first is for when the host's MPI_Init has returned. */
__attribute__((visibility("default"))) void oriel_layer_start_following(void);
__attribute__((visibility("default"))) int oriel_layer_follow(const followed_call_t *call,
                                                              intptr_t words[FOLLOWED_WORDS]);

/* clang-format off */

#define AND_LARGE(X, NAME, ...) X(NAME, __VA_ARGS__) X(NAME##_c, __VA_ARGS__)

#define MESSAGE_CALLS(X, NAME, IMMEDIATE_NAME, COUNT, KIND) \
    AND_LARGE(X, NAME, COUNT, KIND, BLOCKING, 5) \
    AND_LARGE(X, IMMEDIATE_NAME, 7, KIND, IMMEDIATE, 5) \
    AND_LARGE(X, NAME##_init, 7, KIND, PERSISTENT, 5)

/* Ranks may start persistent collectives in different orders, so no other can go with them. */
#define COLLECTIVE_CALLS(X, NAME, IMMEDIATE_NAME, COUNT, PLUS_1, PLUS_2, KIND) \
    AND_LARGE(X, NAME, COUNT, KIND, BLOCKING, (COUNT) - 1) \
    AND_LARGE(X, IMMEDIATE_NAME, PLUS_1, KIND, IMMEDIATE, (COUNT) - 1) \
    AND_LARGE(X, NAME##_init, PLUS_2, UNKNOWN, PERSISTENT, 0)

/* MPI lets either half of a split collective block. */
#define FILE_DATA_CALLS(X, NAME, COUNT, MINUS_1) \
    AND_LARGE(X, NAME, COUNT, FILE, BLOCKING, 0) \
    AND_LARGE(X, NAME##_begin, MINUS_1, FILE, BLOCKING, 0) \
    X(NAME##_end, 3, FILE, BLOCKING, 0)

/* X(NAME, ARGUMENTS, KIND, FORM, INDEX OF THE COMMUNICATOR) */
#define FOLLOWED_CALLS(X) \
    MESSAGE_CALLS(X, Send, Isend, 6, SEND) \
    MESSAGE_CALLS(X, Bsend, Ibsend, 6, SEND) \
    MESSAGE_CALLS(X, Rsend, Irsend, 6, SEND) \
    MESSAGE_CALLS(X, Ssend, Issend, 6, SYNCHRONOUS_SEND) \
    MESSAGE_CALLS(X, Recv, Irecv, 7, RECEIVE) \
    AND_LARGE(X, Sendrecv, 12, SEND_RECEIVE, BLOCKING, 10) \
    AND_LARGE(X, Isendrecv, 12, SEND_RECEIVE, IMMEDIATE, 10) \
    AND_LARGE(X, Sendrecv_replace, 9, SEND_RECEIVE, BLOCKING, 7) \
    AND_LARGE(X, Isendrecv_replace, 9, SEND_RECEIVE, IMMEDIATE, 7) \
    X(Probe, 4, PROBE, BLOCKING, 2) X(Iprobe, 5, PROBE, IMMEDIATE, 2) \
    X(Mprobe, 5, MATCHING_PROBE, BLOCKING, 2) X(Improbe, 6, MATCHING_PROBE, IMMEDIATE, 2) \
    X(Precv_init, 9, UNKNOWN, PERSISTENT, 0) \
    \
    X(Barrier, 1, ALL_TO_ALL, BLOCKING, 0) X(Ibarrier, 2, ALL_TO_ALL, IMMEDIATE, 0) \
    X(Barrier_init, 3, UNKNOWN, PERSISTENT, 0) \
    COLLECTIVE_CALLS(X, Bcast, Ibcast, 5, 6, 7, FROM_ROOT) \
    COLLECTIVE_CALLS(X, Scatter, Iscatter, 8, 9, 10, FROM_ROOT) \
    COLLECTIVE_CALLS(X, Scatterv, Iscatterv, 9, 10, 11, FROM_ROOT) \
    COLLECTIVE_CALLS(X, Reduce, Ireduce, 7, 8, 9, TO_ROOT) \
    COLLECTIVE_CALLS(X, Gather, Igather, 8, 9, 10, TO_ROOT) \
    COLLECTIVE_CALLS(X, Gatherv, Igatherv, 9, 10, 11, TO_ROOT) \
    COLLECTIVE_CALLS(X, Scan, Iscan, 6, 7, 8, PREFIX) \
    COLLECTIVE_CALLS(X, Exscan, Iexscan, 6, 7, 8, PREFIX) \
    COLLECTIVE_CALLS(X, Allreduce, Iallreduce, 6, 7, 8, ALL_TO_ALL) \
    COLLECTIVE_CALLS(X, Allgather, Iallgather, 7, 8, 9, ALL_TO_ALL) \
    COLLECTIVE_CALLS(X, Allgatherv, Iallgatherv, 8, 9, 10, ALL_TO_ALL) \
    COLLECTIVE_CALLS(X, Alltoall, Ialltoall, 7, 8, 9, ALL_TO_ALL) \
    COLLECTIVE_CALLS(X, Alltoallv, Ialltoallv, 9, 10, 11, ALL_TO_ALL) \
    COLLECTIVE_CALLS(X, Alltoallw, Ialltoallw, 9, 10, 11, ALL_TO_ALL) \
    COLLECTIVE_CALLS(X, Reduce_scatter, Ireduce_scatter, 6, 7, 8, ALL_TO_ALL) \
    COLLECTIVE_CALLS(X, Reduce_scatter_block, Ireduce_scatter_block, 6, 7, 8, ALL_TO_ALL) \
    COLLECTIVE_CALLS(X, Neighbor_allgather, Ineighbor_allgather, 7, 8, 9, ALL_TO_ALL) \
    COLLECTIVE_CALLS(X, Neighbor_allgatherv, Ineighbor_allgatherv, 8, 9, 10, ALL_TO_ALL) \
    COLLECTIVE_CALLS(X, Neighbor_alltoall, Ineighbor_alltoall, 7, 8, 9, ALL_TO_ALL) \
    COLLECTIVE_CALLS(X, Neighbor_alltoallv, Ineighbor_alltoallv, 9, 10, 11, ALL_TO_ALL) \
    COLLECTIVE_CALLS(X, Neighbor_alltoallw, Ineighbor_alltoallw, 9, 10, 11, ALL_TO_ALL) \
    \
    X(Comm_dup, 2, ALL_TO_ALL, BLOCKING, 0) X(Comm_dup_with_info, 3, ALL_TO_ALL, BLOCKING, 0) \
    X(Comm_idup, 3, IDUP, IMMEDIATE, 0) X(Comm_idup_with_info, 4, IDUP, IMMEDIATE, 0) \
    X(Comm_spawn, 8, ALL_TO_ALL, BLOCKING, 5) X(Comm_spawn_multiple, 9, ALL_TO_ALL, BLOCKING, 6) \
    X(Comm_create, 3, SPLIT, BLOCKING, 0) X(Comm_split, 4, SPLIT, BLOCKING, 0) \
    X(Comm_split_type, 5, SPLIT, BLOCKING, 0) X(Cart_create, 6, SPLIT, BLOCKING, 0) \
    X(Cart_sub, 3, SPLIT, BLOCKING, 0) X(Graph_create, 6, SPLIT, BLOCKING, 0) \
    X(Dist_graph_create, 9, JOIN, BLOCKING, 0) \
    X(Dist_graph_create_adjacent, 10, JOIN, BLOCKING, 0) \
    X(Comm_create_group, 4, JOIN, BLOCKING, 0) X(Comm_create_from_group, 5, JOIN, BLOCKING, 0) \
    X(Intercomm_create, 6, JOIN, BLOCKING, 0) X(Intercomm_merge, 3, JOIN, BLOCKING, 0) \
    X(Intercomm_create_from_groups, 8, JOIN, BLOCKING, 0) X(Comm_join, 2, JOIN, BLOCKING, 0) \
    X(Comm_accept, 5, JOIN, BLOCKING, 0) X(Comm_connect, 5, JOIN, BLOCKING, 0) \
    X(Comm_disconnect, 1, DISCONNECT, BLOCKING, 0) \
    \
    X(File_open, 5, FILE_OPEN, BLOCKING, 0) X(File_close, 1, FILE_CLOSE, BLOCKING, 0) \
    X(File_sync, 1, FILE, BLOCKING, 0) X(File_set_view, 6, FILE, BLOCKING, 0) \
    X(File_set_size, 2, FILE, BLOCKING, 0) X(File_preallocate, 2, FILE, BLOCKING, 0) \
    X(File_set_atomicity, 2, FILE, BLOCKING, 0) X(File_seek_shared, 3, FILE, BLOCKING, 0) \
    X(File_set_info, 2, FILE, BLOCKING, 0) \
    FILE_DATA_CALLS(X, File_read_ordered, 5, 4) FILE_DATA_CALLS(X, File_write_ordered, 5, 4) \
    FILE_DATA_CALLS(X, File_read_all, 5, 4) FILE_DATA_CALLS(X, File_write_all, 5, 4) \
    FILE_DATA_CALLS(X, File_read_at_all, 6, 5) FILE_DATA_CALLS(X, File_write_at_all, 6, 5) \
    \
    X(Wait, 2, ONE, BLOCKING, 0) X(Test, 3, ONE, IMMEDIATE, 0) \
    X(Waitall, 3, ALL, BLOCKING, 0) X(Testall, 4, ALL, IMMEDIATE, 0) \
    X(Waitany, 4, ANY, BLOCKING, 0) X(Testany, 5, ANY, IMMEDIATE, 0) \
    X(Waitsome, 5, SOME, BLOCKING, 0) X(Testsome, 5, SOME, IMMEDIATE, 0) \
    X(Request_get_status, 3, ONE, ASKING, 0) X(Request_get_status_all, 4, ALL, ASKING, 0) \
    X(Request_get_status_any, 5, ANY, ASKING, 0) X(Request_get_status_some, 5, SOME, ASKING, 0) \
    X(Start, 1, START, IMMEDIATE, 0) X(Startall, 2, START_ALL, IMMEDIATE, 0) \
    X(Cancel, 1, CANCEL, IMMEDIATE, 0) X(Request_free, 1, FREE, IMMEDIATE, 0) \
    \
    X(Session_init, 3, SESSION, BLOCKING, 0) X(Abort, 2, ABORT, BLOCKING, 0)

/* clang-format on */

#endif
