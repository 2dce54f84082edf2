/* A table of figures with named rows and columns, and two ways to draw it with gnuplot. */
#ifndef BENCH_GRID_H
#define BENCH_GRID_H

#include <stdio.h>

enum { GRID_MAX = 64 };

/* Only `names` may be a user's text. */
typedef struct axis {
    const char *title;
    size_t count; /* from 1 to GRID_MAX */
    char names[GRID_MAX][96];
} axis_t;

typedef struct grid {
    const char *title;
    const char *quantity; /* what the figures are */
    const char *unit;     /* which gets a prefix, as in "ms" */
    axis_t rows;
    axis_t columns;
    double cells[GRID_MAX][GRID_MAX];
} grid_t;

/* Starts a picture of so many panels, one below the other. */
void gnuplot_begin(FILE *script, int width, size_t panel_height, size_t panels);

/* Writes a user's text as a string. */
void gnuplot_text(FILE *script, const char *text);

/* Each is a panel. Figures that are not positive leave their cells blank. */
void grid_draw_heat_map(FILE *script, const grid_t *grid);

/* A bar for each row, with a part for each column. */
void grid_draw_bars(FILE *script, const grid_t *grid);

#endif
