/* The collective that carries clocks alongside one of the program's, on the same communicator. */
#ifndef ORIEL_MPI_ORDER_EXCHANGE_H
#define ORIEL_MPI_ORDER_EXCHANGE_H

#include "comm.h"

typedef struct order_exchange {
    const char *name;       /* of the program's call */
    order_parcel_t *parcel; /* NULL if there is nothing to exchange */
    bool acquires;
} order_exchange_t;

/* Starts one in the direction of @p call. It leaves a bad @p root to that call. */
order_exchange_t order_exchange_start(const followed_call_t *call, int root, MPI_Comm handle);

/* Acquires what it brings. Unless the caller @p may_block for other ranks, it gives up in time. */
void order_exchange_finish(order_exchange_t *exchange, bool may_block);

/* Lets it run without this rank's waiting for it. */
void order_exchange_abandon(order_exchange_t *exchange);

/* Orders every rank of @p handle after every other, also within the groups of an
 * intercommunicator. Returns the largest @p word that any of them gave. */
uint64_t order_exchange_with_all(MPI_Comm handle, uint64_t word);

#endif
