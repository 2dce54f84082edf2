/* What is known of a communicator: who its ranks are, and an id that they all have for it. */
#ifndef ORIEL_MPI_ORDER_COMM_H
#define ORIEL_MPI_ORDER_COMM_H

#include "clock.h"

/* Not known for a communicator that reaches beyond MPI_COMM_WORLD, on any of its ranks. */
typedef struct order_comm {
    atomic_int users;
    uint64_t id;
    uint64_t duplicates;
    bool is_inter;
    bool must_block;  /* The layer may add no non-blocking collective on it. */
    bool is_given_up; /* Nor any other. All its ranks have lost track. */
    int rank;
    int peer_count; /* the size of the group that its messages go to */
    int peers[];    /* their ranks in MPI_COMM_WORLD */
} order_comm_t;

/* Describes MPI_COMM_WORLD and MPI_COMM_SELF. Duplicates then describe themselves. */
void order_comms_open(void);
void order_comms_close(void);

/* Describes a new communicator, whose id the caller then sets. NULL if it cannot be known. */
order_comm_t *order_comm_describe(MPI_Comm handle);

/* A number that no other call gives on any rank, and that no communicator has as its id. */
uint64_t order_comm_propose_id(void);

/* NULL if @p handle is null or not known. The result lasts as long as the communicator. */
order_comm_t *order_comm_find(MPI_Comm handle);

/* The same for a call that has ordered this rank after others, which is lost if it is not known. */
order_comm_t *order_comm_require(const followed_call_t *call, MPI_Comm handle);

/* For a receive, which may outlast its communicator. */
void order_comm_hold(order_comm_t *comm);
void order_comm_drop(order_comm_t *comm);

#endif
