/* The targets' own look after a run, which catches a put and a get that go astray alike. */
#ifndef BENCH_AUDIT_H
#define BENCH_AUDIT_H

#include "tools/bench/traffic/engine.h"

/* What a lane has left at its target. Plain data, so that ranks can exchange it. */
typedef struct ledger {
    uint64_t digest; /* of its image */
    uint64_t notices;
    uint64_t notice_sum;
} ledger_t;

/* As the origin expects it. */
ledger_t audit_expect(const sender_t *sender);

/* Whether the target finds the same. Call it there. */
bool audit_confirm(const fabric_t *fabric, const lane_t *lane, const ledger_t *expected);

/* Collective. Say what is wrong with a lane that was not confirmed. */
void audit_explain(const engine_t *engine, const lane_t *lane, const ledger_t *expected,
                   problem_t *problem);

#endif
