/*
 * The receives that are open, in the order of their posting. One that completes may have been
 * passed a later message of its channel than the first, if earlier receives are still open.
 */
#ifndef ORIEL_MPI_ORDER_RECEIVE_H
#define ORIEL_MPI_ORDER_RECEIVE_H

#include "comm.h"

typedef struct order_receive {
    const char *name; /* of its call */
    order_comm_t *comm;
    int source; /* These two may be wildcards. */
    int tag;
    atomic_bool may_be_cancelled;

    /* In the list. */
    struct order_receive *earlier;
    struct order_receive *later;
} order_receive_t;

/* Whether threads may post receives at once, so that their order is not known. */
OSC_HIDDEN extern bool order_has_threads;

/* Call it before the host posts the receive. */
void order_receive_open(order_receive_t *receive);

/* It is complete, with this @p status. Do that for all of one call before any is acquired. */
void order_receive_match(order_receive_t *receive, const MPI_Status *status);

/* Acquires the clock of the message that it has matched. A probe does not @p take the clock. */
void order_receive_acquire(order_receive_t *receive, bool take);

/* It may be closed already. */
void order_receive_close(order_receive_t *receive);

#endif
