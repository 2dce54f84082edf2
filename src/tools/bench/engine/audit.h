/* The targets' side of a check, which also catches a put and a get that go astray alike. */
#ifndef BENCH_AUDIT_H
#define BENCH_AUDIT_H

#include "tools/bench/engine/fabric.h"

/*
 * Collective. Each target compares its memory and its notices, as they are at the call, with what
 * the origins expect, and marks its channels that differ. Unless problem holds one already, it then
 * tells of a mismatch of the job's, at either end, if there is any.
 */
void audit_run(const fabric_t *fabric, problem_t *problem);

/* Say what is wrong with a channel, and between which hosts. */
void audit_blame(const fabric_t *fabric, const channel_t *channel, problem_t *problem);

#endif
