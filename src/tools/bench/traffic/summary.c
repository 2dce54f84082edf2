#include "tools/bench/traffic/summary.h"

#include "tools/bench/engine/audit.h"
#include "tools/bench/results/record.h"
#include "tools/bench/results/saved.h"
#include "tools/bench/traffic/describe.h"

#include <math.h>

/* A larger run has a row for each origin in their place. */
static bool lists_lanes(const plan_t *plan)
{
    return plan->flow_count <= MAX_LISTED_FLOWS;
}

void summary_begin(report_t *report, const engine_t *engine)
{
    const plan_t *plan = &engine->fabric->plan;
    SCOPED outcome_t *lanes = engine_gather(engine, lists_lanes(plan));
    json_t *pairs = json_array();
    json_auto_t *seen = json_object();
    json_auto_t *transports = json_object();
    for (const outcome_t *lane = lanes; lists_lanes(plan) && lane < lanes + plan->job_lanes;
         lane++) {
        char key[64];
        snprintf(key, sizeof(key), "%d %d %d", lane->origin, lane->target, (int)lane->route.path);
        if (json_object_get(seen, key) == NULL) {
            json_object_set_new(seen, key, json_true());
            json_object_set_new(transports, lane->route.transport, json_true());
            json_array_append_new(
                pairs, record_pair(report->job, lane->origin, lane->target, &lane->route));
        }
    }
    describe_begin(report, plan,
                   json_pack("{s:s, s:o}", "metric", "operations_per_s", "pairs", pairs));
    for (item_t transport = {.of = transports}; item_next(&transport);) {
        report_comment(report, "UCX transport: %s", transport.key);
    }
    report_hosts(report);
}

/* An end that is negative stands for several. */
static void add_row(report_t *report, const workload_t *workload, int width, const char *name,
                    outcome_t row)
{
    static const char *const tails[TAILS][2] = {{"p50_us", "P50 (us)"},
                                                {"p99_us", "P99 (us)"},
                                                {"p99.9_us", "P99.9 (us)"},
                                                {"max_us", "Max (us)"}};
    bool is_open = false;
    for (size_t i = 0; i < workload->pattern_count; i++) {
        is_open = is_open || workload->patterns[i].rate.per_second > 0;
    }
    double seconds = fmax(row.end - row.start, 1) / 1e9;
    double operations = (double)row.counts.operations;
    report_text(report, "name", "Flow", -width, name);
    report_count(report, "origin", "From", 5, row.origin >= 0 ? (double)row.origin : NAN);
    report_count(report, "target", "To", 5, row.target >= 0 ? (double)row.target : NAN);
    report_text(report, "path", "Path", 13,
                row.target >= 0 ? oriel_path_name(row.route.path) : NULL);
    report_text(report, "transport", "", 0, row.target >= 0 ? row.route.transport : NULL);
    report_count(report, "operations", "Operations", 11, operations);
    report_count(report, "missed", "Missed", is_open ? 8 : 0, (double)row.counts.missed);
    report_count(report, "bytes", "", 0, (double)row.counts.bytes);
    report_figure(report, "seconds", "", 0, 0, seconds);
    report_figure(report, "operations_per_s", "Ops/s", 11, 0, operations / seconds);
    report_figure(report, "bandwidth_mb_s", "MB/s", 11, 2,
                  (double)row.counts.bytes / seconds / 1e6);
    report_figure(report, "latency_us", "Mean (us)", 11, 2, row.mean / 1e3);
    for (size_t i = 0; i < TAILS; i++) {
        report_figure(report, tails[i][0], tails[i][1], 11, 2, row.tails[i] / 1e3);
    }
    if (workload->check) {
        report_text(report, "validation", "Validation", 11,
                    row.counts.failures > 0 ? "failed" : "passed");
    }
    report_ends(report, row.origin, row.target);
    report_end_row(report);
}

void summary_end(report_t *report, const engine_t *engine, problem_t *problem)
{
    const plan_t *plan = &engine->fabric->plan;
    const workload_t *workload = plan->workload;
    if (workload->check) {
        audit_run(engine->fabric, problem);
    }
    int width = describe_name_width(report->job, plan);
    SCOPED outcome_t *rows = engine_gather(engine, lists_lanes(plan));
    for (size_t i = 0; i < (lists_lanes(plan) ? plan->job_lanes : plan->job_size); i++) {
        if (!lists_lanes(plan)) {
            snprintf(rows[i].name.text, sizeof(rows[i].name.text), "total.%zu", i);
            rows[i].target = -1;
        }
        if (lists_lanes(plan) || plan->shares[i].outgoing > 0) {
            add_row(report, workload, width, rows[i].name.text, rows[i]);
        }
    }
    for (size_t i = 0; i < workload->pattern_count && workload->pattern_count > 1; i++) {
        const pattern_t *pattern = &workload->patterns[i];
        add_row(report, workload, width, pattern->name, engine_total(engine, pattern));
    }
    add_row(report, workload, width, "total", engine_total(engine, NULL));
    report_end(report, problem->exit_status == EXIT_SUCCESS);
}
