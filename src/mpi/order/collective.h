/* The collective calls: on communicators, to make them, and on files. */
#ifndef ORIEL_MPI_ORDER_COLLECTIVE_H
#define ORIEL_MPI_ORDER_COLLECTIVE_H

#include "clock.h"

int order_follow_collective(const followed_call_t *call, intptr_t *words);
int order_follow_idup(const followed_call_t *call, intptr_t *words);
int order_follow_disconnect(const followed_call_t *call, intptr_t *words);
int order_follow_new_comm(const followed_call_t *call, intptr_t *words);
int order_follow_file_open(const followed_call_t *call, intptr_t *words);
int order_follow_file(const followed_call_t *call, intptr_t *words);

#endif
