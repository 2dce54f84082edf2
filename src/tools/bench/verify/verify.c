/* The verify command: runs every case on every kind of window, and reports. */
#include "tools/bench/commands.h"
#include "tools/bench/engine/gpu.h"
#include "tools/bench/results/record.h"
#include "tools/bench/results/report.h"
#include "tools/bench/results/saved.h"
#include "tools/bench/verify/cases.h"
#include "tools/common/text.h"

#include <inttypes.h>

/* The cases are the kinds of epoch, and then these. */
enum { CASE_CONTENTION = SYNC_MODES, CASE_PROGRESS, CASES, EVERY = -1 };
static const char *const case_names[] = {"flush", "flush_local", "lock",     "lock_all", "fence",
                                         "pscw",  "contention",  "progress", NULL};

enum { MAX_LINES = 256 }; /* of one case */

static const struct setup {
    const char *name;
    flavor_t flavor;
    buffer_source_t buffers;
    bool asks_for_nic_atomics;
} setups[] = {{"allocate", FLAVOR_ALLOCATE, BUFFERS_HEAP, false},
              {"allocate, NIC atomics", FLAVOR_ALLOCATE, BUFFERS_REGISTERED, true},
              {"create", FLAVOR_CREATE, BUFFERS_HEAP, false},
              {"create, registered", FLAVOR_CREATE, BUFFERS_REGISTERED, false},
              {"dynamic", FLAVOR_DYNAMIC, BUFFERS_HEAP, false},
              {"dynamic, registered", FLAVOR_DYNAMIC, BUFFERS_REGISTERED, false},
              {"shared", FLAVOR_SHARED, BUFFERS_HEAP, false}};

/* Each may take a way of its own through the library. The largest fills more than two fragments. */
static const struct shape {
    size_t size;
    size_t row; /* 0 if it is contiguous */
} shapes[] = {{SMALL_BYTES, 0}, {8, 0}, {LARGE_BYTES, 0}, {1024, 8}, {16384, 4096}};

typedef struct run {
    int flavor;
    int only_case;
    const char *kind;
    uint64_t timeout_ns;
    report_options_t options;

    fabric_t fabric;
    report_t report;
    uint64_t operations;
    uint64_t failures;
} run_t;

#define AT(member) .offset = offsetof(run_t, member)

static const field_t verify_fields[] = {
    {"window", 'w', "FLAVOR", "only allocate, create, dynamic or shared", field_choice, AT(flavor),
     .choices = flavor_names},
    {"case", 0, "CASE", "only one kind of epoch, such as fence; or contention, or progress",
     field_choice, AT(only_case), .choices = case_names},
    {"accelerator", 'd', "KIND", "keep all data on a device: cuda, managed or rocm",
     field_accelerator, AT(kind)},
    {"timeout", 0, "TIME", "a case that takes longer counts as stuck (30s)", field_duration,
     AT(timeout_ns), .min = 1000000000, .max = 86400000000000},
    {0}};

/* A flow from each rank to itself, to the next on its host, and to one on the next host. */
static pair_list_t list_flows(const job_t *job, bool is_local)
{
    size_t size = (size_t)job->size;
    pair_list_t flows = {.at = allocate_or_die(3 * size, sizeof(rank_pair_t))};
    SCOPED uint64_t *next = allocate_or_die(size, sizeof(*next));
    SCOPED uint64_t *cursors = allocate_or_die((size_t)job->host_count, sizeof(*cursors));
    for (int host = 0; host < job->host_count; host++) {
        cursors[host] = (uint64_t)job->leaders[host];
    }

    /* Each host's ranks form a ring, and the cursors end where they began. */
    for (size_t rank = size; rank-- > 0;) {
        next[rank] = cursors[job->places[rank].host_number];
        cursors[job->places[rank].host_number] = rank;
    }
    for (size_t rank = 0; rank < size; rank++) {
        uint64_t *far = &cursors[(job->places[rank].host_number + 1) % job->host_count];
        flows.at[flows.count++] = (rank_pair_t){rank, rank};
        if (next[rank] != rank) {
            flows.at[flows.count++] = (rank_pair_t){rank, next[rank]};
        }
        if (job->host_count > 1 && !is_local) {
            flows.at[flows.count++] = (rank_pair_t){rank, *far};
            *far = next[*far];
        }
    }
    return flows;
}

static void add_pattern(workload_t *workload, pair_list_t flows, operation_t operation,
                        const struct shape *shape)
{
    pattern_t *pattern = workload_add_flows(workload, flows, operation, shape->size);
    snprintf(pattern->name, sizeof(pattern->name), "%s of %zu bytes%s", operation_names[operation],
             shape->size, shape->row > 0 ? " with gaps" : "");
    pattern->has_doorbells = true;
    if (shape->row > 0) {
        pattern->layout = (layout_t){LAYOUT_STRIDED, shape->row + 8, 1, {shape->row}};
        pattern->type = operation_sums(operation) ? &value_types[DOUBLE_TYPE] : &word_type;
    }
}

static void make_workload(const run_t *run, const struct setup *setup, pair_list_t flows,
                          workload_t *workload)
{
    workload_init(workload, "verify", &default_policy);
    workload->check = true;
    memory_policy_t *policy = &workload->memory;
    policy->flavor = setup->flavor;
    policy->buffers = setup->buffers;
    policy->kind = run->kind;
    policy->hints = (hints_t){setup->asks_for_nic_atomics, {{"mpi_accumulate_granularity", "8"}}};

    /* A shared window cannot span hosts, so each flow gets its own. */
    policy->registration =
        setup->flavor == FLAVOR_SHARED ? REGISTRATION_DEDICATED : REGISTRATION_SHARED;
    for (operation_t operation = OP_PUT; operation <= OP_NOTIFY; operation++) {
        for (const struct shape *shape = shapes; shape < shapes + LENGTH_OF(shapes); shape++) {
            /* A NIC adds a word at a time, which for large data would take too long. */
            const bool is_left_out = (operation_takes_one_element(operation) && shape->size != 8) ||
                                     (operation == OP_NOTIFY && shape->row > 0) ||
                                     (operation_sums(operation) && setup->asks_for_nic_atomics &&
                                      shape->size > SMALL_BYTES);
            if (!is_left_out) {
                add_pattern(workload, flows, operation, shape);
            }
        }
    }
}

/*
 * Collective. Distinct lines of the ranks', as the keys of an object. The hosts take turns, so that
 * none can crowd out another before the limit is reached. Takes over mine.
 */
static json_t *collect(const job_t *job, json_t *mine, size_t limit)
{
    json_t *lines = json_object();
    size_t next = 0;
    for (int first = 0; json_object_size(lines) < limit;) {
        problem_t line = {0};
        for (; next < json_array_size(mine); next++) {
            problem_fail(&line, "%s", json_string_value(json_array_get(mine, next)));
            if (json_object_get(lines, line.text) == NULL) {
                break;
            }
        }
        int place =
            next < json_array_size(mine) ? (job->rank + job->size - first) % job->size : job->size;
        job_reduce(job, &place, 1, ORIEL_INTEGER(int), ORIEL_OP_MIN);
        if (place == job->size) {
            break;
        }
        int speaker = (first + place) % job->size;
        require(oriel_group_broadcast(job->world, &line, sizeof(line), speaker));
        json_object_set_new(lines, line.text, json_true());
        first = job->leaders[(job->places[speaker].host_number + 1) % job->host_count];
    }
    json_decref(mine);
    return lines;
}

/* The ways by which this kind of work leaves this rank. All patterns have the same flows. */
static json_t *list_paths(const fabric_t *fabric, oriel_work_t work)
{
    json_t *paths = json_array();
    for (size_t i = 0; i < fabric->outgoing_count / fabric->plan.workload->pattern_count; i++) {
        const channel_t *channel = fabric->outgoing[i];
        route_t route = channel_route(channel, SIDE_ORIGIN);
        require(oriel_window_path_of(channel_window(channel, BLOCK_EXPOSED, 0),
                                     channel->lane->members[SIDE_TARGET], work, &route.path));
        json_array_append_new(
            paths, json_sprintf(strcmp(route.transport, "none") != 0 ? "%s over %s" : "%s",
                                oriel_path_name(route.path), route.transport));
    }
    return paths;
}

/* Collective. Takes over the findings and the paths. */
static void add_row(run_t *run, const char *name, findings_t findings, json_t *paths)
{
    report_t *report = &run->report;
    uint64_t counts[] = {findings.operations, json_array_size(findings.failures)};
    job_reduce(report->job, counts, LENGTH_OF(counts), ORIEL_UINT64, ORIEL_OP_SUM);
    run->operations += counts[0];
    run->failures += counts[1];
    json_auto_t *ways = collect(report->job, paths, MAX_LINES);
    char text[1024] = "";
    for (item_t way = {.of = ways}; item_next(&way);) {
        TEXT_APPEND(text, "%s%s", way.number > 1 ? "; " : "", way.key);
    }
    report_text(report, "name", "Window: case", -36, name);
    report_count(report, "operations", "Operations", 11, (double)counts[0]);
    report_count(report, "failures", "Failures", 10, (double)counts[1]);
    report_text(report, "paths", "Paths", -1, text);
    report_text(report, "verdict", "", 0, NULL);
    report_end_row(report);
    json_auto_t *failures = collect(report->job, findings.failures, MAX_LINES);
    for (item_t failure = {.of = failures}; item_next(&failure);) {
        report_verdict(report, "Failure in %s: %s", name, failure.key);
    }
}

static unsigned timeout_of(const run_t *run)
{
    return (unsigned)(run->timeout_ns / 1000000000);
}

static void run_case(run_t *run, const struct setup *setup, int number)
{
    char name[64];
    snprintf(name, sizeof(name), "%s: %s", setup->name, case_names[number]);
    problem_watch(name, timeout_of(run));
    findings_t findings = {.failures = json_array()};
    if (number == CASE_CONTENTION) {
        case_contention(&run->fabric, &findings);
    } else if (number == CASE_PROGRESS) {
        case_progress(&run->fabric, &findings);
    } else {
        case_epoch(&run->fabric, (sync_mode_t)number, &findings);
    }
    oriel_work_t work = number == CASE_CONTENTION ? ORIEL_WORK_WORD : ORIEL_WORK_CONTIGUOUS;
    add_row(run, name, findings, list_paths(&run->fabric, work));
}

static void run_setup(run_t *run, const struct setup *setup, problem_t *refusal)
{
    const job_t *job = &run->fabric.job;
    bool is_shared = setup->flavor == FLAVOR_SHARED;
    const rule_t obstacles[] = {
        {strcmp(run->kind, "host") != 0 && setup->buffers == BUFFERS_HEAP,
         "skipped, as it is for host memory"},
        {is_shared && strcmp(job_setting(job, "shared_memory").text, "false") == 0,
         "skipped, as ORIEL_SHARED_MEMORY is false"}};
    const char *obstacle = first_broken_rule(obstacles, LENGTH_OF(obstacles));
    pair_list_t flows = list_flows(job, is_shared);
    workload_t workload;
    make_workload(run, setup, flows, &workload);
    problem_t problem = {0};
    problem_watch(setup->name, timeout_of(run));
    if (obstacle != NULL) {
        add_row(run, setup->name, (findings_t){0}, json_pack("[s]", obstacle));
    } else if (fabric_make(&run->fabric, &workload, &problem)) {
        for (int number = 0; number < (is_shared ? SYNC_MODES : CASES); number++) {
            if (run->only_case == EVERY || run->only_case == number) {
                run_case(run, setup, number);
            }
        }
        fabric_close(&run->fabric);
    } else if (problem.exit_status == EXIT_BAD_INPUT && run->operations == 0) {
        *refusal = problem;
    } else {
        json_t *failures = json_pack(job->rank == 0 ? "[s]" : "[]", problem.text);
        add_row(run, setup->name, (findings_t){0, failures}, NULL);
    }
    free(flows.at);
}

/* Returns an object whose keys say what each host has. */
static json_t *begin_report(run_t *run)
{
    const job_t *job = &run->fabric.job;
    json_t *hosts =
        collect(job,
                json_pack("[o]", json_sprintf("%s has UCX %s; transports %s; memory kinds %s",
                                              job->places[job->rank].host,
                                              job_describe(job, "ucx_version").text,
                                              job_describe(job, "transports").text,
                                              job_describe(job, "memory_kinds").text)),
                (size_t)job->size);
    json_auto_t *devices = json_array();
    for (item_t host = {.of = hosts}; item_next(&host);) {
        json_array_append_new(devices, json_string(host.key));
    }
    report_begin(&run->report,
                 json_pack("{s:s, s:{s:o}, s:O}", "test", "verify", "options", "memory_kind",
                           record_text(run->kind), "devices", devices));
    report_comment(&run->report, "Oriel %s verify: %s memory; PMIx %s; hwloc %s", oriel_version(),
                   run->kind, job_describe(job, "pmix_version").text,
                   job_describe(job, "hwloc_version").text);
    report_hosts(&run->report);
    for (item_t host = {.of = hosts}; item_next(&host);) {
        report_comment(&run->report, "%s", host.key);
    }
    return hosts;
}

static void run_all(run_t *run, problem_t *problem)
{
    json_auto_t *hosts = begin_report(run);
    for (const struct setup *setup = setups;
         setup < setups + LENGTH_OF(setups) && problem->exit_status == EXIT_SUCCESS; setup++) {
        if (run->flavor == EVERY || run->flavor == (int)setup->flavor) {
            run_setup(run, setup, problem);
        }
    }

    /* CSV has no other place for them. */
    for (item_t host = {.of = hosts}; run->report.format == FORMAT_CSV && item_next(&host);) {
        report_verdict(&run->report, "%s", host.key);
    }
    if (run->failures > 0) {
        problem_fail(problem, "%" PRIu64 " checks failed", run->failures);
    } else if (run->operations == 0 && problem->exit_status == EXIT_SUCCESS) {
        problem_refuse(problem, "these flags leave nothing to check in this job");
    }
    if (problem->exit_status != EXIT_BAD_INPUT) {
        report_verdict(&run->report,
                       "%s: ranks %d, hosts %d, operations %" PRIu64 ", failures %" PRIu64,
                       run->failures == 0 ? "Passed" : "Failed", run->fabric.job.size,
                       run->fabric.job.host_count, run->operations, run->failures);
    }
    report_end(&run->report, problem->exit_status == EXIT_SUCCESS);
}

int verify_main(words_t words)
{
    run_t run = {.flavor = EVERY, .only_case = EVERY, .kind = "host", .timeout_ns = 30000000000};
    usage_t usage = {
        "LAUNCHER -n N oriel-bench verify [FLAGS]\n\n"
        "Checks every operation, flavor of window and kind of epoch, within and between the\n"
        "job's hosts. It prints a line for each failure, and exits with 1 if there is any.",
        {{"Flags", verify_fields, .object = &run},
         {"Output", report_fields, .object = &run.options}},
        .examples = "  prterun --map-by ppr:2:node oriel-bench verify\n"
                    "  prterun -n 8 oriel-bench verify -d cuda --format json -o verify.json"};
    problem_t problem = {0};
    if (flags_read(&words, &usage, &problem)) {
        gpu_select(run.kind, &problem);
    }

    job_t *job = &run.fabric.job;
    job_expect_within(timeout_of(&run));
    fabric_join(&run.fabric, &default_policy, NULL);
    if (job_agree(job, &problem) && report_open(&run.report, &run.options, job, &problem)) {
        run_all(&run, &problem);
    }
    problem_watch("the end", timeout_of(&run));
    return job_close(job, &problem);
}
