#include "tools/bench/micro/rows.h"

#include "tools/bench/micro/bare.h"
#include "tools/bench/results/record.h"

#include <ctype.h>
#include <inttypes.h>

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
                                          "MPI_Win_create_dynamic", "MPI_Win_allocate_shared"};
static const char *const osu_syncs[] = {"MPI_Win_flush",       "MPI_Win_flush_local",
                                        "MPI_Win_lock/unlock", "MPI_Win_lock_all/unlock_all",
                                        "MPI_Win_fence",       "MPI_Win_post/start/complete/wait"};

static json_t *record_layout(const layout_t *layout)
{
    json_auto_t *blocks = json_array();
    for (size_t i = 0; i < layout->block_count; i++) {
        json_array_append_new(blocks, json_integer((json_int_t)layout->blocks[i]));
    }
    return layout->block_count == 0
               ? json_null()
               : json_pack("{s:s, s:O, s:I}", "kind", layout_names[layout->kind], "blocks", blocks,
                           RECORD_COUNT("stride", layout->stride));
}

static json_t *record_options(const options_t *options)
{
    const memory_policy_t *memory = &options->memory;
    json_t *hints = json_object();
    for (const oriel_setting_t *hint = memory->hints.at;
         hint < memory->hints.at + memory->hints.count; hint++) {
        json_object_set_new(hints, hint->name, record_text(hint->value));
    }
    return json_pack("{s:s, s:s, s:I, s:I, s:I, s:s, s:[o, o], s:b, s:o, s:o}", "window",
                     flavor_names[memory->flavor], "sync", sync_names[options->sync],
                     RECORD_COUNT("window_size", options->batch),
                     RECORD_COUNT("threads", options->threads),
                     RECORD_COUNT("busy_ns", options->busy_ns), "buffers",
                     buffer_names[memory->buffers], "memory_kinds", record_text(options->kinds[0]),
                     record_text(options->kinds[1]), "nonblocking", memory->nonblocking, "layout",
                     record_layout(&options->layout), "hints", hints);
}

static void comment_on_extras(report_t *report, const options_t *options)
{
    const job_t *job = report->job;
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
    if (options->memory.buffers == BUFFERS_REGISTERED) {
        report_comment(report, "Buffers: registered%s, NUMA placement %s",
                       options->memory.nonblocking ? " without blocking" : "",
                       job_setting(job, "numa").text);
    }
    if (options_use_device(options)) {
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

void rows_begin(report_t *report, const options_t *options, const route_t routes[2])
{
    const job_t *job = report->job;
    const test_t *test = options->test;
    report_begin(report, json_pack("{s:s, s:s, s:o, s:[o, o]}", "test", test->name, "metric",
                                   figures[test->measure].key, "options", record_options(options),
                                   "pairs", record_pair(job, 0, 1, &routes[0]),
                                   record_pair(job, 1, 2 % job->size, &routes[1])));

    report_comment(report, "Oriel %s %s: %s", oriel_version(), test->name, test->title);
    report_comment(report, "Window creation: %s", osu_flavors[options->memory.flavor]);
    if (test->measure != MEASURE_CREATION) {
        report_comment(report, "Synchronization: %s",
                       test_is_pingpong(test) ? "notices" : osu_syncs[options->sync]);
    }
    report_comment(report, "Path: %s", oriel_path_name(routes[0].path));
    report_comment(report, "UCX transport: %s", routes[0].transport);
    report_hosts(report);
    comment_on_extras(report, options);
}

/* The test's figure, if each thread's operation takes so long. MB is 10^6 bytes, as in OSU. */
static double figure_for(const options_t *options, const step_t *step, double operation_ns)
{
    double per_second = (double)options->threads * 1e9 / operation_ns;
    switch (options->test->measure) {
    case MEASURE_BANDWIDTH:
        return per_second * (double)step->size / 1e6;
    case MEASURE_RATE:
        return per_second;
    default:
        return operation_ns / 1e3;
    }
}

static void add_percentile(report_t *report, const options_t *options, const step_t *step,
                           const timing_t *timing, double percent)
{
    const figure_t *figure = &figures[options->test->measure];
    char number[16];
    char key[32];
    char title[64];
    snprintf(number, sizeof(number), "%.8g", percent);
    snprintf(key, sizeof(key), "%s%s_%s", percent < 100 ? "p" : "", percent < 100 ? number : "max",
             figure->unit_key);
    snprintf(title, sizeof(title), "%c%.*s %s(%s)", toupper(*key), (int)strcspn(key + 1, "_"),
             key + 1, figure->tail_title, figure->unit);

    /* The highest bandwidths are those of the shortest iterations. */
    double ns = histogram_percentile(&timing->histogram,
                                     test_is_batched(options->test) ? 100 - percent : percent);
    report_figure(report, key, title, OSU_WIDTH, OSU_DECIMALS,
                  figure_for(options, step, ns / (double)timing->operations));
}

static void add_baseline(report_t *report, const options_t *options, const step_t *step,
                         const timing_t *timing)
{
    const figure_t *figure = &figures[options->test->measure];
    bool is_pingpong = test_is_pingpong(options->test);
    double ns = timing->ns / (double)timing->operations;
    double bare_ns = timing->bare_ns / (double)(is_pingpong ? timing->operations : options->batch);
    int decimals = test_is_batched(options->test) ? OSU_DECIMALS : FINE_DECIMALS;
    char key[32];
    char title[32];
    if (report->format == FORMAT_TABLE) {
        snprintf(title, sizeof(title), "Oriel (%s)", figure->unit);
        report_figure(report, figure->key, title, 18, decimals, figure_for(options, step, ns));
    }
    snprintf(key, sizeof(key), "baseline_%s", figure->unit_key);
    snprintf(title, sizeof(title), "Baseline (%s)", figure->unit);
    report_figure(report, key, title, 18, decimals, figure_for(options, step, bare_ns));
    report_figure(report, "ratio", "Ratio", 10, 3, ns / bare_ns);
    if (is_pingpong) {
        report_figure(report, "speedup", "Speed-up", 10, 2, bare_ns / ns);
    }
}

void rows_add(report_t *report, const options_t *options, const step_t *step,
              const timing_t *timing)
{
    const figure_t *figure = &figures[options->test->measure];
    report_text(report, "name", "", 0, step->type->name);
    report_count(report, "size", "Size", -10, (double)step->size);
    report_count(report, "iterations", "", 0, (double)step->iterations);
    report_figure(report, figure->key, figure->title, OSU_WIDTH, OSU_DECIMALS,
                  figure_for(options, step, timing->ns / (double)timing->operations));
    if (options->test->measure == MEASURE_CREATION) {
        report_figure(report, "free_us", "Free (us)", OSU_WIDTH, OSU_DECIMALS,
                      timing->free_ns / 1e3);
    }
    if (options->check) {
        report_text(report, "validation", "Validation", OSU_WIDTH,
                    timing->mismatch.exit_status == 0 ? "passed" : "failed");
    }
    for (size_t i = 0; i < options->percentiles.count; i++) {
        add_percentile(report, options, step, timing, options->percentiles.at[i]);
    }
    if (options->baseline) {
        add_baseline(report, options, step, timing);
    }
    report_ends(report, 0, 1);
    report_end_row(report);
}
