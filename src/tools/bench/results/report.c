#include "tools/bench/results/report.h"

#include "tools/bench/results/output.h"
#include "tools/bench/results/progress.h"
#include "tools/bench/results/record.h"
#include "tools/common/quantity.h"
#include "tools/common/text.h"

#include <math.h>
#include <stdarg.h>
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

bool report_open(report_t *report, const report_options_t *options, const job_t *job,
                 problem_t *problem)
{
    *report = (report_t){job, options->format, .needs_titles = true};
    report->shows_progress = job->rank == 0 && !options->no_progress && progress_is_watched();
    if (job->rank == 0 && options->path != NULL) {
        output_redirect(options->path, problem);
    }
    return job_agree(job, problem);
}

static void write_piece(report_t *report, const char *ending)
{
    if (fputc('\0', report->stream) == EOF || fflush(report->stream) != 0) {
        die("there is no memory for a row of results");
    }
    if (report->shows_progress) {
        progress_erase();
    }
    if (report->job->rank == 0) {
        output_write(report->piece, report->format == FORMAT_JSON ? ending : "");
    }
    rewind(report->stream);
}

void report_begin(report_t *report, json_t *run)
{
    report->row = json_object();
    report->stream = open_memstream(&report->piece, &report->piece_size);
    if (report->stream == NULL) {
        die("there is no memory for the results");
    }
    json_auto_t *head =
        json_pack("{s:s, s:i}", "format", "oriel-bench", "format_version", REPORT_FORMAT_VERSION);
    json_object_update_new(head, run);
    if (report->format != FORMAT_JSON || report->job->rank != 0) {
        return;
    }
    json_object_update_new(head, record_job(report->job));
    fputs("{\n", report->stream);
    for (void *at = json_object_iter(head); at != NULL; at = json_object_iter_next(head, at)) {
        fprintf(report->stream, "  \"%s\": ", json_object_iter_key(at));
        json_dumpf(json_object_iter_value(at), report->stream, JSON_STYLE);
        fputs(",\n", report->stream);
    }
    fputs("  \"rows\": [\n", report->stream);
    write_piece(report, json_incomplete);
}

void report_comment(report_t *report, const char *format, ...)
{
    if (report->format == FORMAT_TABLE) {
        va_list arguments;
        va_start(arguments, format);
        fputs("# ", report->stream);
        vfprintf(report->stream, format, arguments);
        fputc('\n', report->stream);
        va_end(arguments);
        write_piece(report, "");
    }
}

/* Neighbouring ranks on one host share a line. */
void report_hosts(report_t *report)
{
    const job_t *job = report->job;
    for (int first = 0, last = 0; first < job->size; first = ++last) {
        const place_t *place = &job->places[first];
        while (last + 1 < job->size && job->places[last + 1].host_number == place->host_number) {
            last++;
        }
        if (last > first) {
            report_comment(report, "Host of ranks %d-%d: %s", first, last, place->host);
        } else {
            report_comment(report, "Host of rank %d: %s", first, place->host);
        }
    }
}

/* Takes over the value. */
static void add_cell(report_t *report, const char *key, const char *title, int width, int decimals,
                     json_t *value)
{
    if (!report->has_rows && report->column_count < REPORT_MAX_COLUMNS) {
        column_t *column = &report->columns[report->column_count++];
        *column = (column_t){.width = width, .decimals = decimals};
        snprintf(column->key, sizeof(column->key), "%s", key);
        snprintf(column->title, sizeof(column->title), "%s", title);
    }
    json_object_set_new(report->row, key, value);
}

void report_text(report_t *report, const char *key, const char *title, int width, const char *text)
{
    add_cell(report, key, title, width, 0, text != NULL ? record_text(text) : NULL);
}

void report_count(report_t *report, const char *key, const char *title, int width, double count)
{
    add_cell(report, key, title, width, 0, isnan(count) ? NULL : json_integer((json_int_t)count));
}

void report_figure(report_t *report, const char *key, const char *title, int width, int decimals,
                   double figure)
{
    add_cell(report, key, title, width, decimals, json_real(figure));
}

void report_ends(report_t *report, int origin, int target)
{
    const place_t *places = report->job->places;
    report_text(report, "origin_host", "", 0, origin >= 0 ? places[origin].host : NULL);
    report_text(report, "target_host", "", 0, target >= 0 ? places[target].host : NULL);
}

/* With no row, the titles. However long its text, a cell keeps a blank before itself. */
static void print_table_line(const report_t *report, const json_t *row)
{
    bool is_first = true;
    for (const column_t *column = report->columns; column < report->columns + report->column_count;
         column++) {
        const json_t *value = json_object_get(row, column->key);
        char text[128] = "-";
        if (row == NULL) {
            snprintf(text, sizeof(text), "%s%s", is_first ? "# " : "", column->title);
        } else if (json_is_number(value)) {
            double number = json_number_value(value);
            snprintf(text, sizeof(text), "%.*f",
                     json_is_real(value) ? quantity_decimals(number, column->decimals) : 0, number);
        }
        if (column->width != 0) {
            int blank = is_first ? 0 : column->width > 0 ? 1 : -1;
            fputs(is_first ? "" : " ", report->stream);
            text_print(report->stream, column->width - blank,
                       json_is_string(value) ? json_string_value(value) : text);
            is_first = false;
        }
    }
    fputc('\n', report->stream);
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

static void print_csv_line(const report_t *report, const json_t *row)
{
    for (size_t i = 0; i < report->column_count; i++) {
        const char *key = report->columns[i].key;
        const json_t *value = json_object_get(row, key);
        if (row == NULL || json_is_string(value)) {
            print_csv_text(report->stream, row == NULL ? key : json_string_value(value));
        } else if (value != NULL) {
            json_dumpf(value, report->stream, JSON_STYLE);
        }
        fputc(i + 1 < report->column_count ? ',' : '\n', report->stream);
    }
}

void report_end_row(report_t *report)
{
    if (report->job->rank != 0) {
        return;
    }
    if (report->format == FORMAT_JSON) {
        /* Commas lead so that lines are whole: prterun joins a partial one to standard error. */
        fputs(report->has_rows ? "  , " : "    ", report->stream);
        json_dumpf(report->row, report->stream, JSON_STYLE);
        fputc('\n', report->stream);
    } else {
        bool is_table = report->format == FORMAT_TABLE;
        void (*print)(const report_t *, const json_t *) =
            is_table ? print_table_line : print_csv_line;
        if (is_table ? report->needs_titles : !report->has_rows) {
            print(report, NULL);
        }
        print(report, report->row);
    }
    report->has_rows = true;
    report->needs_titles = false;
    json_object_clear(report->row);
    write_piece(report, json_incomplete);
}

void report_verdict(report_t *report, const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    report_comment(report, "%s", text);
    if (report->format != FORMAT_TABLE) {
        report_text(report, "name", "", 0, "verdict");
        report_text(report, "verdict", "", 0, text);
        report_end_row(report);
    }
}

void report_progress(const report_t *report, double fraction)
{
    if (report->shows_progress) {
        progress_draw(fraction);
    }
}

void report_end(report_t *report, bool complete)
{
    if (report->format == FORMAT_JSON) {
        fputs(complete ? json_complete : json_incomplete, report->stream);
    }
    write_piece(report, "");
    fclose(report->stream);
    free(report->piece);
    json_decref(report->row);
}
