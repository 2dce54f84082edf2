#include "tools/bench/traffic/describe.h"

#include "tools/bench/results/record.h"
#include "tools/bench/traffic/fields.h"
#include "tools/common/quantity.h"
#include "tools/common/text.h"

#include <inttypes.h>

static json_t *record_pattern(const pattern_t *pattern)
{
    json_t *mix = json_array();
    for (const mix_entry_t *entry = pattern->mix.at; entry < pattern->mix.at + pattern->mix.count;
         entry++) {
        json_array_append_new(mix,
                              json_pack("{s:s, s:I, s:I}", "op", operation_names[entry->operation],
                                        RECORD_COUNT("size", entry->size),
                                        RECORD_COUNT("weight", entry->weight)));
    }

    /* Both rates are always there, so that two runs can be compared key by key. */
    const rate_t *rate = &pattern->rate;
    return json_pack(
        "{s:s, s:s, s:b, s:o, s:f, s:f, s:s, s:I, s:I, s:I, s:I, s:I, s:I}", "name", pattern->name,
        "pattern", pattern_names[pattern->kind], "two_way", pattern->two_way, "mix", mix,
        "operations_per_s", rate->counts_bytes ? 0 : rate->per_second, "bytes_per_s",
        rate->counts_bytes ? rate->per_second : 0, "arrivals", arrival_names[pattern->arrivals],
        RECORD_COUNT("depth", pattern->depth), RECORD_COUNT("burst", pattern->burst),
        RECORD_COUNT("rest_ns", pattern->rest_ns), RECORD_COUNT("operations", pattern->operations),
        RECORD_COUNT("duration_ns", pattern->duration_ns),
        RECORD_COUNT("delay_ns", pattern->delay_ns));
}

static json_t *record_share(size_t rank, const share_t *share)
{
    return json_pack("{s:I, s:I, s:I, s:I, s:I, s:I, s:I}", RECORD_COUNT("rank", rank),
                     RECORD_COUNT("origin_bytes", share->blocks[BLOCK_ORIGIN]),
                     RECORD_COUNT("exposed_bytes", share->blocks[BLOCK_EXPOSED]),
                     RECORD_COUNT("receive_bytes", share->blocks[BLOCK_RECEIVE]),
                     RECORD_COUNT("bookkeeping_bytes", share->bookkeeping),
                     RECORD_COUNT("contexts", share->contexts),
                     RECORD_COUNT("windows", share->windows));
}

static json_t *record_plan(const plan_t *plan, bool has_shares)
{
    const workload_t *workload = plan->workload;
    const memory_policy_t *policy = &workload->memory;
    json_t *patterns = json_array();
    for (size_t i = 0; i < workload->pattern_count; i++) {
        json_array_append_new(patterns, record_pattern(&workload->patterns[i]));
    }
    json_t *shares = json_array();
    for (size_t rank = 0; has_shares && rank < plan->job_size; rank++) {
        json_array_append_new(shares, record_share(rank, &plan->shares[rank]));
    }
    return json_pack("{s:s, s:{s:I, s:b, s:s, s:s, s:I, s:o, s:I}, s:o}", "test", "traffic",
                     "options", RECORD_COUNT("seed", workload->seed), "check", workload->check,
                     "context", scope_names[policy->context], "registration",
                     registration_names[policy->registration],
                     RECORD_COUNT("registrations", policy->registrations), "patterns", patterns,
                     RECORD_COUNT("slots", policy->slots), "memory", shares);
}

static void comment_on_pattern(report_t *report, const pattern_t *pattern)
{
    char text[1024] = "";
    for (size_t i = 0; i < pattern->mix.count; i++) {
        const mix_entry_t *entry = &pattern->mix.at[i];
        TEXT_APPEND(text, "%s%s:%" PRIu64 ":%" PRIu64, i > 0 ? "," : "",
                    operation_names[entry->operation], entry->size, entry->weight);
    }
    TEXT_APPEND(text, "; depth %" PRIu64, pattern->depth);
    if (pattern->rate.per_second > 0) {
        TEXT_APPEND(text, "; %g %s/s, %s", pattern->rate.per_second,
                    pattern->rate.counts_bytes ? "bytes" : "operations",
                    arrival_names[pattern->arrivals]);
    }
    if (pattern->burst > 0) {
        TEXT_APPEND(text, "; bursts of %" PRIu64 ", %g s apart", pattern->burst,
                    (double)pattern->rest_ns / 1e9);
    }
    if (pattern->operations > 0) {
        TEXT_APPEND(text, "; %" PRIu64 " operations", pattern->operations);
    }
    if (pattern->duration_ns > 0) {
        TEXT_APPEND(text, "; for %g s", (double)pattern->duration_ns / 1e9);
    }
    if (pattern->delay_ns > 0) {
        TEXT_APPEND(text, "; after %g s", (double)pattern->delay_ns / 1e9);
    }
    report_comment(report, "Pattern %s: %s, %s; mix %s", pattern->name,
                   pattern_names[pattern->kind], pattern->two_way ? "two-way" : "one-way", text);
}

void describe_begin(report_t *report, const plan_t *plan, json_t *more)
{
    const job_t *job = report->job;
    const workload_t *workload = plan->workload;
    const memory_policy_t *policy = &workload->memory;
    json_t *run = record_plan(plan, report->format == FORMAT_JSON && job->rank == 0);
    json_object_update_new(run, more);
    report_begin(report, run);
    report_comment(report, "Oriel %s traffic: ranks %zu, flows %zu, seed %" PRIu64 "%s",
                   oriel_version(), plan->job_size, plan->flow_count, workload->seed,
                   workload->check ? ", checked" : "");
    report_comment(
        report,
        "Memory: context per %s; registrations %s, %" PRIu64 " of each; staging %s; NUMA %s",
        scope_names[policy->context], registration_names[policy->registration],
        policy->registrations, job_setting(job, "staging").text, job_setting(job, "numa").text);
    if (policy->registrations > 1 || policy->registration == REGISTRATION_DEDICATED) {
        const char *cache = getenv("UCX_RCACHE_ENABLE");
        report_comment(report, "UCX_RCACHE_ENABLE: %.8s (only n keeps the registrations apart)",
                       cache != NULL ? cache : "not set");
    }
    for (size_t i = 0; i < workload->pattern_count; i++) {
        comment_on_pattern(report, &workload->patterns[i]);
    }
}

static void comment_on_share(report_t *report, size_t rank, const share_t *share)
{
    report_comment(
        report,
        "Rank %zu: origin %s, exposed %s, receive %s, bookkeeping %s; contexts %zu, windows %zu",
        rank, quantity_format_bytes((double)share->blocks[BLOCK_ORIGIN]).text,
        quantity_format_bytes((double)share->blocks[BLOCK_EXPOSED]).text,
        quantity_format_bytes((double)share->blocks[BLOCK_RECEIVE]).text,
        quantity_format_bytes((double)share->bookkeeping).text, share->contexts, share->windows);
}

int describe_name_width(const job_t *job, const plan_t *plan)
{
    int width = 18;
    for (size_t i = 0; i < plan->lane_count; i++) {
        width = MAX(width, text_width(lane_name(&plan->lanes[i]).text));
    }
    job_reduce(job, &width, 1, ORIEL_INTEGER(int), ORIEL_OP_MAX);
    return width;
}

void describe_dry_run(report_t *report, const plan_t *plan)
{
    static const char *const names[BLOCK_KINDS][3] = {
        {"origin_offset", "Origin at", "origin_bytes"},
        {"exposed_offset", "Exposed at", "exposed_bytes"},
        {"receive_offset", "Receive at", "receive_bytes"}};
    int width = describe_name_width(report->job, plan);
    describe_begin(report, plan, json_object());
    for (size_t rank = 0; rank < plan->job_size; rank++) {
        comment_on_share(report, rank, &plan->shares[rank]);
    }
    if (plan->flow_count > MAX_LISTED_FLOWS) {
        report_comment(report, "The rows are of the first %d flows.", MAX_LISTED_FLOWS);
    }
    for (const lane_t *lane = plan->lanes; lane < plan->lanes + plan->lane_count; lane++) {
        report_text(report, "name", "Flow", -width, lane_name(lane).text);
        report_count(report, "origin", "From", 6, lane->origin);
        report_count(report, "target", "To", 6, lane->target);
        report_count(report, "context", "Context", 9, (double)plan->zones[lane->zone].context);
        report_count(report, "slots", "Slots", 7, (double)lane->slots);
        for (block_kind_t block = 0; block < BLOCK_KINDS; block++) {
            report_count(report, names[block][0], names[block][1], 12,
                         (double)lane->slices[block].offset);
            report_count(report, names[block][2], "Bytes", 12, (double)lane->slices[block].size);
        }
        report_end_row(report);
    }
    report_end(report, true);
}
