#include "tools/bench/traffic/traffic.h"

#include "tools/bench/traffic/crew.h"
#include "tools/bench/traffic/describe.h"
#include "tools/bench/traffic/settle.h"
#include "tools/bench/traffic/summary.h"
#include "tools/bench/traffic/workload_file.h"
#include "tools/common/quantity.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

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

void traffic_print_help(void)
{
    puts("usage: LAUNCHER -n N oriel-bench traffic --pattern KIND [FLAGS]\n"
         "       LAUNCHER -n N oriel-bench traffic --workload FILE [FLAGS]");
    flags_print_help("Command", request_fields);
    flags_print_help("Run", workload_fields);
    flags_print_help("Pattern", pattern_fields);
    flags_print_help("Memory policy", memory_fields);
    flags_print_help("Output", report_fields);
    puts(
        "\nExamples:\n"
        "  prterun -n 8 oriel-bench traffic --pattern ring --size 64k --depth 16 -c\n"
        "  prterun -n 8 oriel-bench traffic --pattern incast --mix put:4k:3,get:64:1 --rate 20k/s\n"
        "  prterun -n 4 oriel-bench traffic --flows 0:1,0:2,3:0 --two-way --context flow\n"
        "  oriel-bench traffic --workload mixed.yaml --dry-run --job-size 16");
}

static bool read_request(request_t *request, words_t words, problem_t *problem)
{
    workload_t *workload = &request->workload;
    flag_group_t groups[] = {{pattern_fields, .object = workload_add_pattern(workload)},
                             {request_fields, .object = request},
                             {workload_fields, .object = workload},
                             {memory_fields, .object = &workload->memory},
                             {report_fields, .object = &request->report}};
    words_t rest = words;
    if (!flags_read(&rest, groups, LENGTH_OF(groups), problem) ||
        !flags_refuse_words(rest, problem)) {
        return false;
    }
    if (request->job_size > 0 && !request->dry_run) {
        return problem_refuse(problem, "--job-size needs --dry-run");
    }
    if (request->path == NULL) {
        return true;
    }
    if (groups[0].given != NULL) {
        return problem_refuse(problem, "--%s cannot go with --workload; set it in the file",
                              groups[0].given->name);
    }

    /* The flags once more, since they override the file. */
    workload_release(workload);
    return workload_read_file(workload, request->path, problem) &&
           flags_read(&words, groups, LENGTH_OF(groups), problem);
}

/* Every rank reads the file itself, and hosts can have different copies. */
static bool check_same_plan(const job_t *job, const plan_t *plan, problem_t *problem)
{
    uint64_t digest = plan_digest(plan);
    uint64_t *digests = job_gather(job, &digest, sizeof(digest));
    int rank = 1;
    while (rank < job->size && digests[rank] == digests[0]) {
        rank++;
    }
    free(digests);
    return rank == job->size ||
           problem_refuse(problem, "ranks 0 and %d were given different workloads", rank);
}

static double bytes_needed(const job_t *job, const share_t *share)
{
    double staging = 0;
    problem_t unknown;
    quantity_read(job_setting(job, "staging_size").text, &dimension_bytes, &staging, &unknown);
    return (double)share_bytes(share) + staging * (double)share->contexts;
}

static bool check_memory(const job_t *job, const request_t *request, const plan_t *plan,
                         problem_t *problem)
{
    /* Of a job that is only imagined, the largest rank at least must fit. */
    double bytes = 0;
    for (size_t rank = 0; rank < plan->job_size; rank++) {
        if (request->job_size > 0 ? job->rank == 0 : rank == (size_t)job->rank) {
            bytes = fmax(bytes, bytes_needed(job, &plan->shares[rank]));
        }
    }
    return job_can_hold(job, bytes, problem) ||
           problem_locate(problem, "too many slots or flows for their size");
}

static void run(const job_t *job, fabric_t *fabric, const plan_t *plan, report_t *report,
                problem_t *problem)
{
    if (!fabric_open(fabric, job, plan, problem)) {
        return;
    }
    engine_t engine;
    engine_init(&engine, fabric);
    summary_begin(report, &engine);
    engine_run(&engine, report);
    summary_end(report, &engine, problem);
    engine_release(&engine);
    fabric_close(fabric);
}

static void plan_and_run(const job_t *job, fabric_t *fabric, const request_t *request,
                         problem_t *problem)
{
    plan_t plan;
    report_t report;
    plan_make(&plan, &request->workload,
              request->job_size > 0 ? request->job_size : (size_t)job->size, problem);
    if (job_agree(job, problem) && check_same_plan(job, &plan, problem) &&
        check_memory(job, request, &plan, problem) &&
        report_open(&report, &request->report, job, problem)) {
        if (request->dry_run) {
            describe_dry_run(&report, job, &plan);
        } else {
            run(job, fabric, &plan, &report, problem);
        }
    }
    plan_release(&plan);
}

int traffic_main(words_t words)
{
    problem_t problem = {0};
    request_t request = {0};
    workload_init(&request.workload);
    if (!read_request(&request, words, &problem) || !workload_settle(&request.workload, &problem)) {
        workload_release(&request.workload);
        workload_init(&request.workload);
    }

    job_t job;
    fabric_t fabric;
    job_open(&job, fabric_init(&fabric, &request.workload.memory, crew_attend_wait));
    if (job_agree(&job, &problem)) {
        plan_and_run(&job, &fabric, &request, &problem);
    }
    workload_release(&request.workload);
    return job_close(&job, &problem);
}
