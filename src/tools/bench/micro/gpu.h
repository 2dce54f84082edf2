/* What a program must do for itself before UCX can give it device memory. */
#ifndef BENCH_GPU_H
#define BENCH_GPU_H

#include "tools/common/problem.h"

/*
 * For CUDA's kinds, make the first visible device current on this thread. With no driver it does
 * nothing, and the library then refuses the kind.
 */
bool gpu_select(const char *kind, problem_t *problem);

#endif
