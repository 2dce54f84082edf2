/* Rows of results, as a table, CSV or JSON. Every rank makes these calls, and rank 0 writes. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "tools/common/field.h"
#include "tools/common/job.h"

#include <jansson.h>

/* Raised when a key of the JSON goes or changes its meaning; not when one is added. */
enum { REPORT_FORMAT_VERSION = 1, REPORT_MAX_COLUMNS = 32 };

typedef enum format { FORMAT_TABLE, FORMAT_CSV, FORMAT_JSON } format_t;

typedef struct report_options {
    format_t format;
    const char *path;
    bool no_progress;
} report_options_t;

extern const field_t report_fields[];

/* A row is a JSON object, and a column shows one of its keys. */
typedef struct column {
    char key[32];
    char title[32];
    int width;    /* in the table: negative aligns left, and 0 leaves the column out */
    int decimals; /* at least; a small figure gets more */
} column_t;

typedef struct report {
    format_t format;
    bool writes;
    bool shows_progress;
    bool has_rows;
    size_t column_count;
    column_t columns[REPORT_MAX_COLUMNS];
} report_t;

/* Collective. */
bool report_open(report_t *report, const report_options_t *options, const job_t *job,
                 problem_t *problem);

void report_add_column(report_t *report, const char *key, const char *title, int width,
                       int decimals);

/* Start the output, once the columns are known. Takes over run, whose keys join the JSON's. */
void report_begin(report_t *report, const job_t *job, json_t *run);

/* Lines that only the table has. */
PRINTF_LIKE(2) void report_comment(report_t *report, const char *format, ...);
void report_titles(report_t *report);

/* Takes over row. */
void report_row(report_t *report, json_t *row);

void report_progress(const report_t *report, double fraction);

/* Follows report_begin(). Complete says that no row is missing and none failed its check. */
void report_end(report_t *report, bool complete);

#endif
