/* The rules of a workload that do not depend on the job. */
#ifndef BENCH_SETTLE_H
#define BENCH_SETTLE_H

#include "tools/bench/traffic/fields.h"

/* Fill in the defaults, and refuse what makes no sense. */
bool workload_settle(workload_t *workload, problem_t *problem);

#endif
