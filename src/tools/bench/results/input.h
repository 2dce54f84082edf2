/* A file that the user names, read whole. */
#ifndef BENCH_INPUT_H
#define BENCH_INPUT_H

#include "tools/common/problem.h"

typedef struct input {
    const char *path;
    char *bytes;
    size_t size;
} input_t;

/* It may be a pipe. Free the bytes even if this fails. */
bool input_read(input_t *input, const char *path, size_t limit_mib, problem_t *problem);

#endif
