/* What a micro-benchmark prints: OSU's header and columns first, and then its own. */
#ifndef BENCH_ROWS_H
#define BENCH_ROWS_H

#include "tools/bench/micro/timing.h"

/* Routes lead from rank 0 to rank 1, and from there to the next. */
void rows_begin(report_t *report, const options_t *options, const route_t routes[2]);

void rows_add(report_t *report, const options_t *options, const step_t *step,
              const timing_t *timing);

#endif
