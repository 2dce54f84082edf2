#include "tools/bench/results/chart.h"

#include "tools/bench/results/facts.h"
#include "tools/bench/results/grid.h"
#include "tools/common/quantity.h"
#include "tools/common/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MAX_CURVES = 64, PANEL_WIDTH = 960, PANEL_HEIGHT = 380 };

/* In the legend: the room for a line's sample and margins, and for each column of its title. */
enum { SAMPLE_WIDTH = 200, LETTER_WIDTH = 9 };

/* Percentiles are placed by their number of nines, and the maximum at a place of its own. */
enum { PLACE_OF_MAX = 5 };

typedef struct panel_kind {
    const char *title;
    const char *y_label;
    const char *key; /* NULL for the tail, whose keys are percentiles */
    const char *baseline_key;
} panel_kind_t;

static const panel_kind_t panel_kinds[] = {
    {"Latency", "Latency (us)", "latency_us", "baseline_us"},
    {"Bandwidth", "Bandwidth (MB/s)", "bandwidth_mb_s", "baseline_mb_s"},
    {"Message rate", "Messages/s", "operations_per_s", "baseline_per_s"},
    {"Tail latency", "Latency (us)", NULL, NULL}};

typedef struct curve {
    char title[1024];
    size_t colour;
    bool is_baseline;
} curve_t;

/* The points of its curves go straight into the script, as blocks of data. */
typedef struct panel {
    double low; /* of x */
    double high;
    size_t count;
    curve_t curves[MAX_CURVES];
} panel_t;

typedef struct chart {
    FILE *script;
    int width;
    size_t colours_used;
    panel_t panels[LENGTH_OF(panel_kinds)];
} chart_t;

/* Okabe and Ito's palette, which the colour-blind can tell apart. */
static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#000000"};

/* NAN for a key that is no percentile of latency. */
static double place_of(const char *key)
{
    if (strcmp(key, "max_us") == 0) {
        return PLACE_OF_MAX;
    }
    char *end = NULL;
    double percent = key[0] == 'p' ? strtod(key + 1, &end) : NAN;
    if (end == NULL || strcmp(end, "_us") != 0) {
        return NAN;
    }
    return fmin(-log10(1 - percent / 100), PLACE_OF_MAX - 0.25);
}

/* A key's figures by size; or with no key, the tail of the smallest size. Returns how many. */
static size_t write_points(FILE *script, panel_t *panel, json_t *rows, const char *key)
{
    size_t count = 0;
    for (item_t item = {.of = key != NULL ? rows : json_array_get(rows, 0)}; item_next(&item);) {
        double x = key != NULL ? log2(number_at(item.value, "size")) : place_of(item.key);
        double y = key != NULL ? number_at(item.value, key) : json_number_value(item.value);

        /* The axes are logarithmic. */
        if (isfinite(x) && y > 0) {
            fprintf(script, "%.10g %.10g\n", x, y);
            bool is_first = panel->count + count++ == 0;
            panel->low = is_first ? x : fmin(panel->low, x);
            panel->high = is_first ? x : fmax(panel->high, x);
        }
    }
    fputs("e\n", script);
    return count;
}

static void add_curve(chart_t *chart, size_t kind, json_t *rows, const char *title,
                      bool is_baseline)
{
    panel_t *panel = &chart->panels[kind];
    const char *key = is_baseline ? panel_kinds[kind].baseline_key : panel_kinds[kind].key;
    if (panel->count == MAX_CURVES || (is_baseline && key == NULL)) {
        return;
    }
    fprintf(chart->script, "$curve%zu_%zu << e\n", kind, panel->count);
    if (write_points(chart->script, panel, rows, key) == 0) {
        return;
    }
    double size = number_at(json_array_get(rows, 0), "size");
    short_text_t note =
        key == NULL && !isnan(size) ? quantity_format_bytes(size) : (short_text_t){""};
    curve_t *curve = &panel->curves[panel->count++];
    *curve = (curve_t){.colour = chart->colours_used, .is_baseline = is_baseline};
    snprintf(curve->title, sizeof(curve->title), "%s%s%s%s", title, is_baseline ? ", baseline" : "",
             note.text[0] != '\0' ? ", " : "", note.text);
    chart->width = MAX(chart->width, SAMPLE_WIDTH + LETTER_WIDTH * text_width(curve->title));
}

/* Returns an object with the rows of each name. Of traffic, it has the totals and not every flow.
 */
static json_t *group_rows(json_t *rows)
{
    json_t *groups = json_object();
    for (item_t row = {.of = rows}; item_next(&row);) {
        const char *name = text_at(row.value, "name", "");
        if (json_object_get(row.value, "origin") == NULL) {
            json_object_update_missing_new(groups, json_pack("{s:[]}", name));
            json_array_append(json_object_get(groups, name), row.value);
        }
    }
    return groups;
}

/* The rows of one name have one colour in all panels. */
static void add_run(chart_t *chart, const saved_t *run, const char *distinction)
{
    const char *file = run->path + text_boundary(run->path, MAX(strlen(run->path), 40) - 40);
    json_auto_t *groups = group_rows(run->rows);
    for (item_t group = {.of = groups}; item_next(&group); chart->colours_used++) {
        char title[960];
        snprintf(title, sizeof(title), *distinction != '\0' ? "%s: %s (%s) %s" : "%s: %s%s %s",
                 file, run->test, distinction, group.key);
        for (size_t kind = 0; kind < LENGTH_OF(panel_kinds); kind++) {
            add_curve(chart, kind, group.value, title, false);
            add_curve(chart, kind, group.value, title, true);
        }
    }
}

static void write_size_axis(FILE *script, double low, double high)
{
    fprintf(script, "set xlabel 'Size'\nset xrange [%g:%g]\nset xtics (", low - 0.5, high + 0.5);
    int first = (int)floor(low);
    for (int power = first; power <= (int)ceil(high); power += high - low > 12 ? 2 : 1) {
        fprintf(script, "%s'%s' %d", power > first ? ", " : "",
                quantity_format_bytes(ldexp(1, power)).text, power);
    }
    fputs(")\n", script);
}

/* "smooth unique" puts the points of a curve in order. */
static void write_panel(FILE *script, size_t kind, const panel_t *panel)
{
    fprintf(script, "set title '%s'\nset ylabel '%s'\n", panel_kinds[kind].title,
            panel_kinds[kind].y_label);
    if (panel_kinds[kind].key != NULL) {
        write_size_axis(script, panel->low, panel->high);
    } else {
        fprintf(script,
                "set xlabel 'Percentile'\nset xrange [0:%d.2]\n"
                "set xtics ('50' 0.301, '90' 1, '99' 2, '99.9' 3, '99.99' 4, 'max' %d)\n",
                PLACE_OF_MAX, PLACE_OF_MAX);
    }
    for (size_t i = 0; i < panel->count; i++) {
        const curve_t *curve = &panel->curves[i];
        fprintf(script,
                "%s $curve%zu_%zu smooth unique with linespoints lw 1.8 dt %d pt %zu ps 0.6 "
                "lc rgb '%s' title ",
                i == 0 ? "plot" : ",", kind, i, curve->is_baseline ? 2 : 1,
                (curve->is_baseline ? 6 : 7) + 2 * (curve->colour / LENGTH_OF(colours) % 4),
                colours[curve->colour % LENGTH_OF(colours)]);
        gnuplot_text(script, curve->title);
    }
    fputc('\n', script);
}

bool chart_write_script(FILE *script, const saved_t *runs, size_t run_count)
{
    chart_t *chart = allocate_or_die(1, sizeof(*chart));
    chart->script = script;
    chart->width = PANEL_WIDTH;
    for (const saved_t *run = runs; run < runs + run_count; run++) {
        char distinction[256];
        facts_set_apart(run, runs, run_count, distinction, sizeof(distinction));
        add_run(chart, run, distinction);
    }
    size_t count = 0;
    size_t most_curves = 0;
    for (size_t kind = 0; kind < LENGTH_OF(panel_kinds); kind++) {
        count += chart->panels[kind].count > 0;
        most_curves = MAX(most_curves, chart->panels[kind].count);
    }

    /* The legend is below each panel, a line for each curve. */
    gnuplot_begin(script, chart->width, PANEL_HEIGHT + 18 * most_curves, count);
    fputs("set logscale y\nset format y '%.10g'\n"
          "set grid xtics ytics mytics lt 1 lc rgb '#d0d0d0', lt 1 lc rgb '#f0f0f0'\n"
          "set lmargin 12\nset key below vertical maxcols 1 height 1 Left reverse\n",
          script);
    for (size_t kind = 0; kind < LENGTH_OF(panel_kinds); kind++) {
        if (chart->panels[kind].count > 0) {
            write_panel(script, kind, &chart->panels[kind]);
        }
    }
    fputs("unset multiplot\n", script);
    free(chart);
    return count > 0;
}
