#include "tools/bench/results/chart.h"

#include "tools/bench/results/facts.h"
#include "tools/bench/results/grid.h"
#include "tools/common/quantity.h"
#include "tools/common/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CURVES = 64, MAX_POINTS = 64, PANEL_WIDTH = 960, PANEL_HEIGHT = 380 };

/* In the legend: the room for a line's sample and margins, and for each column of its title. */
enum { SAMPLE_WIDTH = 200, LETTER_WIDTH = 9 };

/* Percentiles are placed by their number of nines, and the maximum at a place of its own. */
enum { PLACE_OF_MAX = 5 };

typedef struct point {
    double x;
    double y;
} point_t;

typedef struct curve {
    char title[1024];
    size_t colour;
    bool is_baseline;
    size_t count;
    point_t points[MAX_POINTS];
} curve_t;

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

typedef struct panel {
    const panel_kind_t *kind;
    size_t count;
    curve_t curves[MAX_CURVES];
} panel_t;

/* The rows of a run that have one name, which adjoin. */
typedef struct series {
    const saved_t *run;
    const char *distinction; /* of the run from the others */
    size_t first;
    size_t end;
    size_t colour;
} series_t;

/* Okabe and Ito's palette, which the colour-blind can tell apart. */
static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#000000"};

static const json_t *row_at(const series_t *series, size_t index)
{
    return json_array_get(series->run->rows, index);
}

static void add_point(curve_t *curve, double x, double y)
{
    /* The axes are logarithmic. */
    if (isfinite(x) && y > 0 && curve->count < MAX_POINTS) {
        curve->points[curve->count++] = (point_t){x, y};
    }
}

static void add_curve(panel_t *panel, const series_t *series, curve_t *curve, const char *note)
{
    const saved_t *run = series->run;
    if (curve->count > 0 && panel->count < MAX_CURVES) {
        size_t length = strlen(run->path);
        snprintf(curve->title, sizeof(curve->title), "%s: %s%s %s%s",
                 run->path + text_boundary(run->path, length > 40 ? length - 40 : 0), run->test,
                 series->distinction, row_name(row_at(series, series->first)), note);
        text_clean(curve->title);
        curve->colour = series->colour;
        panel->curves[panel->count++] = *curve;
    }
}

static void add_by_size(panel_t *panel, const series_t *series, bool is_baseline)
{
    curve_t curve = {.is_baseline = is_baseline};
    for (size_t i = series->first; i < series->end; i++) {
        const json_t *row = row_at(series, i);
        add_point(&curve, log2(row_number(row, "size")),
                  row_number(row, is_baseline ? panel->kind->baseline_key : panel->kind->key));
    }
    add_curve(panel, series, &curve, is_baseline ? ", baseline" : "");
}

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

static int compare_points(const void *a, const void *b)
{
    double difference = ((const point_t *)a)->x - ((const point_t *)b)->x;
    return (difference > 0) - (difference < 0);
}

/* Of the series' smallest size. */
static void add_tail(panel_t *panel, const series_t *series)
{
    json_t *row = json_array_get(series->run->rows, series->first);
    curve_t curve = {0};
    for (void *at = json_object_iter(row); at != NULL; at = json_object_iter_next(row, at)) {
        add_point(&curve, place_of(json_object_iter_key(at)),
                  json_number_value(json_object_iter_value(at)));
    }
    qsort(curve.points, curve.count, sizeof(point_t), compare_points);

    char note[48] = "";
    double size = row_number(row, "size");
    if (!isnan(size)) {
        snprintf(note, sizeof(note), ", %s", quantity_format_bytes(size).text);
    }
    add_curve(panel, series, &curve, note);
}

static bool next_series(series_t *series)
{
    size_t count = json_array_size(series->run->rows);

    /* Of traffic, draw the totals and not every flow. */
    series->first = series->end;
    while (series->first < count &&
           json_object_get(row_at(series, series->first), "origin") != NULL) {
        series->first++;
    }
    for (series->end = series->first; series->end < count; series->end++) {
        if (strcmp(row_name(row_at(series, series->end)),
                   row_name(row_at(series, series->first))) != 0) {
            break;
        }
    }
    return series->first < count;
}

static void fill_panel(panel_t *panel, const saved_t *runs, size_t run_count)
{
    size_t colour = 0;
    for (size_t i = 0; i < run_count; i++) {
        char facts[256];
        char distinction[sizeof(facts) + 4] = "";
        facts_set_apart(&runs[i], runs, run_count, facts, sizeof(facts));
        if (*facts != '\0') {
            snprintf(distinction, sizeof(distinction), " (%s)", facts);
        }
        for (series_t series = {.run = &runs[i], .distinction = distinction};
             next_series(&series);) {
            series.colour = colour++;
            if (panel->kind->key == NULL) {
                add_tail(panel, &series);
            } else {
                add_by_size(panel, &series, false);
                add_by_size(panel, &series, true);
            }
        }
    }
}

static void write_size_axis(FILE *script, const panel_t *panel)
{
    double low = INFINITY;
    double high = -INFINITY;
    for (const curve_t *curve = panel->curves; curve < panel->curves + panel->count; curve++) {
        for (size_t i = 0; i < curve->count; i++) {
            low = fmin(low, curve->points[i].x);
            high = fmax(high, curve->points[i].x);
        }
    }
    fprintf(script, "set xlabel 'Size'\nset xrange [%g:%g]\nset xtics (", low - 0.5, high + 0.5);
    int first = (int)floor(low);
    for (int power = first; power <= (int)ceil(high); power += high - low > 12 ? 2 : 1) {
        fprintf(script, "%s'%s' %d", power > first ? ", " : "",
                quantity_format_bytes(ldexp(1, power)).text, power);
    }
    fputs(")\n", script);
}

static void write_panel(FILE *script, const panel_t *panel)
{
    fprintf(script, "set title '%s'\nset ylabel '%s'\n", panel->kind->title, panel->kind->y_label);
    if (panel->kind->key != NULL) {
        write_size_axis(script, panel);
    } else {
        fprintf(script,
                "set xlabel 'Percentile'\nset xrange [0:%d.2]\n"
                "set xtics ('50' 0.301, '90' 1, '99' 2, '99.9' 3, '99.99' 4, 'max' %d)\n",
                PLACE_OF_MAX, PLACE_OF_MAX);
    }
    for (size_t i = 0; i < panel->count; i++) {
        const curve_t *curve = &panel->curves[i];
        fprintf(script, "%s '-' with linespoints lw 1.8 dt %d pt %zu ps 0.6 lc rgb '%s' title ",
                i == 0 ? "plot" : ",", curve->is_baseline ? 2 : 1,
                (curve->is_baseline ? 6 : 7) + 2 * (curve->colour / LENGTH_OF(colours) % 4),
                colours[curve->colour % LENGTH_OF(colours)]);
        gnuplot_text(script, curve->title);
    }
    fputc('\n', script);
    for (const curve_t *curve = panel->curves; curve < panel->curves + panel->count; curve++) {
        for (size_t i = 0; i < curve->count; i++) {
            fprintf(script, "%.10g %.10g\n", curve->points[i].x, curve->points[i].y);
        }
        fputs("e\n", script);
    }
}

static int picture_width(const panel_t *panels, size_t count)
{
    int width = PANEL_WIDTH;
    for (const panel_t *panel = panels; panel < panels + count; panel++) {
        for (size_t i = 0; i < panel->count; i++) {
            int needed = SAMPLE_WIDTH + LETTER_WIDTH * text_width(panel->curves[i].title);
            width = needed > width ? needed : width;
        }
    }
    return width;
}

bool chart_write_script(FILE *script, const saved_t *runs, size_t run_count)
{
    panel_t *panels = allocate_or_die(LENGTH_OF(panel_kinds), sizeof(*panels));
    size_t count = 0;
    size_t most_curves = 0;
    for (size_t i = 0; i < LENGTH_OF(panel_kinds); i++) {
        panel_t *panel = &panels[count];
        panel->kind = &panel_kinds[i];
        fill_panel(panel, runs, run_count);
        most_curves = panel->count > most_curves ? panel->count : most_curves;
        count += panel->count > 0;
    }

    /* The legend is below each panel, a line for each curve. */
    gnuplot_begin(script, picture_width(panels, count), PANEL_HEIGHT + 18 * most_curves, count);
    fputs("set logscale y\nset format y '%.10g'\n"
          "set grid xtics ytics mytics lt 1 lc rgb '#d0d0d0', lt 1 lc rgb '#f0f0f0'\n"
          "set lmargin 12\nset key below vertical maxcols 1 height 1 Left reverse\n",
          script);
    for (size_t i = 0; i < count; i++) {
        write_panel(script, &panels[i]);
    }
    fputs("unset multiplot\n", script);
    free(panels);
    return count > 0;
}
