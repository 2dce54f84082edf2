/* The flows that a pattern stands for in a job of a given size. */
#ifndef BENCH_FLOWS_H
#define BENCH_FLOWS_H

#include "tools/bench/traffic/workload.h"

/* Append them to a list, which holds MAX_FLOWS at most. The same seed gives the same flows. */
bool flows_expand(const pattern_t *pattern, size_t job_size, uint64_t seed, pair_list_t *flows,
                  problem_t *problem);

#endif
