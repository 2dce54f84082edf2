/* The measurements behind one row. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include "tools/bench/engine/fabric.h"
#include "tools/bench/engine/histogram.h"
#include "tools/bench/micro/sweep.h"

/* Times are rank 0's means for an iteration, in nanoseconds. */
typedef struct timing {
    double ns;
    double bare_ns;
    double free_ns;    /* win_create only, where ns is the time to make the window */
    size_t operations; /* that one thread's iteration stands for */
    histogram_t histogram;
    problem_t mismatch; /* the same on all ranks */
} timing_t;

/* Collective. Fails if the buffers or the window cannot be made. */
bool timing_take(fabric_t *fabric, const options_t *options, const step_t *step, timing_t *timing,
                 problem_t *problem);

#endif
