#include "tools/bench/results/grid.h"

#include "tools/common/problem.h"
#include "tools/common/text.h"

#include <math.h>

enum { PLACES_NAMED = 16, HOST_BYTES = 22 };

/* The step is a power of two, like the width of a profile's bins. */
axis_t axis_of_ranks(size_t count)
{
    axis_t axis = {.step = 1};
    while (count > axis.step * GRID_MAX) {
        axis.step *= 2;
    }
    for (size_t rank = 0; rank < count; rank += axis.step) {
        snprintf(axis.names[axis.count++], sizeof(axis.names[0]), "%zu", rank);
    }
    return axis;
}

void axis_name_rank(axis_t *axis, size_t index, const char *host, size_t rank)
{
    if (index % axis->step == 0) {
        snprintf(axis->names[index / axis->step], sizeof(axis->names[0]), "%.*s  %zu",
                 (int)text_boundary(host, HOST_BYTES), host, rank);
    }
}

void gnuplot_begin(FILE *script, int width, size_t panel_height, size_t panels)
{
    fprintf(script,
            "set encoding utf8\n"
            "set terminal svg size %d,%zu noenhanced font 'sans-serif,12' background 'white'\n"
            "set multiplot layout %zu,1\n",
            width, panels * panel_height, panels);
}

/*
 * Within single quotes gnuplot substitutes nothing, and only the quote itself is special. But it
 * copies "&#x" and "]]>" into the SVG as they are, so those characters go as references.
 */
void gnuplot_text(FILE *script, const char *text)
{
    char line[1024];
    snprintf(line, sizeof(line), "%s", text);
    text_clean(line);
    fputs("' ", script);
    for (text = line; *text != '\0'; text++) {
        if (*text == '\'') {
            fputs("''", script);
        } else if (*text == '&' || *text == '>') {
            fprintf(script, "&#x%x;", (unsigned)*text);
        } else {
            fputc(*text, script);
        }
    }
    fputs(" '", script);
}

/* The label of a tic is a format, so users' names are labels beside unnamed tics. */
static void write_axis(FILE *script, char letter, const axis_t *axis, const char *placement)
{
    size_t step = axis->names_all ? 1 : (axis->count + PLACES_NAMED - 1) / PLACES_NAMED;
    fprintf(script, "set %crange [-0.5:%g]\nset %ctics 0,%zu out nomirror format ' '\n", letter,
            (double)axis->count - 0.5, letter, step);
    for (size_t i = 0; i < axis->count; i += step) {
        fputs("set label ", script);
        gnuplot_text(script, axis->names[i]);
        fprintf(script,
                letter == 'x' ? " at first %zu, graph 0 %s\n" : " at graph 0, first %zu %s\n", i,
                placement);
    }
}

/* The first row is at the top. */
static void begin_panel(FILE *script, const grid_t *grid)
{
    fputs("unset label\nunset key\nset lmargin at screen 0.25\nset rmargin at screen 0.85\n"
          "set style fill solid noborder\nset title ",
          script);
    gnuplot_text(script, grid->title);
    fprintf(script, "\nset label '%s' at graph 0, graph 1 right offset -2,1\n", grid->rows.title);
    write_axis(script, 'y', &grid->rows, "right offset -1.5,0");
    fprintf(script, "set yrange [%g:-0.5]\n", (double)grid->rows.count - 0.5);
}

void grid_draw_heat_map(FILE *script, const grid_t *grid)
{
    fputs("$cells << e\n-9 -9 0\n", script); /* outside the panel, so that there is some data */
    for (size_t row = 0; row < grid->rows.count; row++) {
        for (size_t column = 0; column < grid->columns.count; column++) {
            if (grid->cells[row][column] > 0) {
                fprintf(script, "%zu %zu %.10g\n", column, row, grid->cells[row][column]);
            }
        }
    }
    fputs("e\n", script);
    begin_panel(script, grid);
    write_axis(script, 'x', &grid->columns,
               grid->columns.names_all ? "right rotate offset 0,-0.7" : "center offset 0,-1");
    fprintf(script,
            "set xlabel '%s'\nset cblabel '%s'\n"
            "plot $cells using 1:2:(0.5):(0.5):3 with boxxyerror lc palette\n",
            grid->columns.title, grid->quantity);
}

void grid_draw_bars(FILE *script, const grid_t *grid)
{
    /* Paul Tol's muted palette, which the colour-blind can tell apart. */
    static const unsigned colours[] = {0x332288, 0xcc6677, 0x117733, 0xddcc77, 0x882255,
                                       0x999933, 0xaa4499, 0x44aa99, 0x88ccee, 0xbbbbbb};
    double ends[GRID_MAX] = {0};
    for (size_t column = 0; column < grid->columns.count; column++) {
        fprintf(script, "$part%zu << e\n", column);
        for (size_t row = 0; row < grid->rows.count; row++) {
            double half = fmax(grid->cells[row][column], 0) / 2;
            fprintf(script, "%.10g %zu %.10g 0.4\n", ends[row] + half, row, half);
            ends[row] += 2 * half;
        }
        fputs("e\n", script);
    }
    begin_panel(script, grid);
    fprintf(script,
            "set xlabel '%s'\nset xrange [0:*]\nset xtics autofreq format '%%.1s %%cs'\n"
            "set key at graph 1.01, graph 1 left top Left reverse samplen 2\nplot",
            grid->quantity);
    for (size_t column = 0; column < grid->columns.count; column++) {
        fprintf(script, "%s $part%zu with boxxyerror lc rgb '#%06x' title ", column > 0 ? "," : "",
                column, colours[column % LENGTH_OF(colours)]);
        gnuplot_text(script, grid->columns.names[column]);
    }
    fputc('\n', script);
}
