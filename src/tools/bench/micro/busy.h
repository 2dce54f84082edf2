/* A target that computes, and calls into the library only now and then. */
#ifndef BENCH_BUSY_H
#define BENCH_BUSY_H

#include "tools/common/job.h"

typedef struct busy {
    const job_t *job;
    oriel_window_t *window; /* of one word, through which rank 0 ends the computation */
} busy_t;

/* Collective. On rank 1 it returns only once rank 0 has called busy_end(). */
void busy_begin(busy_t *busy, const job_t *job, uint64_t period_ns);

/* Collective. */
void busy_end(busy_t *busy);

#endif
