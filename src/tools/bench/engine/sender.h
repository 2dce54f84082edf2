/* The origin's side of a lane: when it makes which operation, and how long each took. */
#ifndef BENCH_SENDER_H
#define BENCH_SENDER_H

#include "tools/bench/engine/fabric.h"
#include "tools/bench/engine/histogram.h"
#include "tools/bench/engine/transfer.h"

typedef struct pending {
    transfer_t transfer;
    uint64_t start_ns;
    _Atomic uint64_t end_ns; /* 0 until it is complete at both ends; any thread may set it */
} pending_t;

typedef struct sender {
    const fabric_t *fabric;
    channel_t *channel;
    const lane_t *lane;
    route_t route;
    transfer_t firsts[MAX_MIX]; /* by entry of the mix */

    uint64_t start_ns;
    uint64_t deadline_ns;
    double due_ns;    /* of the next operation, from the start */
    double gap_ns;    /* the mean of an open loop; 0 in a closed one */
    bool is_finished; /* it starts no more */

    uint64_t issued;
    pending_t *pending; /* a ring as long as the depth, from completed up to issued */

    _Atomic uint64_t completed; /* the progress bar reads it */
    uint64_t bytes;
    uint64_t missed; /* operations that were due but not started when the time was up */
    uint64_t end_ns;
    histogram_t latencies;
} sender_t;

/* It also connects, so that the run does not time that. The caller frees pending. */
void sender_init(sender_t *sender, const fabric_t *fabric, channel_t *channel);

/* The pattern's delay counts from run_start_ns. */
void sender_schedule(sender_t *sender, uint64_t run_start_ns);

/* Account for what is complete, and start one operation if it is due. Says whether it did. */
bool sender_step(sender_t *sender);

bool sender_is_done(const sender_t *sender);

#endif
