/* The calls that send, receive and probe. */
#ifndef ORIEL_MPI_ORDER_MESSAGE_H
#define ORIEL_MPI_ORDER_MESSAGE_H

#include "clock.h"

int order_follow_send(const followed_call_t *call, intptr_t *words);

/* Also for a probe, and a call that sends as well. */
int order_follow_receive(const followed_call_t *call, intptr_t *words);

int order_follow_start(const followed_call_t *call, intptr_t *words);

#endif
