/* The links command: measures the links of a survey, and says which are slow. */
#include "tools/bench/commands.h"
#include "tools/bench/engine/engine.h"
#include "tools/bench/links/survey.h"
#include "tools/bench/results/record.h"
#include "tools/common/quantity.h"
#include "tools/common/text.h"

#include <math.h>
#include <string.h>

enum {
    SAMPLE_LINKS = 65536, /* all those of 256 hosts */
    LEAST_ROUNDS = 8,     /* of a sample, so that each end has links enough to be judged by */
    PATIENCE_S = 30,      /* a link that carries nothing must end the run, and not hang it */

    /* A link is slow only if it was so every time. Noise leaves few, and those can have more tries.
     */
    PASSES = 5,
    PASSES_OF_FEW = 15,
    FEW = 8
};

typedef enum between { BETWEEN_HOSTS, BETWEEN_RANKS } between_t;
static const char *const between_names[] = {"hosts", "ranks", NULL};

typedef struct run {
    between_t between;
    uint64_t rounds;
    uint64_t size;
    uint64_t duration_ns;
    double threshold; /* in percent */
    report_options_t options;

    fabric_t fabric;
    report_t report;
    survey_t survey;
} run_t;

#define AT(member) .offset = offsetof(run_t, member)

static const field_t links_fields[] = {
    {"between", 0, "ENDS", "hosts (default, if there are several) or ranks", field_choice,
     AT(between), .choices = between_names},
    {"rounds", 0, "N", "give each end only so many partners (all, up to 256 ends)", field_count,
     AT(rounds), .min = 2, .max = 1 << 20},
    {"size", 0, "SIZE", "of the puts that measure bandwidth (2M)", field_size, AT(size), .min = 1,
     .max = 1 << 30},
    {"duration", 0, "TIME", "of each measurement (20ms)", field_duration, AT(duration_ns),
     .min = 1000000, .max = 10000000000},
    {"threshold", 0, "PERCENT", "a link this much slower than the typical one stands out (50)",
     field_percent, AT(threshold)},
    {0}};

/* A host's name, or a rank's. */
static description_t end_name(const run_t *run, size_t end)
{
    description_t name = job_name(&run->fabric.job, run->survey.ranks[end]);
    if (run->between == BETWEEN_HOSTS) {
        name.text[strlen(run->fabric.job.places[run->survey.ranks[end]].host)] = '\0';
    }
    return name;
}

/* Collective. Measure links that share no end, all at once. A median ignores a rank's lost time
 * slices. */
static bool measure(run_t *run, link_t **links, pair_list_t flows, cost_t cost, problem_t *problem)
{
    workload_t workload;
    workload_init(&workload, "links", &default_policy);
    workload.memory.registration = REGISTRATION_DEDICATED;
    size_t size = cost == COST_LATENCY ? sizeof(uint64_t) : run->size;
    workload_add_flows(&workload, flows, OP_PUT, size)->duration_ns = run->duration_ns;
    problem_watch("a round", PATIENCE_S + (unsigned)(run->duration_ns / 1000000000 + (size >> 20)));
    engine_t engine;
    if (!engine_open(&engine, &run->fabric, &workload, problem)) {
        return false;
    }
    engine_run(&engine, NULL);
    SCOPED outcome_t *outcomes = engine_gather(&engine, true);
    engine_close(&engine);
    for (size_t i = 0; i < flows.count; i++) {
        links[i]->costs[cost] = fmin(links[i]->costs[cost], outcomes[i].tails[0]);
        links[i]->path = outcomes[i].route.path;
        memcpy(links[i]->transport, outcomes[i].route.transport, ROUTE_TEXT_SIZE);
    }
    return true;
}

/* Collective. Measure a cost of every link, or again of those that it makes slow. */
static bool measure_all(run_t *run, cost_t cost, bool is_first, problem_t *problem)
{
    const survey_t *survey = &run->survey;
    SCOPED link_t **batch = allocate_or_die(survey->end_count, sizeof(link_t *));
    SCOPED rank_pair_t *flows = allocate_or_die(survey->end_count, sizeof(*flows));
    for (size_t next = 0; next < survey->link_count;) {
        SCOPED bool *is_busy = allocate_or_die(survey->end_count, sizeof(*is_busy));
        size_t count = 0;
        for (; next < survey->link_count; next++) {
            link_t *link = &survey->links[next];
            if (!is_first && !survey_exceeds(survey, link, cost)) {
                continue;
            }
            if (is_busy[link->ends[0]] || is_busy[link->ends[1]]) {
                break;
            }
            is_busy[link->ends[0]] = is_busy[link->ends[1]] = true;
            flows[count] = (rank_pair_t){(uint64_t)survey->ranks[link->ends[0]],
                                         (uint64_t)survey->ranks[link->ends[1]]};
            batch[count++] = link;
        }
        if (count > 0 && !measure(run, batch, (pair_list_t){count, flows}, cost, problem)) {
            return false;
        }
        double done = ((double)cost + (double)next / (double)survey->link_count) / COSTS;
        report_progress(&run->report, is_first ? done : 1);
    }
    return true;
}

static void add_row(run_t *run, const link_t *link, int width)
{
    const survey_t *survey = &run->survey;
    report_t *report = &run->report;
    char name[2 * HOST_NAME_SIZE + 32] = "";
    TEXT_APPEND(name, "%.86s>%.86s", end_name(run, link->ends[0]).text,
                end_name(run, link->ends[1]).text);
    report_text(report, "name", "Link", -width, name);
    report_count(report, "origin", "", 0, survey->ranks[link->ends[0]]);
    report_count(report, "target", "", 0, survey->ranks[link->ends[1]]);
    report_ends(report, survey->ranks[link->ends[0]], survey->ranks[link->ends[1]]);
    report_text(report, "path", "Path", 13, oriel_path_name(link->path));
    report_text(report, "transport", "Transport", 20, link->transport);
    report_figure(report, "latency_us", "Latency (us)", 14, 2, link->costs[COST_LATENCY] / 1e3);
    report_figure(report, "bandwidth_mb_s", "MB/s", 12, 2,
                  (double)run->size * 1e3 / link->costs[COST_TRANSFER]);
    report_figure(report, "slowdown", "Slowdown", 10, 2, survey_slowdown(survey, link));
    report_text(report, "verdict", "Verdict", 9, survey_is_slow(survey, link) ? "slow" : "ok");
    report_end_row(report);
}

#define BY_HOW_MUCH "%.3g times the typical latency, and %.3g times the typical bandwidth"

/* The slow ends, and then the slow links that they do not explain. */
static void name_the_slow(run_t *run, problem_t *problem)
{
    const survey_t *survey = &run->survey;
    SCOPED standing_t *standings = survey_rank_ends(survey);
    size_t count = survey_count_slow(survey);
    for (size_t end = 0; end < survey->end_count; end++) {
        const standing_t *its = &standings[end];
        double slow = (double)(its->slow[SIDE_ORIGIN] + its->slow[SIDE_TARGET]);
        if (standing_is_slow(its)) {
            report_verdict(&run->report,
                           "Slow %s %s: %zu of %zu links from it and %zu of %zu to it have on "
                           "average " BY_HOW_MUCH,
                           run->between == BETWEEN_HOSTS ? "host" : "rank on",
                           end_name(run, end).text, its->slow[SIDE_ORIGIN], its->links[SIDE_ORIGIN],
                           its->slow[SIDE_TARGET], its->links[SIDE_TARGET],
                           its->ratios[COST_LATENCY] / slow, slow / its->ratios[COST_TRANSFER]);
        }
    }
    for (const link_t *link = survey->links; link < survey->links + survey->link_count; link++) {
        if (survey_is_slow(survey, link) && !standing_is_slow(&standings[link->ends[0]]) &&
            !standing_is_slow(&standings[link->ends[1]])) {
            report_verdict(&run->report, "Slow link from %s to %s: " BY_HOW_MUCH,
                           end_name(run, link->ends[0]).text, end_name(run, link->ends[1]).text,
                           survey_ratio(survey, link, COST_LATENCY),
                           1 / survey_ratio(survey, link, COST_TRANSFER));
        }
    }
    if (count > 0) {
        problem_fail(problem, "%zu of %zu links are slow", count, survey->link_count);
    } else {
        report_verdict(&run->report, "No link stands out from the typical one");
    }
}

/* If most links are slow, so is the typical one, and only the best can show it. */
static void state_the_typical(run_t *run, bool is_local)
{
    const double *typical = run->survey.typical[is_local];
    const double *best = run->survey.best[is_local];
    double scale = (double)run->size * 1e3; /* over nanoseconds, it gives MB/s */
    if (!isnan(*typical)) {
        report_verdict(&run->report,
                       "The typical link %s hosts has %.3g us and %.0f MB/s, and the best %.3g us "
                       "and %.0f MB/s",
                       is_local ? "within" : "between", typical[COST_LATENCY] / 1e3,
                       scale / typical[COST_TRANSFER], best[COST_LATENCY] / 1e3,
                       scale / best[COST_TRANSFER]);
    }
}

static int compare_ends(const void *a, const void *b)
{
    const size_t *first = ((const link_t *)a)->ends;
    const size_t *second = ((const link_t *)b)->ends;
    side_t side = first[SIDE_ORIGIN] != second[SIDE_ORIGIN] ? SIDE_ORIGIN : SIDE_TARGET;
    return (first[side] > second[side]) - (first[side] < second[side]);
}

static void run_survey(run_t *run, problem_t *problem)
{
    survey_t *survey = &run->survey;
    report_begin(&run->report,
                 json_pack("{s:s, s:s, s:{s:s, s:I, s:I, s:I, s:f}}", "test", "links", "metric",
                           "bandwidth_mb_s", "options", "between", between_names[run->between],
                           RECORD_COUNT("rounds", run->rounds), RECORD_COUNT("size", run->size),
                           RECORD_COUNT("duration_ns", run->duration_ns), "threshold_percent",
                           run->threshold));
    report_comment(
        &run->report, "Oriel %s links: %zu %s; %zu of their %zu links; puts of 8 B and %s",
        oriel_version(), survey->end_count, between_names[run->between], survey->link_count,
        survey->end_count * (survey->end_count - 1), quantity_format_bytes((double)run->size).text);
    bool is_measured = true;
    for (int pass = 0;
         is_measured && pass < PASSES_OF_FEW && (pass < PASSES || survey_count_slow(survey) <= FEW);
         pass++) {
        is_measured = measure_all(run, COST_LATENCY, pass == 0, problem) &&
                      measure_all(run, COST_TRANSFER, pass == 0, problem);

        /* Later passes have less competition, and would raise the bar for the links that passed. */
        if (pass == 0) {
            survey_rate(survey);
        }
    }
    problem_watch(NULL, 0);
    if (is_measured) {
        int width = 12;
        for (size_t end = 0; end < survey->end_count; end++) {
            width = MAX(width, 2 * text_width(end_name(run, end).text) + 2);
        }
        qsort(survey->links, survey->link_count, sizeof(link_t), compare_ends);
        for (size_t i = 0; i < survey->link_count; i++) {
            add_row(run, &survey->links[i], width);
        }
        state_the_typical(run, true);
        state_the_typical(run, false);
        name_the_slow(run, problem);
    }
    report_end(&run->report, is_measured);
}

static void plan_and_run(run_t *run, problem_t *problem)
{
    const job_t *job = &run->fabric.job;
    run->between = job->host_count > 1 ? run->between : BETWEEN_RANKS;
    size_t count = (size_t)(run->between == BETWEEN_HOSTS ? job->host_count : job->size);
    run->rounds = run->rounds > 0 ? run->rounds : MAX(SAMPLE_LINKS / count, LEAST_ROUNDS);
    run->rounds = MIN(run->rounds, survey_all_rounds(count));
    SCOPED int *ranks = allocate_or_die(count, sizeof(*ranks));
    for (size_t end = 0; end < count; end++) {
        ranks[end] = run->between == BETWEEN_HOSTS ? job->leaders[end] : (int)end;
    }
    if (job_can_hold(job, (double)(run->rounds * count * sizeof(link_t)), problem) &&
        report_open(&run->report, &run->options, job, problem)) {
        /* Latency gets twice the margin, since it varies with the number of switches on the way. */
        double margin = run->threshold / 100;
        run->survey = (survey_t){count, ranks, .limits = {1 + 2 * margin, 1 + margin}};
        survey_list_links(&run->survey, run->rounds, job->places);
        run_survey(run, problem);
        free(run->survey.links);
    }
}

int links_main(words_t words)
{
    run_t run = {.size = 2 << 20, .duration_ns = 20000000, .threshold = 50};
    usage_t usage = {
        "LAUNCHER -n N oriel-bench links [FLAGS]\n\n"
        "Measures latency and bandwidth between every two hosts, in both directions, and names\n"
        "the links and hosts that are slow. It exits with 1 if there are any.",
        {{"Flags", links_fields, .object = &run},
         {"Output", report_fields, .object = &run.options}},
        .examples = "  prterun --map-by ppr:1:node oriel-bench links --format json -o links.json\n"
                    "  oriel-bench plot links.json -o links.svg"};
    problem_t problem = {0};
    bool is_valid = flags_read(&words, &usage, &problem);

    job_t *job = &run.fabric.job;
    job_expect_within(PATIENCE_S);
    fabric_join(&run.fabric, &default_policy, NULL);
    if (is_valid && job->size < 2) {
        problem_refuse(&problem, "links needs 2 ranks or more; start it with prterun");
    }
    if (job_agree(job, &problem)) {
        plan_and_run(&run, &problem);
    }
    return job_close(job, &problem);
}
