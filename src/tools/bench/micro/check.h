/* Known contents before a run, and a naive model of what they must be after it. */
#ifndef BENCH_CHECK_H
#define BENCH_CHECK_H

#include "tools/bench/micro/arena.h"

/* Fill this rank's buffers. It also touches every page. */
void check_prepare(const arena_t *arena);

/* Compare this rank's results and exposed memory, gaps included, with the model. */
bool check_verify(const arena_t *arena, uint64_t iterations, problem_t *problem);

#endif
