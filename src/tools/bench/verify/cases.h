/* The cases that verify runs on a fabric. Each is collective, and adds to this rank's findings. */
#ifndef BENCH_CASES_H
#define BENCH_CASES_H

#include "tools/bench/engine/fabric.h"

#include <jansson.h>

typedef struct findings {
    uint64_t operations;
    json_t *failures; /* an array of sentences */
} findings_t;

/* The fabric's first pattern must be of puts of the first size. The second is for bursts. */
enum { SMALL_BYTES = 1000, LARGE_BYTES = 160000 };

/* The operation of every lane in one kind of epoch, by each of its calls; and then bursts of puts.
 */
void case_epoch(fabric_t *fabric, sync_mode_t sync, findings_t *findings);

/* The lanes' operations under locks, while their targets compute. The lanes need doorbells. */
void case_progress(fabric_t *fabric, findings_t *findings);

/*
 * All ranks of two hosts update the same words at once. The fabric needs one zone, so that the
 * words can be in the first slice of a rank.
 */
void case_contention(fabric_t *fabric, findings_t *findings);

#endif
