/* The rows that a set of options leads to: each type, and within it each size. */
#ifndef BENCH_SWEEP_H
#define BENCH_SWEEP_H

#include "tools/bench/micro/options.h"

typedef struct step {
    const value_type_t *type;
    size_t size; /* bytes of data in one operation */
    uint64_t iterations;
    uint64_t warmup;
} step_t;

/* Fill in the defaults, and refuse options that do not fit together or leave no row. */
bool sweep_settle(options_t *options, problem_t *problem);

/* Walk the rows: start from all zeros, and go on while it returns true. */
bool sweep_next(const options_t *options, step_t *step);

/* What the engine is to provide for a row: a flow for each thread, with a slot for each operation.
 */
void sweep_make_workload(const options_t *options, const step_t *step, workload_t *workload);

#endif
