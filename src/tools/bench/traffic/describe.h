/* A plan in words and in JSON. */
#ifndef BENCH_DESCRIBE_H
#define BENCH_DESCRIBE_H

#include "tools/bench/results/report.h"
#include "tools/bench/traffic/plan.h"

/* The workload with its defaults filled in, as a new value. */
json_t *describe_as_json(const plan_t *plan);

/* Comments on the policy and on each pattern. */
void describe_in_comments(report_t *report, const job_t *job, const plan_t *plan);

/* The whole report of --dry-run: each rank's memory, and a row for each lane. */
void describe_dry_run(report_t *report, const job_t *job, const plan_t *plan);

/* The first column of a table, as wide as the longest name of a flow needs. */
void describe_add_name_column(report_t *report, const plan_t *plan, int least_width);

#endif
