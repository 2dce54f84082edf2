/* The program's requests that have clocks to pass. Call all of these with the lock. */
#ifndef ORIEL_MPI_ORDER_TRACKED_H
#define ORIEL_MPI_ORDER_TRACKED_H

#include "exchange.h"
#include "mail.h"
#include "receive.h"

typedef struct order_tracked {
    MPI_Request handle;
    const followed_call_t *call;
    bool is_active;  /* Its completion is still to be seen. Of sends, only synchronous ones. */
    bool is_claimed; /* A call is waiting for it, and the host may have reused its handle. */

    order_channel_t channel;   /* of a send */
    order_receive_t posted;    /* what a receive was given; it has no communicator otherwise */
    order_receive_t receive;   /* while that is active */
    order_exchange_t exchange; /* of a collective */

    struct order_tracked *next; /* among the orphans */
} order_tracked_t;

/* It holds the communicator of @p posted, which may be NULL. */
order_tracked_t *order_tracked_create(const followed_call_t *call, const order_receive_t *posted);

/* Opens its receive. */
void order_tracked_activate(order_tracked_t *tracked);

/* The host has made its request. */
void order_tracked_add(order_tracked_t *tracked, MPI_Request handle);
order_tracked_t *order_tracked_find(MPI_Request handle);

/* It is complete, or will never be seen to be. */
void order_tracked_deactivate(order_tracked_t *tracked);
void order_tracked_destroy(order_tracked_t *tracked);

/* The program frees an active receive, which still gets a message. This keeps it until then. */
void order_tracked_orphan(order_tracked_t *tracked);

/* Frees the orphans that are complete, or @p all. */
void order_tracked_reap(bool all);

#endif
