/* The target's side of notified puts: it takes their notices, whose tags are lanes' numbers. */
#ifndef BENCH_RECEIVER_H
#define BENCH_RECEIVER_H

#include "tools/bench/traffic/plan.h"

#include <oriel/oriel.h>

#include <stdatomic.h>

/* What a lane's notices have said so far. */
typedef struct receipts {
    _Atomic uint64_t count;
    _Atomic uint64_t sum; /* of notice_print() */
} receipts_t;

typedef struct receiver {
    size_t lane_count;
    receipts_t *receipts; /* by lane */
    size_t window_count;
    oriel_window_t **windows; /* those with receive slots on this rank */
} receiver_t;

void receiver_init(receiver_t *receiver, const plan_t *plan, int rank);

/* Before its windows are freed. Polling it afterwards does nothing. */
void receiver_release(receiver_t *receiver);

/* Take the notices that have come, up to a limit. Returns how many. Thread safe. */
size_t receiver_poll(const receiver_t *receiver);

/* A hash of what a notice must say. */
uint64_t notice_print(int source, ptrdiff_t offset, size_t length);

#endif
