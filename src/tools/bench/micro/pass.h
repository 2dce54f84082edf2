/* One run of the timed loop on both ranks, with all that surrounds it. */
#ifndef BENCH_PASS_H
#define BENCH_PASS_H

#include "tools/bench/engine/histogram.h"
#include "tools/bench/micro/stream.h"

/*
 * Collective. Warm up, then return the nanoseconds that rank 0 took for the iterations: with
 * several threads, from the first start to the last end. A histogram, if given, receives each
 * iteration's time. If the data is checked and wrong, mismatch says how.
 */
double pass_run(const trial_t *trial, uint64_t iterations, histogram_t *histogram,
                problem_t *mismatch);

/* The baseline: no library, on rank 0 alone; or a ping-pong by flag. It spoils the contents of the
 * buffers. */
double pass_run_bare(const trial_t *trial, uint64_t iterations);

#endif
