#ifndef INFO_PATHS_H
#define INFO_PATHS_H

#include "tools/common/job.h"

/* Collective. Rank 0 prints where each rank runs, and how it reaches each of the others. */
void paths_print(const job_t *job, problem_t *problem);

#endif
