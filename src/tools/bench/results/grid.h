/* A table of figures with named rows and columns, and two ways to draw it with gnuplot. */
#ifndef BENCH_GRID_H
#define BENCH_GRID_H

#include <stdbool.h>
#include <stdio.h>

enum { GRID_MAX = 64 };

/* Only the names of an axis and the title of a grid may be a user's text. */
typedef struct axis {
    const char *title;
    size_t count;   /* from 1 to GRID_MAX */
    size_t step;    /* ranks or hosts for each place */
    bool names_all; /* if not, up to 16 places are named */
    char names[GRID_MAX][96];
} axis_t;

typedef struct grid {
    const char *title;
    const char *quantity; /* what the figures are */
    axis_t rows;
    axis_t columns;
    double cells[GRID_MAX][GRID_MAX];
} grid_t;

/* An axis for so many ranks or hosts. Above GRID_MAX, neighbours share a place. */
axis_t axis_of_ranks(size_t count);

/* If this is the first of its place, name the place after its host and rank. */
void axis_name_rank(axis_t *axis, size_t index, const char *host, size_t rank);

/* Starts a picture of so many panels, one below the other. */
void gnuplot_begin(FILE *script, int width, size_t panel_height, size_t panels);

/* Writes a user's text as a string. */
void gnuplot_text(FILE *script, const char *text);

/* A panel in the colour scale that the caller has set. Cells that are not positive stay blank. */
void grid_draw_heat_map(FILE *script, const grid_t *grid);

/* A panel with a bar of seconds for each row, which has a part for each column. */
void grid_draw_bars(FILE *script, const grid_t *grid);

#endif
