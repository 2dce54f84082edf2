/* One operation of a flow, and the check of all its bytes. */
#ifndef BENCH_TRANSFER_H
#define BENCH_TRANSFER_H

#include "tools/bench/traffic/workload.h"

#include <oriel/oriel.h>

#include <stdatomic.h>

typedef struct transfer {
    const mix_entry_t *entry;
    uint64_t start_ns;
    _Atomic uint64_t end_ns; /* 0 until it is complete at both ends; any thread may set it */
    oriel_window_t *window;
    int target;
    ptrdiff_t disp;
    uint64_t tag; /* of a notified put */
    char *slot;   /* at the origin: the source, then what a swap expects, then the result */
    char *shadow; /* what the target's slot must hold; NULL if nothing is checked */
} transfer_t;

/* A byte that is not what it must be. */
typedef struct mismatch {
    const char *place;
    size_t offset;
    unsigned char found;
    unsigned char expected;
} mismatch_t;

size_t transfer_origin_size(const mix_entry_t *entry);

/* Give a transfer that will be checked data of its own, so that a stale copy cannot pass. */
void transfer_prepare(const transfer_t *transfer, uint64_t seed);

/* Three ways to make one. The first leaves its completion and end_ns to the caller. */
void transfer_start(const transfer_t *transfer);

/* This waits for it and sets end_ns. */
void transfer_complete(transfer_t *transfer);

/* This does not wait. A later call of Oriel's that makes progress sets end_ns. */
void transfer_launch(transfer_t *transfer);

/* Flush it, check what it fetched, read back what it wrote, and update the shadow. */
bool transfer_verify(const transfer_t *transfer, mismatch_t *mismatch);

#endif
