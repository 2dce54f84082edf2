#include "tools/bench/micro/micro.h"

#include "tools/bench/micro/gpu.h"
#include "tools/bench/micro/rows.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void micro_print_help(void)
{
    puts("usage: LAUNCHER -n 2 oriel-bench TEST [FLAGS]     time one kind of operation\n"
         "       LAUNCHER -n N oriel-bench traffic [FLAGS]  run patterns of flows\n"
         "       oriel-bench plot RUN.json... -o FILE.svg   draw saved runs\n"
         "       oriel-bench compare OLD.json NEW.json      print their ratios\n"
         "       oriel-bench [COMMAND] --help | --version\n"
         "\nTests:");
    for (const test_t *test = catalog; test->name != NULL; test++) {
        printf("  %-17s %s\n", test->name, test->title);
    }
    flags_print_help("Flags, as in the OSU benchmarks", osu_fields);
    flags_print_help("More flags", extra_fields);
    flags_print_help("Output", report_fields);
    puts("\nExamples:\n"
         "  prterun -n 2 oriel-bench put_latency -c\n"
         "  prterun -n 2 oriel-bench get_bw -w create -s lock -m 4k:1M --format json -o get.json\n"
         "  prterun -n 2 oriel-bench acc_latency -T mpi_double -m 64k:64k --baseline\n"
         "  prterun -n 2 oriel-bench put_bw -d cuda H D\n"
         "  prterun -n 2 oriel-bench put_latency --block 64 --stride 512 --count 256 --tail");
}

static bool check_job(const job_t *job, const options_t *options, problem_t *problem)
{
    bool takes_more = options->test->measure == MEASURE_CREATION;
    if (job->size < 2 || (job->size > 2 && !takes_more)) {
        return problem_refuse(problem, "%s needs 2 ranks%s, not %d; start it with prterun -n 2",
                              options->test->name, takes_more ? " or more" : "", job->size);
    }
    double bytes = 0;
    for (step_t step = {0}; sweep_next(options, &step);) {
        bytes = fmax(bytes, arena_footprint(options, &step));
    }
    return job_can_hold(job, bytes, problem);
}

/* The path depends on the kind of window and memory, so ask a window like those to be timed. */
static bool begin_report(report_t *report, const job_t *job, const options_t *options,
                         problem_t *problem)
{
    step_t step = {0};
    for (step_t next = {0}; step.size == 0 && sweep_next(options, &next);) {
        step = next;
    }
    arena_t arena;
    if (!arena_open(&arena, job, options, &step, problem)) {
        return false;
    }
    bool opened =
        arena_expose(&arena, problem) && report_open(report, &options->report, job, problem);
    if (opened) {
        route_t route = route_find(arena.window, arena.peer);
        route_t *routes = job_gather(job, &route, sizeof(route));
        rows_begin(report, job, options, routes);
        free(routes);
    }
    arena_close(&arena);
    return opened;
}

/* A failed check does not end the run: the other rows show how far the fault reaches. */
static void run_sweep(report_t *report, const job_t *job, const options_t *options,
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
            rows_begin_type(report, type);
        }
        report_progress(report, (double)done / (double)total);
        if (!timing_take(job, options, &step, &timing, problem)) {
            return;
        }
        rows_add(report, options, &step, &timing);
        if (mismatch.exit_status == EXIT_SUCCESS) {
            mismatch = timing.mismatch;
        }
    }
    *problem = mismatch;
}

static const test_t *find_test(words_t words, problem_t *problem)
{
    if (words.count == 0) {
        problem_refuse(problem, "name a test, such as put_latency; try --help");
        return NULL;
    }
    const test_t *test = catalog_find(words.at[0]);
    if (test == NULL) {
        problem_refuse(problem, "'%.60s' is not a test or a command; try --help", words.at[0]);
    }
    return test;
}

int micro_main(words_t words)
{
    options_t options = {0};
    problem_t problem = {0};
    const test_t *test = find_test(words, &problem);
    bool is_valid = test != NULL && options_read(&options, test, words, &problem) &&
                    sweep_settle(&options, &problem) &&
                    gpu_select(options_kind(&options, job_is_speaker() ? 0 : 1), &problem);

    oriel_setting_t numa = {"numa", options.numa};
    oriel_context_params_t params = {.field_mask = ORIEL_CONTEXT_FIELD_SETTINGS,
                                     .settings = &numa,
                                     .setting_count = is_valid && options.numa != NULL};
    job_t job;
    report_t report;
    job_open(&job, &params);
    if (job_agree(&job, &problem) && is_valid && check_job(&job, &options, &problem) &&
        begin_report(&report, &job, &options, &problem)) {
        run_sweep(&report, &job, &options, &problem);
        report_end(&report, problem.exit_status == EXIT_SUCCESS);
    }
    return job_close(&job, &problem);
}
