#include "tools/bench/results/grid.h"

#include "tools/common/text.h"

#include <math.h>

enum { ROWS_NAMED = 16, COLUMNS_NAMED = 16 };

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
static void write_axis(FILE *script, char letter, const axis_t *axis, size_t named)
{
    size_t step = (axis->count + named - 1) / named;
    fprintf(script, "set %crange [-0.5:%g]\nset %ctics 0,%zu out nomirror format ' '\n", letter,
            (double)axis->count - 0.5, letter, step);
    for (size_t i = 0; i < axis->count; i += step) {
        fputs("set label ", script);
        gnuplot_text(script, axis->names[i]);
        fprintf(script,
                letter == 'x' ? " at first %zu, graph 0 center offset 0,-1\n"
                              : " at graph 0, first %zu right offset -1.5,0\n",
                i);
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
    write_axis(script, 'y', &grid->rows, ROWS_NAMED);
    fprintf(script, "set yrange [%g:-0.5]\n", (double)grid->rows.count - 0.5);
}

void grid_draw_heat_map(FILE *script, const grid_t *grid)
{
    double most = 0;
    fputs("$cells << e\n-9 -9 0\n", script); /* outside the panel, so that there is some data */
    for (size_t row = 0; row < grid->rows.count; row++) {
        for (size_t column = 0; column < grid->columns.count; column++) {
            if (grid->cells[row][column] > 0) {
                most = fmax(most, grid->cells[row][column]);
                fprintf(script, "%zu %zu %.10g\n", column, row, grid->cells[row][column]);
            }
        }
    }
    fputs("e\n", script);
    begin_panel(script, grid);
    write_axis(script, 'x', &grid->columns, COLUMNS_NAMED);
    fprintf(
        script,
        "set xlabel '%s'\nset cblabel '%s'\nset cbrange [0:%.10g]\nset format cb '%%.1s %%c%s'\n"
        "set palette defined (0 '#deebf7', 1 '#4292c6', 2 '#08306b')\n"
        "plot $cells using 1:2:(0.5):(0.5):3 with boxxyerror lc palette\n",
        grid->columns.title, grid->quantity, most > 0 ? most : 1, grid->unit);
}

void grid_draw_bars(FILE *script, const grid_t *grid)
{
    /* Paul Tol's muted palette, which the colour-blind can tell apart. */
    static const unsigned colours[] = {0x332288, 0xcc6677, 0x117733, 0xddcc77, 0x882255,
                                       0x999933, 0xaa4499, 0x44aa99, 0x88ccee, 0xbbbbbb};
    double ends[GRID_MAX] = {0};
    double longest = 0;
    for (size_t column = 0; column < grid->columns.count; column++) {
        fprintf(script, "$part%zu << e\n", column);
        for (size_t row = 0; row < grid->rows.count; row++) {
            double half = fmax(grid->cells[row][column], 0) / 2;
            fprintf(script, "%.10g %zu %.10g 0.4\n", ends[row] + half, row, half);
            ends[row] += 2 * half;
            longest = fmax(longest, ends[row]);
        }
        fputs("e\n", script);
    }
    begin_panel(script, grid);
    fprintf(script,
            "set xlabel '%s'\nset xrange [0:%.10g]\nset xtics autofreq format '%%.1s %%c%s'\n"
            "set key at graph 1.01, graph 1 left top Left reverse samplen 2\nplot",
            grid->quantity, longest > 0 ? 1.02 * longest : 1, grid->unit);
    for (size_t column = 0; column < grid->columns.count; column++) {
        fprintf(script, "%s $part%zu with boxxyerror lc rgb '#%06x' title ", column > 0 ? "," : "",
                column, colours[column % (sizeof(colours) / sizeof(colours[0]))]);
        gnuplot_text(script, grid->columns.names[column]);
    }
    fputc('\n', script);
}
