#include "tools/bench/micro/timing.h"

#include "tools/bench/micro/pass.h"
#include "tools/common/machine.h"

/* The library and the baseline take turns, so that a drift in the machine's speed hits both. */
enum { BASELINE_ROUNDS = 5 };

static void time_operations(const trial_t *trial, timing_t *timing)
{
    const options_t *options = trial->options;
    uint64_t total = trial->step.iterations;
    uint64_t rounds = options->baseline && total >= BASELINE_ROUNDS ? BASELINE_ROUNDS : 1;
    for (uint64_t round = 0; round < rounds; round++) {
        uint64_t iterations = total / rounds + (round < total % rounds);
        timing->ns += pass_run(trial, iterations, NULL, &timing->mismatch) / (double)total;
        if (options->baseline) {
            timing->bare_ns += pass_run_bare(trial, iterations) / (double)total;
        }
    }

    /* Reading the clock costs more than a small put, so the mean never comes from this pass. */
    if (options->percentiles.count > 0) {
        pass_run(trial, total, &timing->histogram, &timing->mismatch);
    }
    timing->operations = options->batch * (trial_has_origin(trial, 1) ? 2 : 1);
}

static void time_creation(const trial_t *trial, timing_t *timing, problem_t *problem)
{
    const step_t *step = &trial->step;
    for (uint64_t i = 0; i < step->warmup + step->iterations; i++) {
        uint64_t start = now_ns();
        if (!fabric_expose(trial->fabric, problem)) {
            return;
        }
        uint64_t made = now_ns();
        if (trial->options->check) {
            trial_t brief = *trial;
            brief.step.warmup = 0;
            pass_run(&brief, 1, NULL, &timing->mismatch);
        }
        uint64_t used = now_ns();
        fabric_withdraw(trial->fabric);
        if (i >= step->warmup) {
            timing->free_ns += (double)(now_ns() - used) / (double)step->iterations;
            timing->ns += (double)(made - start) / (double)step->iterations;
            histogram_add(&timing->histogram, made - start);
        }
    }
    timing->operations = 1;
}

bool timing_take(fabric_t *fabric, const options_t *options, const step_t *step, timing_t *timing,
                 problem_t *problem)
{
    const trial_t trial = {fabric, options, .step = *step};
    workload_t workload;
    sweep_make_workload(options, step, &workload);
    memset(timing, 0, sizeof(*timing));
    if (!fabric_open(fabric, &workload, problem)) {
        return false;
    }
    if (options->test->measure == MEASURE_CREATION) {
        time_creation(&trial, timing, problem);
    } else if (fabric_expose(fabric, problem)) {
        time_operations(&trial, timing);
    }
    fabric_close(fabric);
    return problem->exit_status == EXIT_SUCCESS;
}
