#include "tools/bench/micro/rows.h"

#include "tools/bench/micro/bare.h"
#include "tools/bench/results/record.h"
#include "tools/common/quantity.h"

#include <inttypes.h>
#include <stdio.h>

enum { OSU_WIDTH = 20, OSU_DECIMALS = 2, FINE_DECIMALS = 5 };

/* The figure that a test is about. */
typedef struct figure {
    const char *key;
    const char *title;
    const char *unit_key;
    const char *unit;
    const char *tail_title;
} figure_t;

static const figure_t figures[] = {
    [MEASURE_LATENCY] = {"latency_us", "Latency (us)", "us", "us", "Tail Lat"},
    [MEASURE_BANDWIDTH] = {"bandwidth_mb_s", "Bandwidth (MB/s)", "mb_s", "MB/s", "Tail BW"},
    [MEASURE_RATE] = {"operations_per_s", "Messages/s", "per_s", "1/s", "Tail Rate"},
    [MEASURE_CREATION] = {"latency_us", "Create (us)", "us", "us", "Tail Lat"}};

/* Scripts that read OSU's header know these words. */
static const char *const osu_flavors[] = {"MPI_Win_allocate", "MPI_Win_create",
                                          "MPI_Win_create_dynamic"};
static const char *const osu_syncs[] = {"MPI_Win_flush",       "MPI_Win_flush_local",
                                        "MPI_Win_lock/unlock", "MPI_Win_lock_all/unlock_all",
                                        "MPI_Win_fence",       "MPI_Win_post/start/complete/wait"};

static const figure_t *figure_of(const options_t *options)
{
    return &figures[options->test->measure];
}

static short_text_t key_in_unit(const options_t *options, const char *stem)
{
    short_text_t key;
    snprintf(key.text, sizeof(key.text), "%.20s_%s", stem, figure_of(options)->unit_key);
    return key;
}

static short_text_t percentile_name(double percent, const char *prefix, const char *max)
{
    short_text_t name;
    if (percent < 100) {
        snprintf(name.text, sizeof(name.text), "%s%.8g", prefix, percent);
    } else {
        snprintf(name.text, sizeof(name.text), "%s", max);
    }
    return name;
}

static short_text_t percentile_key(const options_t *options, double percent)
{
    return key_in_unit(options, percentile_name(percent, "p", "max").text);
}

static void add_baseline_columns(report_t *report, const options_t *options)
{
    const figure_t *figure = figure_of(options);
    int decimals = test_is_batched(options->test) ? OSU_DECIMALS : FINE_DECIMALS;
    char title[32];
    if (report->format == FORMAT_TABLE) {
        snprintf(title, sizeof(title), "Oriel (%s)", figure->unit);
        report_add_column(report, figure->key, title, 18, decimals);
    }
    snprintf(title, sizeof(title), "Baseline (%s)", figure->unit);
    report_add_column(report, key_in_unit(options, "baseline").text, title, 18, decimals);
    report_add_column(report, "ratio", "Ratio", 10, 3);
    if (test_is_pingpong(options->test)) {
        report_add_column(report, "speedup", "Speed-up", 10, 2);
    }
}

static void add_columns(report_t *report, const options_t *options)
{
    const figure_t *figure = figure_of(options);
    report_add_column(report, "name", "", 0, 0);
    report_add_column(report, "size", "Size", -10, 0);
    report_add_column(report, "iterations", "", 0, 0);
    report_add_column(report, figure->key, figure->title, OSU_WIDTH, OSU_DECIMALS);
    if (options->test->measure == MEASURE_CREATION) {
        report_add_column(report, "free_us", "Free (us)", OSU_WIDTH, OSU_DECIMALS);
    }
    if (options->check) {
        report_add_column(report, "validation", "Validation", OSU_WIDTH, 0);
    }
    for (size_t i = 0; i < options->percentiles.count; i++) {
        double percent = options->percentiles.at[i];
        char title[64];
        snprintf(title, sizeof(title), "%s %s(%s)", percentile_name(percent, "P", "Max").text,
                 figure->tail_title, figure->unit);
        report_add_column(report, percentile_key(options, percent).text, title, OSU_WIDTH,
                          OSU_DECIMALS);
    }
    if (options->baseline) {
        add_baseline_columns(report, options);
    }
}

static json_t *record_layout(const layout_t *layout)
{
    if (layout->block_count == 0) {
        return json_null();
    }
    json_t *blocks = json_array();
    for (size_t i = 0; i < layout->block_count; i++) {
        json_array_append_new(blocks, record_count(layout->blocks[i]));
    }
    return json_pack("{s:s, s:o, s:o}", "kind", layout_names[layout->kind], "blocks", blocks,
                     "stride", record_count(layout->stride));
}

static json_t *record_options(const options_t *options)
{
    json_t *hints = json_object();
    for (size_t i = 0; i < options->hints.count; i++) {
        json_object_set_new(hints, options->hints.at[i].name,
                            record_text(options->hints.at[i].value));
    }
    json_t *record = json_object();
    json_object_set_new(record, "window", json_string(flavor_names[options->flavor]));
    json_object_set_new(record, "sync", json_string(sync_names[options->sync]));
    json_object_set_new(record, "window_size", record_count(options->batch));
    json_object_set_new(record, "threads", record_count(options->threads));
    json_object_set_new(record, "busy_ns", record_count(options->busy_ns));
    json_object_set_new(record, "buffers", json_string(buffer_names[options->buffers]));
    json_object_set_new(
        record, "memory_kinds",
        json_pack("[o, o]", record_text(options->kinds[0]), record_text(options->kinds[1])));
    json_object_set_new(record, "nonblocking", json_boolean(options->nonblocking));
    json_object_set_new(record, "layout", record_layout(&options->layout));
    json_object_set_new(record, "hints", hints);
    return record;
}

static void comment_on_extras(report_t *report, const job_t *job, const options_t *options)
{
    const layout_t *layout = &options->layout;
    if (layout->block_count > 0) {
        report_comment(report, "Layout: %s, %zu bytes in every %" PRIu64,
                       layout_names[layout->kind], layout_period(layout),
                       layout->block_count * layout->stride);
    }
    if (options->threads > 1) {
        report_comment(report, "Threads: %" PRIu64 ", on CPUs %s", options->threads,
                       job->places[0].cpus);
    }
    if (options->busy_ns > 0) {
        report_comment(report, "Busy target: %g ms between calls", (double)options->busy_ns / 1e6);
    }
    if (options->buffers == BUFFERS_REGISTERED) {
        report_comment(report, "Buffers: registered%s, NUMA placement %s",
                       options->nonblocking ? " without blocking" : "",
                       job_setting(job, "numa").text);
    }
    if (options_on_device(options, 0) || options_on_device(options, 1)) {
        report_comment(report, "Memory: %s on rank 0, %s on rank 1", options->kinds[0],
                       options->kinds[1]);
    }
    if (test_is_pingpong(options->test)) {
        report_comment(report,
                       "Baseline: put, flush, flag, flush; Ratio is the time over its time");
    } else if (options->baseline) {
        report_comment(report, "Baseline: no library, %s; Ratio is Oriel's time over its time",
                       bare_instructions());
    }
}

void rows_begin(report_t *report, const job_t *job, const options_t *options,
                const route_t routes[2])
{
    const test_t *test = options->test;
    add_columns(report, options);
    report_begin(report, job,
                 json_pack("{s:s, s:s, s:o, s:[o, o]}", "test", test->name, "metric",
                           figure_of(options)->key, "options", record_options(options), "pairs",
                           record_pair(0, 1, &routes[0]), record_pair(1, 0, &routes[1])));

    report_comment(report, "Oriel %s %s: %s", oriel_version(), test->name, test->title);
    report_comment(report, "Window creation: %s", osu_flavors[options->flavor]);
    if (test->measure != MEASURE_CREATION) {
        report_comment(report, "Synchronization: %s",
                       test_is_pingpong(test) ? "notices" : osu_syncs[options->sync]);
    }
    report_comment(report, "Path: %s", oriel_path_name(routes[0].path));
    report_comment(report, "UCX transport: %s", routes[0].transport);
    comment_on_extras(report, job, options);
}

void rows_begin_type(report_t *report, const value_type_t *type)
{
    report_comment(report, "Datatype: %s.", type->name);
    report_titles(report);
}

/* The test's figure, if each thread's operation takes so long. MB is 10^6 bytes, as in OSU. */
static json_t *figure_for(const options_t *options, const step_t *step, double operation_ns)
{
    double per_second = (double)options->threads * 1e9 / operation_ns;
    switch (options->test->measure) {
    case MEASURE_BANDWIDTH:
        return json_real(per_second * (double)step->size / 1e6);
    case MEASURE_RATE:
        return json_real(per_second);
    default:
        return json_real(operation_ns / 1e3);
    }
}

void rows_add(report_t *report, const options_t *options, const step_t *step,
              const timing_t *timing)
{
    double operations = (double)timing->operations;
    json_t *row = json_pack("{s:s, s:o, s:o}", "name", step->type->name, "size",
                            record_count(step->size), "iterations", record_count(step->iterations));
    json_object_set_new(row, figure_of(options)->key,
                        figure_for(options, step, timing->ns / operations));
    if (options->test->measure == MEASURE_CREATION) {
        json_object_set_new(row, "free_us", json_real(timing->free_ns / 1e3));
    }
    if (options->check) {
        json_object_set_new(row, "validation",
                            json_string(timing->mismatch.exit_status == 0 ? "passed" : "failed"));
    }
    for (size_t i = 0; i < options->percentiles.count; i++) {
        /* The highest bandwidths are those of the shortest iterations. */
        double percent = options->percentiles.at[i];
        double ns = histogram_percentile(&timing->histogram,
                                         test_is_batched(options->test) ? 100 - percent : percent);
        json_object_set_new(row, percentile_key(options, percent).text,
                            figure_for(options, step, ns / operations));
    }
    if (options->baseline) {
        double bare_ns = timing->bare_ns /
                         (test_is_pingpong(options->test) ? operations : (double)options->batch);
        json_object_set_new(row, key_in_unit(options, "baseline").text,
                            figure_for(options, step, bare_ns));
        json_object_set_new(row, "ratio", json_real(timing->ns / operations / bare_ns));
        if (test_is_pingpong(options->test)) {
            json_object_set_new(row, "speedup", json_real(timing->bare_ns / timing->ns));
        }
    }
    report_row(report, row);
}
