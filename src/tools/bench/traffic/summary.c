#include "tools/bench/traffic/summary.h"

#include "tools/bench/results/record.h"
#include "tools/bench/traffic/audit.h"
#include "tools/bench/traffic/describe.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const struct {
    const char *key;
    const char *title;
    double percent;
} tails[] = {{"p50_us", "P50 (us)", 50},
             {"p99_us", "P99 (us)", 99},
             {"p99.9_us", "P99.9 (us)", 99.9},
             {"max_us", "Max (us)", 100}};

/* A row as plain data. Times are in nanoseconds from the start of the run. */
typedef struct outcome {
    uint64_t operations;
    uint64_t bytes;
    uint64_t missed;
    double start;
    double end;
    uint64_t samples; /* of latency */
    double mean;
    double tails[LENGTH_OF(tails)];
    bool failed;
    ledger_t ledger;
    route_t route;
} outcome_t;

/* Those of all lanes of the job. */
typedef struct outcomes {
    size_t per_rank;
    outcome_t *at;
} outcomes_t;

static outcome_t *outcome_of(const outcomes_t *outcomes, const lane_t *lane)
{
    return &outcomes->at[(size_t)lane->origin * outcomes->per_rank + lane->place];
}

static void set_latencies(outcome_t *outcome, const histogram_t *latencies)
{
    outcome->samples = latencies->count;
    outcome->mean = latencies->sum / (double)(latencies->count > 0 ? latencies->count : 1);
    for (size_t i = 0; i < LENGTH_OF(tails); i++) {
        outcome->tails[i] = histogram_percentile(latencies, tails[i].percent);
    }
}

static outcomes_t gather_outcomes(const engine_t *engine)
{
    const plan_t *plan = engine->fabric->plan;
    outcomes_t outcomes = {0};
    for (size_t rank = 0; rank < plan->job_size; rank++) {
        size_t lanes = plan->shares[rank].lanes;
        outcomes.per_rank = lanes > outcomes.per_rank ? lanes : outcomes.per_rank;
    }
    outcome_t *mine = allocate_or_die(outcomes.per_rank, sizeof(*mine));
    for (size_t i = 0; i < engine->sender_count; i++) {
        const sender_t *sender = &engine->senders[i];
        outcome_t *outcome = &mine[i];
        outcome->operations = sender->issued;
        outcome->bytes = sender->bytes;
        outcome->missed = sender->missed;
        outcome->start = (double)(sender->start_ns - engine->start_ns);
        outcome->end = (double)(sender->end_ns - engine->start_ns);
        outcome->failed = sender->mismatch.exit_status != EXIT_SUCCESS;
        outcome->route = sender->route;
        outcome->ledger = audit_expect(sender);
        set_latencies(outcome, &sender->latencies);
    }
    outcomes.at = job_gather(engine->fabric->job, mine, outcomes.per_rank * sizeof(*mine));
    free(mine);
    return outcomes;
}

static void add_columns(report_t *report, const plan_t *plan)
{
    const workload_t *workload = plan->workload;
    bool is_open = false;
    for (size_t i = 0; i < workload->pattern_count; i++) {
        is_open = is_open || workload->patterns[i].rate.per_second > 0;
    }
    describe_add_name_column(report, plan, 18);
    report_add_column(report, "origin", "From", 5, 0);
    report_add_column(report, "target", "To", 5, 0);
    report_add_column(report, "path", "Path", 13, 0);
    report_add_column(report, "transport", "", 0, 0);
    report_add_column(report, "operations", "Operations", 11, 0);
    report_add_column(report, "missed", "Missed", is_open ? 8 : 0, 0);
    report_add_column(report, "bytes", "", 0, 0);
    report_add_column(report, "seconds", "", 0, 0);
    report_add_column(report, "operations_per_s", "Ops/s", 11, 0);
    report_add_column(report, "bandwidth_mb_s", "MB/s", 11, 2);
    report_add_column(report, "latency_us", "Mean (us)", 11, 2);
    for (size_t i = 0; i < LENGTH_OF(tails); i++) {
        report_add_column(report, tails[i].key, tails[i].title, 11, 2);
    }
    if (workload->check) {
        report_add_column(report, "validation", "Validation", 11, 0);
    }
}

void summary_begin(report_t *report, const engine_t *engine)
{
    const job_t *job = engine->fabric->job;
    const plan_t *plan = engine->fabric->plan;
    outcomes_t outcomes = gather_outcomes(engine);
    json_t *pairs = json_array();
    json_t *seen = json_object();
    json_t *transports = json_object();
    for (const lane_t *lane = plan->lanes; lane < plan->lanes + plan->lane_count; lane++) {
        const route_t *route = &outcome_of(&outcomes, lane)->route;
        char key[64];
        snprintf(key, sizeof(key), "%d %d %d", lane->origin, lane->target, (int)route->path);
        if (json_object_get(seen, key) == NULL) {
            json_object_set_new(seen, key, json_true());
            json_object_set_new(transports, route->transport, json_true());
            json_array_append_new(pairs, record_pair(lane->origin, lane->target, route));
        }
    }

    json_t *run = describe_as_json(plan);
    json_object_set_new(run, "metric", json_string("operations_per_s"));
    json_object_set_new(run, "pairs", pairs);
    add_columns(report, plan);
    report_begin(report, job, run);
    describe_in_comments(report, job, plan);
    for (void *at = json_object_iter(transports); at != NULL;
         at = json_object_iter_next(transports, at)) {
        report_comment(report, "UCX transport: %s", json_object_iter_key(at));
    }
    report_titles(report);
    json_decref(transports);
    json_decref(seen);
    free(outcomes.at);
}

static void check_targets(const engine_t *engine, const outcomes_t *outcomes, problem_t *problem)
{
    const fabric_t *fabric = engine->fabric;
    const plan_t *plan = fabric->plan;
    bool *failed = allocate_or_die(plan->lane_count, sizeof(bool));
    for (size_t i = 0; i < plan->lane_count; i++) {
        const lane_t *lane = &plan->lanes[i];
        failed[i] = lane->target == fabric->job->rank &&
                    !audit_confirm(fabric, lane, &outcome_of(outcomes, lane)->ledger);
    }
    bool *all = job_gather(fabric->job, failed, plan->lane_count * sizeof(bool));
    for (size_t i = 0; i < plan->lane_count; i++) {
        const lane_t *lane = &plan->lanes[i];
        if (!all[(size_t)lane->target * plan->lane_count + i]) {
            continue;
        }
        outcome_of(outcomes, lane)->failed = true;
        if (problem->exit_status == EXIT_SUCCESS) {
            audit_explain(engine, lane, &outcome_of(outcomes, lane)->ledger, problem);
        }
    }
    free(all);
    free(failed);
}

static void add_row(report_t *report, const workload_t *workload, json_t *row,
                    const outcome_t *outcome)
{
    double seconds = fmax(outcome->end - outcome->start, 1) / 1e9;
    json_object_set_new(row, "operations", record_count(outcome->operations));
    json_object_set_new(row, "missed", record_count(outcome->missed));
    json_object_set_new(row, "bytes", record_count(outcome->bytes));
    json_object_set_new(row, "seconds", json_real(seconds));
    json_object_set_new(row, "operations_per_s", json_real((double)outcome->operations / seconds));
    json_object_set_new(row, "bandwidth_mb_s", json_real((double)outcome->bytes / seconds / 1e6));
    if (outcome->samples > 0) {
        json_object_set_new(row, "latency_us", json_real(outcome->mean / 1e3));
        for (size_t i = 0; i < LENGTH_OF(tails); i++) {
            json_object_set_new(row, tails[i].key, json_real(outcome->tails[i] / 1e3));
        }
    }
    if (workload->check) {
        json_object_set_new(row, "validation", json_string(outcome->failed ? "failed" : "passed"));
    }
    report_row(report, row);
}

/* Collective. The row of one pattern, or with NULL of all. */
static void add_total(report_t *report, const engine_t *engine, const outcomes_t *outcomes,
                      const pattern_t *pattern)
{
    const plan_t *plan = engine->fabric->plan;
    outcome_t total = {.start = INFINITY};
    histogram_t latencies = {0};
    for (const lane_t *lane = plan->lanes; lane < plan->lanes + plan->lane_count; lane++) {
        if (pattern != NULL && lane->pattern != pattern) {
            continue;
        }
        const outcome_t *part = outcome_of(outcomes, lane);
        total.operations += part->operations;
        total.bytes += part->bytes;
        total.missed += part->missed;
        total.start = fmin(total.start, part->start);
        total.end = fmax(total.end, part->end);
        total.failed = total.failed || part->failed;
        if (lane->origin == engine->fabric->job->rank) {
            histogram_merge(&latencies, &engine->senders[lane->place].latencies);
        }
    }
    histogram_t *all = job_gather(engine->fabric->job, &latencies, sizeof(latencies));
    for (size_t rank = 1; rank < plan->job_size; rank++) {
        histogram_merge(all, &all[rank]);
    }
    set_latencies(&total, all);
    free(all);
    add_row(report, plan->workload,
            json_pack("{s:s}", "name", pattern != NULL ? pattern->name : "total"), &total);
}

void summary_end(report_t *report, const engine_t *engine, problem_t *problem)
{
    const plan_t *plan = engine->fabric->plan;
    const workload_t *workload = plan->workload;
    outcomes_t outcomes = gather_outcomes(engine);
    for (size_t i = 0; i < engine->sender_count && problem->exit_status == EXIT_SUCCESS; i++) {
        *problem = engine->senders[i].mismatch;
    }
    job_agree(engine->fabric->job, problem);
    if (workload->check) {
        check_targets(engine, &outcomes, problem);
    }

    for (const lane_t *lane = plan->lanes; lane < plan->lanes + plan->lane_count; lane++) {
        const outcome_t *outcome = outcome_of(&outcomes, lane);
        json_t *row = json_pack("{s:s}", "name", lane->name);
        json_object_update_new(row, record_pair(lane->origin, lane->target, &outcome->route));
        add_row(report, workload, row, outcome);
    }
    for (size_t i = 0; i < workload->pattern_count && workload->pattern_count > 1; i++) {
        add_total(report, engine, &outcomes, &workload->patterns[i]);
    }
    add_total(report, engine, &outcomes, NULL);
    report_end(report, problem->exit_status == EXIT_SUCCESS);
    free(outcomes.at);
}
