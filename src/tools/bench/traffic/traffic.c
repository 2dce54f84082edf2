#include "tools/bench/commands.h"
#include "tools/bench/engine/crew.h"
#include "tools/bench/traffic/describe.h"
#include "tools/bench/traffic/settle.h"
#include "tools/bench/traffic/summary.h"
#include "tools/bench/traffic/workload_file.h"

typedef struct request {
    const char *path;
    bool dry_run;
    uint64_t job_size;
    report_options_t report;
    workload_t workload;
} request_t;

static const field_t request_fields[] = {
    {"workload", 0, "FILE", "read patterns and memory policy from this YAML file", field_text,
     .offset = offsetof(request_t, path)},
    {"dry-run", 0, NULL, "print the plan and its memory, and run nothing", field_switch,
     .offset = offsetof(request_t, dry_run)},
    {"job-size", 0, "N", "plan a dry run for this many ranks; needs no launcher", field_count,
     offsetof(request_t, job_size), .min = 1, .max = MAX_RANKS},
    {0}};

static bool read_request(request_t *request, words_t words, problem_t *problem)
{
    workload_t *workload = &request->workload;
    usage_t usage = {
        "LAUNCHER -n N oriel-bench traffic --pattern KIND [FLAGS]\n"
        "       LAUNCHER -n N oriel-bench traffic --workload FILE [FLAGS]",
        {{"Pattern", pattern_fields, .object = workload_add_pattern(workload)},
         {"Command", request_fields, .object = request},
         {"Run", workload_fields, .object = workload},
         {"Memory policy", memory_fields, .object = &workload->memory},
         {"Output", report_fields, .object = &request->report}},
        .examples =
            "  prterun -n 8 oriel-bench traffic --pattern ring --size 64k --depth 16 -c\n"
            "  prterun -n 8 oriel-bench traffic --pattern incast --mix put:4k:3,get:64 --rate "
            "20k/s\n"
            "  prterun -n 4 oriel-bench traffic --flows 0:1,0:2,3:0 --two-way --context flow\n"
            "  oriel-bench traffic --workload mixed.yaml --dry-run --job-size 16"};
    words_t rest = words;
    if (!flags_read(&rest, &usage, problem)) {
        return false;
    }
    if (request->job_size > 0 && !request->dry_run) {
        return problem_refuse(problem, "--job-size needs --dry-run");
    }
    if (request->path == NULL) {
        return true;
    }
    if (usage.groups[0].given != NULL) {
        return problem_refuse(problem, "--%s cannot go with --workload; set it in the file",
                              usage.groups[0].given->name);
    }

    /* The flags once more, since they override the file. */
    workload_release(workload);
    return workload_read_file(workload, request->path, problem) &&
           flags_read(&words, &usage, problem);
}

static void run(fabric_t *fabric, const request_t *request, problem_t *problem)
{
    engine_t engine;
    report_t report;
    if (!engine_open(&engine, fabric, &request->workload, problem)) {
        return;
    }
    if (report_open(&report, &request->report, &fabric->job, problem)) {
        summary_begin(&report, &engine);
        engine_run(&engine, &report);
        summary_end(&report, &engine, problem);
    }
    engine_close(&engine);
}

static void run_dry(const job_t *job, const request_t *request, problem_t *problem)
{
    plan_t plan;
    report_t report;
    if (plan_imagine(&plan, &request->workload, job, request->job_size, problem) &&
        report_open(&report, &request->report, job, problem)) {
        describe_dry_run(&report, &plan);
    }
    plan_release(&plan);
}

int traffic_main(words_t words)
{
    problem_t problem = {0};
    request_t request = {0};
    workload_init(&request.workload, NULL, &default_policy);
    bool is_valid =
        read_request(&request, words, &problem) && workload_settle(&request.workload, &problem);

    fabric_t fabric;
    fabric_join(&fabric, is_valid ? &request.workload.memory : &default_policy, crew_attend_wait);
    is_valid = job_agree(&fabric.job, &problem);
    if (is_valid && request.dry_run) {
        run_dry(&fabric.job, &request, &problem);
    } else if (is_valid) {
        run(&fabric, &request, &problem);
    }
    workload_release(&request.workload);
    return job_close(&fabric.job, &problem);
}
