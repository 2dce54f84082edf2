#include "tools/bench/results/report.h"

#include "tools/bench/results/output.h"
#include "tools/bench/results/progress.h"
#include "tools/bench/results/record.h"
#include "tools/common/quantity.h"
#include "tools/common/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DIGITS = 10, JSON_STYLE = JSON_REAL_PRECISION(DIGITS) | JSON_ENCODE_ANY };

/* Of equal length, as one overwrites the other in a file. */
static const char json_complete[] = "  ],\n  \"complete\": true \n}\n";
static const char json_incomplete[] = "  ],\n  \"complete\": false\n}\n";

static const char *const format_names[] = {"table", "csv", "json", NULL};

const field_t report_fields[] = {{"format", 0, "NAME", "table (default), csv or json", field_choice,
                                  offsetof(report_options_t, format), .choices = format_names},
                                 {"output", 'o', "FILE", "write the results here, on rank 0's host",
                                  field_text, .offset = offsetof(report_options_t, path)},
                                 {"no-progress", 0, NULL, "draw no progress bar on the terminal",
                                  field_switch, .offset = offsetof(report_options_t, no_progress)},
                                 {0}};

/* Text that is put together first, to be written in one piece. */
typedef struct piece {
    FILE *stream;
    char *text;
    size_t size;
} piece_t;

static FILE *piece_start(piece_t *piece)
{
    piece->stream = open_memstream(&piece->text, &piece->size);
    if (piece->stream == NULL) {
        die("there is no memory for a row of results");
    }
    return piece->stream;
}

static void piece_write(piece_t *piece, const report_t *report)
{
    if (fclose(piece->stream) != 0) {
        die("there is no memory for a row of results");
    }
    if (report->shows_progress) {
        progress_erase();
    }
    if (report->writes) {
        output_write(piece->text, report->format == FORMAT_JSON ? json_incomplete : "");
    }
    free(piece->text);
}

bool report_open(report_t *report, const report_options_t *options, const job_t *job,
                 problem_t *problem)
{
    *report = (report_t){.format = options->format, .writes = job->rank == 0};
    report->shows_progress = report->writes && !options->no_progress && progress_is_watched();
    if (report->writes && options->path != NULL) {
        output_redirect(options->path, problem);
    }
    return job_agree(job, problem);
}

void report_add_column(report_t *report, const char *key, const char *title, int width,
                       int decimals)
{
    if (report->column_count == REPORT_MAX_COLUMNS) {
        die("a report has more than %d columns", REPORT_MAX_COLUMNS);
    }
    column_t *column = &report->columns[report->column_count++];
    *column = (column_t){.width = width, .decimals = decimals};
    snprintf(column->key, sizeof(column->key), "%s", key);
    snprintf(column->title, sizeof(column->title), "%s", title);
}

static void print_json_head(FILE *stream, const job_t *job, json_t *run)
{
    json_t *head =
        json_pack("{s:s, s:i}", "format", "oriel-bench", "format_version", REPORT_FORMAT_VERSION);
    json_object_update(head, run);
    json_object_update_new(head, record_job(job));

    fputs("{\n", stream);
    for (void *at = json_object_iter(head); at != NULL; at = json_object_iter_next(head, at)) {
        fprintf(stream, "  \"%s\": ", json_object_iter_key(at));
        json_dumpf(json_object_iter_value(at), stream, JSON_STYLE);
        fputs(",\n", stream);
    }
    fputs("  \"rows\": [\n", stream);
    json_decref(head);
}

void report_begin(report_t *report, const job_t *job, json_t *run)
{
    piece_t piece;
    FILE *stream = piece_start(&piece);
    if (report->format == FORMAT_JSON) {
        print_json_head(stream, job, run);
    } else if (report->format == FORMAT_CSV) {
        for (size_t i = 0; i < report->column_count; i++) {
            fprintf(stream, "%s%c", report->columns[i].key,
                    i + 1 < report->column_count ? ',' : '\n');
        }
    }
    piece_write(&piece, report);
    json_decref(run);
}

void report_comment(report_t *report, const char *format, ...)
{
    if (report->format != FORMAT_TABLE) {
        return;
    }
    piece_t piece;
    FILE *stream = piece_start(&piece);
    va_list arguments;
    va_start(arguments, format);
    fputs("# ", stream);
    vfprintf(stream, format, arguments);
    fputc('\n', stream);
    va_end(arguments);
    piece_write(&piece, report);
}

/* However long its text, a cell keeps a blank between itself and the one before. */
static void print_cell(FILE *stream, const column_t *column, bool is_first, const char *text)
{
    if (is_first) {
        text_print(stream, column->width, text);
    } else {
        fputc(' ', stream);
        text_print(stream, column->width + (column->width > 0 ? -1 : 1), text);
    }
}

/* A number is written to the buffer. */
static const char *format_cell(const column_t *column, const json_t *row, char *buffer, size_t size)
{
    const json_t *value = json_object_get(row, column->key);
    if (!json_is_number(value)) {
        return json_is_string(value) ? json_string_value(value) : "-";
    }
    double number = json_number_value(value);
    snprintf(buffer, size, "%.*f",
             json_is_real(value) ? quantity_decimals(number, column->decimals) : 0, number);
    return buffer;
}

/* With no row, the titles. */
static void print_table_line(FILE *stream, const report_t *report, const json_t *row)
{
    bool is_first = true;
    for (size_t i = 0; i < report->column_count; i++) {
        const column_t *column = &report->columns[i];
        if (column->width == 0) {
            continue;
        }
        char text[128];
        snprintf(text, sizeof(text), "%s%s", is_first ? "# " : "", column->title);
        print_cell(stream, column, is_first,
                   row != NULL ? format_cell(column, row, text, sizeof(text)) : text);
        is_first = false;
    }
    fputc('\n', stream);
}

void report_titles(report_t *report)
{
    if (report->format == FORMAT_TABLE) {
        piece_t piece;
        print_table_line(piece_start(&piece), report, NULL);
        piece_write(&piece, report);
    }
}

static void print_csv_text(FILE *stream, const char *text)
{
    const char *quote = strpbrk(text, ",\"\r\n") != NULL ? "\"" : "";
    fputs(quote, stream);

    /* A spreadsheet would run it as a formula, quoted or not. */
    if (strspn(text + strspn(text, " "), "=+-@") > 0) {
        fputc('\'', stream);
    }
    for (; *text != '\0'; text++) {
        if (*text == '"') {
            fputc('"', stream);
        }
        fputc(*text, stream);
    }
    fputs(quote, stream);
}

static void print_csv_line(FILE *stream, const report_t *report, const json_t *row)
{
    for (size_t i = 0; i < report->column_count; i++) {
        const json_t *value = json_object_get(row, report->columns[i].key);
        if (json_is_string(value)) {
            print_csv_text(stream, json_string_value(value));
        } else if (json_is_number(value)) {
            json_dumpf(value, stream, JSON_STYLE);
        }
        fputc(i + 1 < report->column_count ? ',' : '\n', stream);
    }
}

void report_row(report_t *report, json_t *row)
{
    piece_t piece;
    FILE *stream = piece_start(&piece);
    switch (report->format) {
    case FORMAT_TABLE:
        print_table_line(stream, report, row);
        break;
    case FORMAT_CSV:
        print_csv_line(stream, report, row);
        break;
    case FORMAT_JSON:
        /* Commas lead so that lines are whole: prterun joins a partial one to standard error. */
        fputs(report->has_rows ? "  , " : "    ", stream);
        json_dumpf(row, stream, JSON_STYLE);
        fputc('\n', stream);
        break;
    }
    report->has_rows = true;
    piece_write(&piece, report);
    json_decref(row);
}

void report_progress(const report_t *report, double fraction)
{
    if (report->shows_progress) {
        progress_draw(fraction);
    }
}

void report_end(report_t *report, bool complete)
{
    if (report->shows_progress) {
        progress_erase();
    }
    if (report->writes && report->format == FORMAT_JSON) {
        output_write(complete ? json_complete : json_incomplete, "");
    }
}
