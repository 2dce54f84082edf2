#include "tools/bench/commands.h"
#include "tools/bench/engine/gpu.h"
#include "tools/bench/micro/rows.h"

static bool check_job(const job_t *job, const options_t *options, problem_t *problem)
{
    bool takes_more = options->test->measure == MEASURE_CREATION;
    if (job->size < 2 || (job->size > 2 && !takes_more)) {
        return problem_refuse(problem, "%s needs 2 ranks%s, not %d; start it with prterun -n 2",
                              options->test->name, takes_more ? " or more" : "", job->size);
    }
    bool fits = true;
    for (step_t step = {0}; fits && sweep_next(options, &step);) {
        workload_t workload;
        plan_t plan;
        sweep_make_workload(options, &step, &workload);
        fits = plan_make(&plan, &workload, job, problem);
        plan_release(&plan);
    }
    return fits;
}

/* The path depends on the kind of window and memory, so ask a window like those to be timed. */
static bool begin_report(report_t *report, fabric_t *fabric, const options_t *options,
                         problem_t *problem)
{
    step_t step = {0};
    for (step_t next = {0}; step.size == 0 && sweep_next(options, &next);) {
        step = next;
    }
    workload_t workload;
    sweep_make_workload(options, &step, &workload);
    if (!fabric_make(fabric, &workload, problem)) {
        return false;
    }
    route_t route = channel_route(fabric->outgoing[0], SIDE_ORIGIN);
    SCOPED route_t *routes = job_gather(&fabric->job, &route, sizeof(route));
    fabric_close(fabric);
    if (!report_open(report, &options->report, &fabric->job, problem)) {
        return false;
    }
    rows_begin(report, options, routes);
    return true;
}

/* A failed check does not end the run: the other rows show how far the fault reaches. */
static void run_sweep(report_t *report, fabric_t *fabric, const options_t *options,
                      problem_t *problem)
{
    size_t total = 0;
    for (step_t step = {0}; sweep_next(options, &step);) {
        total++;
    }
    timing_t timing;
    problem_t mismatch = {0};
    const value_type_t *type = NULL;
    size_t done = 0;
    for (step_t step = {0}; sweep_next(options, &step); done++) {
        if (step.type != type) {
            type = step.type;
            report_comment(report, "Datatype: %s.", type->name);
            report->needs_titles = true;
        }
        report_progress(report, (double)done / (double)total);
        if (!timing_take(fabric, options, &step, &timing, problem)) {
            return;
        }
        rows_add(report, options, &step, &timing);
        if (mismatch.exit_status == EXIT_SUCCESS) {
            mismatch = timing.mismatch;
        }
    }
    *problem = mismatch;
}

int micro_main(words_t words)
{
    options_t options = {0};
    problem_t problem = {0};
    bool is_valid = options_read(&options, words, &problem) && sweep_settle(&options, &problem);
    options.memory.kind = options.kinds[!job_is_speaker()];
    is_valid = is_valid && gpu_select(options.memory.kind, &problem);

    fabric_t fabric;
    report_t report;
    fabric_join(&fabric, is_valid ? &options.memory : &default_policy, NULL);
    if (job_agree(&fabric.job, &problem) && is_valid &&
        check_job(&fabric.job, &options, &problem) &&
        begin_report(&report, &fabric, &options, &problem)) {
        run_sweep(&report, &fabric, &options, &problem);
        report_end(&report, problem.exit_status == EXIT_SUCCESS);
    }
    return job_close(&fabric.job, &problem);
}
