/* Workloads in YAML, whose keys are the names of the flags. */
#ifndef BENCH_WORKLOAD_FILE_H
#define BENCH_WORKLOAD_FILE_H

#include "tools/bench/traffic/fields.h"

/* Add the file's patterns and settings to the workload. A refusal names the file and line. */
bool workload_read_file(workload_t *workload, const char *path, problem_t *problem);

#endif
