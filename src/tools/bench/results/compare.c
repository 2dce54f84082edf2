#include "tools/bench/results/compare.h"

#include "tools/bench/results/facts.h"
#include "tools/common/quantity.h"
#include "tools/common/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct comparison {
    const char *metric;
    double threshold; /* in percent; NAN if nothing is to fail */
    bool is_forced;
    saved_t old;
    saved_t new;
    int key_width;
    size_t compared;
    size_t missing;
    size_t worse;
} comparison_t;

static bool read_threshold(const field_t *field, const char *text, void *value, problem_t *problem)
{
    (void)field;
    return quantity_read(text, &dimension_percent, value, problem);
}

static const field_t compare_fields[] = {
    {"threshold", 0, "PERCENT", "fail if a row of NEW is missing, or slower by more than this",
     read_threshold, .offset = offsetof(comparison_t, threshold)},
    {"metric", 0, "KEY", "compare this figure, such as p99_us, in place of the test's own",
     field_text, .offset = offsetof(comparison_t, metric)},
    {"force", 0, NULL, "compare runs of different tests, numbers of ranks or workloads too",
     field_switch, .offset = offsetof(comparison_t, is_forced)},
    {0}};

void compare_print_help(void)
{
    puts("usage: oriel-bench compare OLD.json NEW.json [FLAGS]\n\n"
         "Names what differs between the runs, and prints each row's figure in both, with the\n"
         "ratio of NEW to OLD.");
    flags_print_help("Flags", compare_fields);
    puts("\nExamples:\n"
         "  oriel-bench compare before.json after.json\n"
         "  oriel-bench compare before.json after.json --metric p99_us --threshold 10%");
}

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcmp(strchr(text, '\0') - strlen(end), end) == 0;
}

static bool higher_is_better(const char *metric)
{
    return ends_with(metric, "_mb_s") || ends_with(metric, "_per_s") ||
           strcmp(metric, "operations") == 0 || strcmp(metric, "bytes") == 0 ||
           strcmp(metric, "speedup") == 0;
}

/* Rows are matched by name and size. Returns an object that has each under that key, in order. */
static json_t *index_rows(const saved_t *saved)
{
    json_t *index = json_object();
    for (size_t i = 0; i < json_array_size(saved->rows); i++) {
        json_t *row = json_array_get(saved->rows, i);
        double size = row_number(row, "size");
        json_t *key = isnan(size) ? json_string(row_name(row))
                                  : json_sprintf("%s:%.15g", row_name(row), size);
        json_object_set(index, json_string_value(key), row);
        json_decref(key);
    }
    return index;
}

static void compare_row(comparison_t *comparison, const char *key, const json_t *old_row,
                        const json_t *new_row)
{
    double old = row_number(old_row, comparison->metric);
    double new = row_number(new_row, comparison->metric);
    if (isnan(old)) {
        return;
    }
    text_print(stdout, -comparison->key_width, key);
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

static void compare_rows(comparison_t *comparison)
{
    json_t *old_rows = index_rows(&comparison->old);
    json_t *new_rows = index_rows(&comparison->new);
    for (void *at = json_object_iter(old_rows); at != NULL;
         at = json_object_iter_next(old_rows, at)) {
        int width = text_width(json_object_iter_key(at));
        comparison->key_width = width > comparison->key_width ? width : comparison->key_width;
    }
    printf("%-*s %17s %17s %9s\n", comparison->key_width, "# Row", "Old", "New", "New/Old");
    for (void *at = json_object_iter(old_rows); at != NULL;
         at = json_object_iter_next(old_rows, at)) {
        const char *key = json_object_iter_key(at);
        compare_row(comparison, key, json_object_iter_value(at), json_object_get(new_rows, key));
    }
    json_decref(new_rows);
    json_decref(old_rows);
}

static void print_source(const char *label, const saved_t *saved)
{
    printf("# %s: ", label);
    text_print(stdout, 0, saved->path);
    fputs(" (", stdout);
    text_print(stdout, 0, saved->test);
    puts(saved->is_complete ? ")" : "; cut short or failed its check)");
}

/* Takes over the phrases. */
static void print_differences(json_t *phrases)
{
    for (size_t i = 0; i < json_array_size(phrases); i++) {
        fputs("# Differs in ", stdout);
        text_print(stdout, 0, json_string_value(json_array_get(phrases, i)));
        putchar('\n');
    }
    json_decref(phrases);
}

static bool check_same_work(const saved_t *old, const saved_t *new, problem_t *problem)
{
    json_t *phrases = facts_compare_work(old, new);
    bool is_same =
        json_array_size(phrases) == 0 ||
        problem_refuse(problem,
                       "%s and %s did different work, so a ratio would mean nothing; "
                       "they differ in %.400s; --force compares them all the same",
                       old->path, new->path, json_string_value(json_array_get(phrases, 0)));
    json_decref(phrases);
    return is_same;
}

static bool has_metric(const saved_t *saved, const char *metric, problem_t *problem)
{
    for (size_t i = 0; i < json_array_size(saved->rows); i++) {
        if (!isnan(row_number(json_array_get(saved->rows, i), metric))) {
            return true;
        }
    }
    return problem_refuse(problem, "no row of %s has a figure called %.60s", saved->path, metric);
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
    const char *metric = comparison->metric != NULL ? comparison->metric : old->metric;
    comparison->metric = metric;
    if ((!comparison->is_forced && !check_same_work(old, new, problem)) ||
        !has_metric(old, metric, problem) || !has_metric(new, metric, problem)) {
        return false;
    }
    print_source("Old", old);
    print_source("New", new);
    print_differences(facts_compare_work(old, new));
    print_differences(facts_compare_conditions(old, new));
    printf("# Metric: %s; %s is better\n", metric, higher_is_better(metric) ? "higher" : "lower");
    compare_rows(comparison);
    if (fflush(stdout) != 0) {
        return problem_fail(problem, "cannot write the comparison");
    }
    return judge(comparison, problem);
}

int compare_main(words_t words)
{
    comparison_t comparison = {.threshold = NAN, .key_width = 24};
    problem_t problem = {0};
    flag_group_t group = {compare_fields, .object = &comparison};
    if (!flags_read(&words, &group, 1, &problem)) {
        return problem_print(&problem);
    }
    if (words.count != 2) {
        problem_refuse(&problem, "compare needs 2 files, not %d; try --help", words.count);
    } else if (saved_load(&comparison.old, words.at[0], &problem) &&
               saved_load(&comparison.new, words.at[1], &problem)) {
        compare_runs(&comparison, &problem);
    }
    saved_release(&comparison.new);
    saved_release(&comparison.old);
    return problem_print(&problem);
}
