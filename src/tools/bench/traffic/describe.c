#include "tools/bench/traffic/describe.h"

#include "tools/bench/results/record.h"
#include "tools/common/quantity.h"
#include "tools/common/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static json_t *record_pattern(const pattern_t *pattern)
{
    json_t *mix = json_array();
    for (size_t i = 0; i < pattern->mix.count; i++) {
        const mix_entry_t *entry = &pattern->mix.at[i];
        json_array_append_new(
            mix, json_pack("{s:s, s:o, s:o}", "op", operation_names[entry->operation], "size",
                           record_count(entry->size), "weight", record_count(entry->weight)));
    }
    json_t *record =
        json_pack("{s:s, s:s, s:b, s:o, s:f, s:s}", "name", pattern->name, "pattern",
                  pattern_names[pattern->kind], "two_way", pattern->two_way, "mix", mix,
                  pattern->rate.counts_bytes ? "bytes_per_s" : "operations_per_s",
                  pattern->rate.per_second, "arrivals", arrival_names[pattern->arrivals]);
    /* Both are always there, so that two runs can be compared key by key. */
    json_object_set_new(record, pattern->rate.counts_bytes ? "operations_per_s" : "bytes_per_s",
                        json_real(0));
    json_object_set_new(record, "depth", record_count(pattern->depth));
    json_object_set_new(record, "burst", record_count(pattern->burst));
    json_object_set_new(record, "rest_ns", record_count(pattern->rest_ns));
    json_object_set_new(record, "operations", record_count(pattern->operations));
    json_object_set_new(record, "duration_ns", record_count(pattern->duration_ns));
    json_object_set_new(record, "delay_ns", record_count(pattern->delay_ns));
    return record;
}

static json_t *record_share(size_t rank, const share_t *share)
{
    json_t *record = json_pack("{s:o}", "rank", record_count(rank));
    json_object_set_new(record, "origin_bytes", record_count(share->blocks[BLOCK_ORIGIN]));
    json_object_set_new(record, "exposed_bytes", record_count(share->blocks[BLOCK_EXPOSED]));
    json_object_set_new(record, "receive_bytes", record_count(share->blocks[BLOCK_RECEIVE]));
    json_object_set_new(record, "bookkeeping_bytes", record_count(share->bookkeeping));
    json_object_set_new(record, "contexts", record_count(share->contexts));
    json_object_set_new(record, "windows", record_count(share->windows));
    return record;
}

json_t *describe_as_json(const plan_t *plan)
{
    const workload_t *workload = plan->workload;
    const memory_policy_t *policy = &workload->memory;
    json_t *patterns = json_array();
    for (size_t i = 0; i < workload->pattern_count; i++) {
        json_array_append_new(patterns, record_pattern(&workload->patterns[i]));
    }
    json_t *shares = json_array();
    for (size_t rank = 0; rank < plan->job_size; rank++) {
        json_array_append_new(shares, record_share(rank, &plan->shares[rank]));
    }
    json_t *options =
        json_pack("{s:o, s:b, s:s, s:s, s:o, s:o}", "seed", record_count(workload->seed), "check",
                  workload->check, "context", scope_names[policy->context], "registration",
                  registration_names[policy->registration], "registrations",
                  record_count(policy->registrations), "patterns", patterns);
    json_object_set_new(options, "slots", record_count(policy->slots));
    return json_pack("{s:s, s:o, s:o}", "test", "traffic", "options", options, "memory", shares);
}

static void print_load(FILE *stream, const pattern_t *pattern)
{
    fprintf(stream, "; depth %" PRIu64, pattern->depth);
    if (pattern->rate.per_second > 0) {
        fprintf(stream, "; %g %s/s, %s", pattern->rate.per_second,
                pattern->rate.counts_bytes ? "bytes" : "operations",
                arrival_names[pattern->arrivals]);
    }
    if (pattern->burst > 0) {
        fprintf(stream, "; bursts of %" PRIu64 ", %g s apart", pattern->burst,
                (double)pattern->rest_ns / 1e9);
    }
    if (pattern->operations > 0) {
        fprintf(stream, "; %" PRIu64 " operations", pattern->operations);
    }
    if (pattern->duration_ns > 0) {
        fprintf(stream, "; for %g s", (double)pattern->duration_ns / 1e9);
    }
    if (pattern->delay_ns > 0) {
        fprintf(stream, "; after %g s", (double)pattern->delay_ns / 1e9);
    }
}

static void comment_on_pattern(report_t *report, const pattern_t *pattern)
{
    char text[1024] = "";
    FILE *stream = fmemopen(text, sizeof(text) - 1, "w");
    if (stream == NULL) {
        die("there is no memory to describe a pattern");
    }
    for (size_t i = 0; i < pattern->mix.count; i++) {
        const mix_entry_t *entry = &pattern->mix.at[i];
        fprintf(stream, "%s%s:%" PRIu64 ":%" PRIu64, i > 0 ? "," : "",
                operation_names[entry->operation], entry->size, entry->weight);
    }
    print_load(stream, pattern);
    fclose(stream);
    report_comment(report, "Pattern %s: %s, %s; mix %s", pattern->name,
                   pattern_names[pattern->kind], pattern->two_way ? "two-way" : "one-way", text);
}

void describe_in_comments(report_t *report, const job_t *job, const plan_t *plan)
{
    const workload_t *workload = plan->workload;
    const memory_policy_t *policy = &workload->memory;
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

void describe_add_name_column(report_t *report, const plan_t *plan, int least_width)
{
    int width = least_width;
    for (size_t i = 0; i < plan->lane_count; i++) {
        int needed = text_width(plan->lanes[i].name);
        width = needed > width ? needed : width;
    }
    report_add_column(report, "name", "Flow", -width, 0);
}

void describe_dry_run(report_t *report, const job_t *job, const plan_t *plan)
{
    static const struct {
        const char *key;
        const char *title;
        int width;
    } columns[] = {{"origin", "From", 6},
                   {"target", "To", 6},
                   {"context", "Context", 9},
                   {"slots", "Slots", 7},
                   {"origin_offset", "Origin at", 12},
                   {"origin_bytes", "Bytes", 12},
                   {"exposed_offset", "Exposed at", 12},
                   {"exposed_bytes", "Bytes", 12},
                   {"receive_offset", "Receive at", 12},
                   {"receive_bytes", "Bytes", 12}};
    describe_add_name_column(report, plan, 20);
    for (size_t i = 0; i < LENGTH_OF(columns); i++) {
        report_add_column(report, columns[i].key, columns[i].title, columns[i].width, 0);
    }
    report_begin(report, job, describe_as_json(plan));
    describe_in_comments(report, job, plan);
    for (size_t rank = 0; rank < plan->job_size; rank++) {
        comment_on_share(report, rank, &plan->shares[rank]);
    }
    report_titles(report);

    for (const lane_t *lane = plan->lanes; lane < plan->lanes + plan->lane_count; lane++) {
        const slice_t *here = &lane->slices[BLOCK_ORIGIN];
        const slice_t *there = &lane->slices[BLOCK_EXPOSED];
        const slice_t *inbox = &lane->slices[BLOCK_RECEIVE];
        const size_t values[LENGTH_OF(columns)] = {
            (size_t)lane->origin, (size_t)lane->target, lane->context, lane->slots,   here->offset,
            here->size,           there->offset,        there->size,   inbox->offset, inbox->size};
        json_t *row = json_pack("{s:s}", "name", lane->name);
        for (size_t i = 0; i < LENGTH_OF(columns); i++) {
            json_object_set_new(row, columns[i].key, record_count(values[i]));
        }
        report_row(report, row);
    }
    report_end(report, true);
}
