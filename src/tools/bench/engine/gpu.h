/* What a program must do for itself before UCX can give it device memory. */
#ifndef BENCH_GPU_H
#define BENCH_GPU_H

#include "tools/common/field.h"

/* Reads OSU's name for an accelerator as a kind of memory. */
field_reader_t field_accelerator;

/*
 * For CUDA's kinds, make the first visible device current on this thread. With no driver it does
 * nothing, and the library then refuses the kind.
 */
bool gpu_select(const char *kind, problem_t *problem);

#endif
