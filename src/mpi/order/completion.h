/* The calls that end requests, or say whether they are complete. */
#ifndef ORIEL_MPI_ORDER_COMPLETION_H
#define ORIEL_MPI_ORDER_COMPLETION_H

#include "clock.h"

int order_follow_completion(const followed_call_t *call, intptr_t *words);
int order_follow_cancel(const followed_call_t *call, intptr_t *words);
int order_follow_free(const followed_call_t *call, intptr_t *words);

#endif
