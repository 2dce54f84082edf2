/*
 * A target that stops, in a job with the flows 0:1, 0:2 and 1:2. At its first operation rank 1
 * leaves Oriel, and rank 0 starts only then. Rank 1 returns STALL_MS after rank 0 has started its
 * last operation on rank 2. So a run ends only if the healthy flow goes on without the slow one.
 */
#ifndef TEST_TOOLS_STALL_H
#define TEST_TOOLS_STALL_H

enum { STALL_OPERATIONS = 32, STALL_MS = 50 };

/* Before each run. */
void stall_arm(void);

/* Before each operation of a flow. */
void stall_observe(int target);

#endif
