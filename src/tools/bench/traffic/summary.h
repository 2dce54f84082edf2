/* The results of a traffic run: a row for each lane, for each pattern, and for the whole. */
#ifndef BENCH_SUMMARY_H
#define BENCH_SUMMARY_H

#include "tools/bench/engine/engine.h"

/* Collective, before the run. */
void summary_begin(report_t *report, const engine_t *engine);

/* Collective, after it. If a check failed, problem says where. */
void summary_end(report_t *report, const engine_t *engine, problem_t *problem);

#endif
