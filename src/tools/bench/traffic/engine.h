/* Runs this rank's senders, with a crew for each pattern if there are CPUs enough. */
#ifndef BENCH_ENGINE_H
#define BENCH_ENGINE_H

#include "tools/bench/results/report.h"
#include "tools/bench/traffic/sender.h"

typedef struct engine {
    const fabric_t *fabric;
    size_t sender_count;
    sender_t *senders; /* by lane_t::place */
    uint64_t start_ns;
} engine_t;

void engine_init(engine_t *engine, const fabric_t *fabric);
void engine_release(engine_t *engine);

/* Collective. Returns once every flow of the job has ended. */
void engine_run(engine_t *engine, const report_t *report);

#endif
