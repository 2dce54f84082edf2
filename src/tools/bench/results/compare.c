#include "tools/bench/commands.h"
#include "tools/bench/results/facts.h"
#include "tools/common/quantity.h"
#include "tools/common/text.h"

#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <sys/param.h>

typedef struct comparison {
    const char *metric;
    double threshold; /* in percent; NAN if nothing is to fail */
    bool is_forced;
    saved_t old;
    saved_t new;
    size_t compared;
    size_t missing;
    size_t worse;
} comparison_t;

static const field_t compare_fields[] = {
    {"threshold", 0, "PERCENT", "fail if a row of NEW is missing, or slower by more than this",
     field_percent, .offset = offsetof(comparison_t, threshold)},
    {"metric", 0, "KEY", "compare this figure, such as p99_us, in place of the test's own",
     field_text, .offset = offsetof(comparison_t, metric)},
    {"force", 0, NULL, "compare runs of different tests, ranks, hosts or workloads too",
     field_switch, .offset = offsetof(comparison_t, is_forced)},
    {0}};

static bool higher_is_better(const char *metric)
{
    return fnmatch("@(*_mb_s|*_per_s|operations|bytes|speedup)", metric, FNM_EXTMATCH) == 0;
}

/* Rows are matched by name and size. Puts the figure of each under that key, in order. */
static bool find_figures(const saved_t *saved, const char *metric, json_t *figures,
                         problem_t *problem)
{
    for (item_t row = {.of = saved->rows}; item_next(&row);) {
        const char *name = text_at(row.value, "name", "");
        double size = number_at(row.value, "size");
        json_auto_t *key = isnan(size) ? json_string(name) : json_sprintf("%s:%.15g", name, size);
        json_t *figure = json_object_get(row.value, metric);
        if (json_is_number(figure)) {
            json_object_set(figures, json_string_value(key), figure);
        }
    }
    return json_object_size(figures) > 0 ||
           problem_refuse(problem, "no row of %s has a figure called %.60s", saved->path, metric);
}

static void compare_row(comparison_t *comparison, double old, double new)
{
    printf(" %17.8g", old);
    if (isnan(new)) {
        printf(" %17s %9s  missing\n", "-", "-");
        comparison->missing++;
        return;
    }
    double ratio = new == old ? 1 : new / old;
    double slowdown = higher_is_better(comparison->metric) ? 1 / ratio : ratio;
    bool is_worse = slowdown > 1 + comparison->threshold / 100 + 1e-12;
    printf(" %17.8g %9.*f%s\n", new, quantity_decimals(ratio, 3), ratio, is_worse ? "  worse" : "");
    comparison->compared++;
    comparison->worse += is_worse;
}

static void compare_rows(comparison_t *comparison, json_t *old_figures, const json_t *new_figures)
{
    int width = 24;
    for (item_t row = {.of = old_figures}; item_next(&row);) {
        width = MAX(width, text_width(row.key));
    }
    printf("%-*s %17s %17s %9s\n", width, "# Row", "Old", "New", "New/Old");
    for (item_t row = {.of = old_figures}; item_next(&row);) {
        text_print(stdout, -width, row.key);
        compare_row(comparison, json_number_value(row.value), number_at(new_figures, row.key));
    }
}

static void print_source(const char *label, const saved_t *saved)
{
    printf("# %s: ", label);
    text_print(stdout, 0, saved->path);
    fputs(" (", stdout);
    text_print(stdout, 0, saved->test);
    puts(saved->is_complete ? ")" : "; cut short or failed its check)");
}

static bool judge(const comparison_t *comparison, problem_t *problem)
{
    if (comparison->compared == 0) {
        return problem_refuse(problem, "%s and %s have no row in common", comparison->old.path,
                              comparison->new.path);
    }
    if (isnan(comparison->threshold)) {
        return true;
    }
    if (comparison->worse + comparison->missing > 0) {
        return problem_fail(problem,
                            "of %zu rows, %zu are slower by more than %g%% and %zu are missing",
                            comparison->compared + comparison->missing, comparison->worse,
                            comparison->threshold, comparison->missing);
    }
    return comparison->new.is_complete ||
           problem_fail(problem, "the run in %s was cut short or failed its check",
                        comparison->new.path);
}

static bool compare_runs(comparison_t *comparison, problem_t *problem)
{
    const saved_t *old = &comparison->old;
    const saved_t *new = &comparison->new;
    bool is_same_work = false;
    json_auto_t *differences = facts_compare(old, new, &is_same_work);
    if (!is_same_work && !comparison->is_forced) {
        return problem_refuse(problem,
                              "%s and %s did different work, so a ratio would mean nothing; "
                              "they differ in %.400s; --force compares them all the same",
                              old->path, new->path,
                              json_string_value(json_array_get(differences, 0)));
    }
    const char *metric = comparison->metric != NULL ? comparison->metric : old->metric;
    comparison->metric = metric;
    json_auto_t *old_figures = json_object();
    json_auto_t *new_figures = json_object();
    if (!find_figures(old, metric, old_figures, problem) ||
        !find_figures(new, metric, new_figures, problem)) {
        return false;
    }

    print_source("Old", old);
    print_source("New", new);
    for (item_t phrase = {.of = differences}; item_next(&phrase);) {
        fputs("# Differs in ", stdout);
        text_print(stdout, 0, json_string_value(phrase.value));
        putchar('\n');
    }
    printf("# Metric: %s; %s is better\n", metric, higher_is_better(metric) ? "higher" : "lower");
    compare_rows(comparison, old_figures, new_figures);
    if (fflush(stdout) != 0) {
        return problem_fail(problem, "cannot write the comparison");
    }
    return judge(comparison, problem);
}

int compare_main(words_t words)
{
    comparison_t comparison = {.threshold = NAN};
    problem_t problem = {0};
    usage_t usage = {
        "oriel-bench compare OLD.json NEW.json [FLAGS]\n\n"
        "Names what differs between the runs, and prints each row's figure in both, with the\n"
        "ratio of NEW to OLD.",
        {{"Flags", compare_fields, .object = &comparison}},
        "  oriel-bench compare before.json after.json\n"
        "  oriel-bench compare before.json after.json --metric p99_us --threshold 10%",
        .takes_words = true};
    if (!flags_read(&words, &usage, &problem)) {
        return problem_print(&problem);
    }
    if (words.count != 2) {
        problem_refuse(&problem, "compare needs 2 files, not %d; try --help", words.count);
    } else if (saved_parse(&comparison.old, words.at[0], &problem) &&
               saved_take_rows(&comparison.old, &problem) &&
               saved_parse(&comparison.new, words.at[1], &problem) &&
               saved_take_rows(&comparison.new, &problem)) {
        compare_runs(&comparison, &problem);
    }
    json_decref(comparison.new.root);
    json_decref(comparison.old.root);
    return problem_print(&problem);
}
