/* Rows of results, as a table, CSV or JSON. Every rank makes these calls, and rank 0 writes. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "tools/common/field.h"
#include "tools/common/job.h"

#include <jansson.h>
#include <stdio.h>

/* Raised when a key of the JSON goes or changes its meaning; not when one is added. */
enum { REPORT_FORMAT_VERSION = 1, REPORT_MAX_COLUMNS = 32 };

typedef enum format { FORMAT_TABLE, FORMAT_CSV, FORMAT_JSON } format_t;

typedef struct report_options {
    format_t format;
    const char *path;
    bool no_progress;
} report_options_t;

extern const field_t report_fields[];

typedef struct column {
    char key[32];
    char title[32];
    int width;    /* in the table: negative aligns left, and 0 leaves the column out */
    int decimals; /* at least; a small figure gets more */
} column_t;

typedef struct report {
    const job_t *job;
    format_t format;
    bool shows_progress;
    bool needs_titles; /* above the next row of a table */
    bool has_rows;
    size_t column_count;
    column_t columns[REPORT_MAX_COLUMNS];
    json_t *row;

    /* Text is put together here first, to be written in one piece. */
    FILE *stream;
    char *piece;
    size_t piece_size;
} report_t;

/* Collective. */
bool report_open(report_t *report, const report_options_t *options, const job_t *job,
                 problem_t *problem);

/* Start the output. Takes over run, whose keys join the JSON's. */
void report_begin(report_t *report, json_t *run);

/* Lines that only the table has. */
PRINTF_LIKE(2) void report_comment(report_t *report, const char *format, ...);
void report_hosts(report_t *report);

/* Add a cell, which NULL or NAN leaves empty, to the next row. The first row's cells are the
 * columns. */
void report_text(report_t *report, const char *key, const char *title, int width, const char *text);
void report_count(report_t *report, const char *key, const char *title, int width, double count);
void report_figure(report_t *report, const char *key, const char *title, int width, int decimals,
                   double figure);

/* The cells that name the hosts of two ranks, or of none if negative. A table leaves them out. */
void report_ends(report_t *report, int origin, int target);

void report_end_row(report_t *report);

/* A comment in the table, and otherwise a row whose name and only other key are "verdict". */
PRINTF_LIKE(2) void report_verdict(report_t *report, const char *format, ...);

void report_progress(const report_t *report, double fraction);

/* Follows report_begin(). Complete says that no row is missing and none failed its check. */
void report_end(report_t *report, bool complete);

#endif
