#include "tools/bench/results/link_map.h"

#include "tools/bench/results/grid.h"
#include "tools/common/quantity.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In pixels: the room for a row, and for the title and the names of the columns. */
enum { ROW_HEIGHT = 16, MARGINS = 400 };

/* A cell holds a cost that grows with the time taken: the latency, or the inverse bandwidth. */
static const struct {
    const char *key;
    const char *quantity;
    double power; /* turns a figure into a cost, and back */
} maps[] = {{"latency_us", "Latency (us)", 1}, {"bandwidth_mb_s", "Bandwidth (MB/s)", -1}};

/* The ranks that are an end of some link, which are numbered without gaps. */
typedef struct end {
    const char *host; /* NULL for any other rank */
    size_t index;
} end_t;

static bool is_link(const json_t *row)
{
    return strcmp(text_at(row, "name", ""), "verdict") != 0;
}

/* Notes the hosts of a link's ends. Returns a key whose value is not valid, or NULL. */
static const char *note_link(const json_t *row, end_t *ends, size_t ranks)
{
    static const char *const keys[][2] = {{"origin", "origin_host"}, {"target", "target_host"}};
    for (size_t i = 0; i < LENGTH_OF(keys); i++) {
        double rank = number_at(row, keys[i][0]);
        if (rank != floor(rank) || rank < 0 || rank >= (double)ranks) {
            return keys[i][0];
        }
        ends[(size_t)rank].host = text_at(row, keys[i][1], NULL);
        if (ends[(size_t)rank].host == NULL) {
            return keys[i][1];
        }
    }
    for (size_t i = 0; i < LENGTH_OF(maps); i++) {
        if (!(number_at(row, maps[i].key) > 0)) {
            return maps[i].key;
        }
    }
    return NULL;
}

static axis_t lay_out(end_t *ends, size_t ranks)
{
    size_t count = 0;
    for (size_t rank = 0; rank < ranks; rank++) {
        ends[rank].index = count;
        count += ends[rank].host != NULL;
    }
    axis_t axis = axis_of_ranks(count);
    axis.names_all = true;
    for (size_t rank = 0; rank < ranks; rank++) {
        if (ends[rank].host != NULL) {
            axis_name_rank(&axis, ends[rank].index, ends[rank].host, rank);
        }
    }
    return axis;
}

/* The scale spans a factor of two at least, so that noise among healthy links stays pale. */
static void write_scale(FILE *script, double best, double worst, double power)
{
    double darkest = fmax(worst, 2 * best);
    fprintf(script, "set cbrange [%.10g:%.10g]\nset cbtics (", best, darkest);
    for (int i = 0; i <= 4; i++) {
        double cost = best + (darkest - best) * i / 4;
        double figure = pow(cost, power);
        fprintf(script, "%s'%.*f' %.10g", i > 0 ? ", " : "", quantity_decimals(figure, 0), figure,
                cost);
    }
    fputs(")\n", script);
}

static void draw_map(FILE *script, size_t map, json_t *rows, const end_t *ends, const axis_t *axis)
{
    char title[512];
    grid_t grid = {title, maps[map].quantity, .rows = *axis, .columns = *axis};
    grid.rows.title = axis->step > 1 ? "Origins from" : "Origin";
    grid.columns.title = axis->step > 1
                             ? "Targets from (a cell shows its worst link; white was not measured)"
                             : "Target (white was not measured)";
    double best = INFINITY;
    double worst = 0;
    for (item_t row = {.of = rows}; item_next(&row);) {
        if (!is_link(row.value)) {
            continue;
        }
        size_t origin = ends[(size_t)number_at(row.value, "origin")].index / axis->step;
        size_t target = ends[(size_t)number_at(row.value, "target")].index / axis->step;
        double figure = number_at(row.value, maps[map].key);
        double cost = pow(figure, maps[map].power);
        grid.cells[origin][target] = fmax(grid.cells[origin][target], cost);
        best = fmin(best, cost);
        if (cost > worst) {
            worst = cost;
            snprintf(title, sizeof(title), "%s: the worst is %.*f, on %s", grid.quantity,
                     quantity_decimals(figure, 0), figure, text_at(row.value, "name", ""));
        }
    }
    write_scale(script, best, worst, maps[map].power);
    grid_draw_heat_map(script, &grid);
}

static bool draw(FILE *script, const saved_t *run, end_t *ends, size_t ranks, problem_t *problem)
{
    for (item_t row = {.of = run->rows}; item_next(&row);) {
        const char *key = is_link(row.value) ? note_link(row.value, ends, ranks) : NULL;
        if (key != NULL) {
            return problem_refuse(problem,
                                  "%s: row %zu has no valid %s; a link needs two of the %zu ranks, "
                                  "their hosts, and figures above 0",
                                  run->path, row.number, key, ranks);
        }
    }
    axis_t axis = lay_out(ends, ranks);
    if (axis.count == 0) {
        return problem_refuse(problem, "%s holds no measured link", run->path);
    }
    gnuplot_begin(script, 960 + 10 * (int)axis.count, MARGINS + ROW_HEIGHT * axis.count,
                  LENGTH_OF(maps));
    fputs("set palette defined (0 '#fee391', 1 '#ec7014', 2 '#3d1400')\n"
          "set bmargin 13\nset xlabel offset 0,-9\n",
          script);
    for (size_t map = 0; map < LENGTH_OF(maps); map++) {
        draw_map(script, map, run->rows, ends, &axis);
    }
    fputs("unset multiplot\n", script);
    return true;
}

bool link_map_write_script(FILE *script, const saved_t *run, problem_t *problem)
{
    size_t ranks = json_array_size(json_object_get(run->root, "ranks"));
    end_t *ends = allocate_or_die(ranks, sizeof(*ends));
    bool is_drawn = draw(script, run, ends, ranks, problem);
    free(ends);
    return is_drawn;
}
