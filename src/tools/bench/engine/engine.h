/* Runs this rank's senders, and sums up what they have done. */
#ifndef BENCH_ENGINE_H
#define BENCH_ENGINE_H

#include "tools/bench/engine/sender.h"
#include "tools/bench/results/report.h"

typedef struct engine {
    fabric_t *fabric;
    size_t sender_count;
    sender_t *senders; /* as fabric_t::outgoing */
    uint64_t start_ns;
    const report_t *report;
    atomic_bool is_running;
} engine_t;

/* Collective. Make the fabric and connect its lanes. On failure nothing is left to close. */
bool engine_open(engine_t *engine, fabric_t *fabric, const workload_t *workload,
                 problem_t *problem);
void engine_close(engine_t *engine);

/* Collective. Returns once every flow of the job has ended. A report shows the progress. */
void engine_run(engine_t *engine, const report_t *report);

/* The percentiles of latency that an outcome has. */
enum { TAILS = 4 };
extern const double tail_percents[TAILS];

/* What some lanes have done, as plain data. Times are in nanoseconds, from the start of the run. */
typedef struct outcome {
    lane_name_t name; /* the rest of these are those of the first lane, or zero if there is none */
    int origin;
    int target;
    route_t route;
    struct {
        uint64_t operations, bytes, missed, failures;
    } counts;
    double start;
    double end;
    double mean; /* NAN if nothing was timed, as are the tails */
    double tails[TAILS];
} outcome_t;

/* Collective. The job's outcomes by lane, or else by origin, in memory that the caller frees. */
outcome_t *engine_gather(const engine_t *engine, bool by_lane);

/* Collective. The outcome of one pattern, or with NULL of all. */
outcome_t engine_total(const engine_t *engine, const pattern_t *pattern);

#endif
