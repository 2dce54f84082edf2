/* The origin's side of a check: known data for a transfer, and a naive model of what it does. */
#ifndef BENCH_MODEL_H
#define BENCH_MODEL_H

#include "tools/bench/engine/transfer.h"

/*
 * Give a transfer the data of its seed, so that a stale copy cannot pass. A swap will succeed if
 * the seed is even. These calls do nothing for a transfer that is not checked.
 */
void model_prepare(const transfer_t *transfer);

/*
 * Once it has been made so many times and is complete here, compare its slot, gaps included, and
 * update its shadow. A swap that repeats must trade its two values each time.
 */
void model_check(const transfer_t *transfer, uint64_t times);

/* After that, in a passive epoch: get a contiguous transfer's bytes back and compare them. */
void model_read_back(const transfer_t *transfer);

#endif
