/* The flows that a pattern stands for in a job of a given size. */
#ifndef BENCH_FLOWS_H
#define BENCH_FLOWS_H

#include "tools/bench/engine/workload.h"

typedef struct flow_visitor {
    bool (*visit)(void *argument, rank_pair_t flow, problem_t *problem);
    void *argument;
    size_t room; /* for more flows; a pattern that would not fit is refused before its first */
} flow_visitor_t;

/* Visit them in order, since they can be too many to list. The same seed gives the same flows. */
bool flows_expand(const pattern_t *pattern, size_t job_size, uint64_t seed, flow_visitor_t visitor,
                  problem_t *problem);

#endif
