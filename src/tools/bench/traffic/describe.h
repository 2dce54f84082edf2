/* A plan in words and in JSON. */
#ifndef BENCH_DESCRIBE_H
#define BENCH_DESCRIBE_H

#include "tools/bench/engine/plan.h"
#include "tools/bench/results/report.h"

/* Begin the report with the workload, its defaults filled in. Takes over more keys for the JSON. */
void describe_begin(report_t *report, const plan_t *plan, json_t *more);

/* The whole report of --dry-run: each rank's memory, and a row for each lane. */
void describe_dry_run(report_t *report, const plan_t *plan);

/* Collective. The width that the longest name of a flow needs in a table. */
int describe_name_width(const job_t *job, const plan_t *plan);

#endif
