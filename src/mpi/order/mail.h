/*
 * The clocks that go ahead of the program's messages, on a private copy of MPI_COMM_WORLD. MPI
 * keeps the order of the messages in a *channel*, so the nth clock of a channel belongs to its nth
 * message.
 */
#ifndef ORIEL_MPI_ORDER_MAIL_H
#define ORIEL_MPI_ORDER_MAIL_H

#include "clock.h"

/* The messages between this rank and another that have one communicator and tag. */
typedef struct order_channel {
    uint64_t comm_id;
    int tag;
    int peer; /* in MPI_COMM_WORLD */
} order_channel_t;

/* Takes over @p world, the private copy. Closing is collective, and receives all that is left. */
void order_mail_open(MPI_Comm world);
void order_mail_close(void);

/* These two enclose a call that sends, and order_mail_send() comes before it. */
void order_mail_enter(void);
void order_mail_leave(bool has_failed);

void order_mail_send(order_channel_t channel);

/* A clock may have no message. From now on, receivers acquire all that have come in a channel. */
void order_mail_disorder(void);

/* Acquires the first @p sure clocks of @p channel, and up to @p unsure more that have come. It
 * removes the first if it is to @p take it. Needs the lock. Returns false if one does not come. */
bool order_mail_acquire(order_channel_t channel, size_t sure, size_t unsure, bool take);

#endif
