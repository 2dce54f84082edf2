#include "tools/bench/results/saved.h"

#include "tools/bench/results/report.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_FILE_BYTES = 64 << 20 };

typedef struct input {
    FILE *file;
    size_t size;
    int error;
} input_t;

static size_t read_input(void *buffer, size_t capacity, void *argument)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    input_t *input = argument;
    size_t size = fread(buffer, 1, capacity, input->file);
    if (input->size == 0 && size >= 3 && memcmp(buffer, byte_order_mark, 3) == 0) {
        memset(buffer, ' ', 3);
    }
    input->size += size;
    input->error = ferror(input->file) ? errno : 0;
    return input->size <= MAX_FILE_BYTES ? size : 0;
}

bool saved_parse(saved_t *saved, const char *path, problem_t *problem)
{
    *saved = (saved_t){.path = path};
    input_t input = {.file = fopen(saved->path, "re")};
    if (input.file == NULL) {
        return problem_refuse(problem, "cannot read %s: %s", saved->path, strerror(errno));
    }
    json_error_t error;
    saved->root = json_load_callback(read_input, &input, JSON_REJECT_DUPLICATES, &error);
    fclose(input.file);
    if (input.error != 0) {
        return problem_refuse(problem, "cannot read %s: %s", saved->path, strerror(input.error));
    }
    if (input.size > MAX_FILE_BYTES) {
        return problem_refuse(problem, "%s is larger than the limit of 64 MiB", saved->path);
    }
    return saved->root != NULL ||
           problem_refuse(problem, "%s:%d: %s; save runs with --format json -o FILE", saved->path,
                          error.line, error.text);
}

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

bool saved_load(saved_t *saved, const char *path, problem_t *problem)
{
    return saved_parse(saved, path, problem) && saved_take_rows(saved, problem);
}

bool saved_take_rows(saved_t *saved, problem_t *problem)
{
    const char *path = saved->path;
    const char *format = text_at(saved->root, "format");
    if (format == NULL || strcmp(format, "oriel-bench") != 0) {
        return problem_refuse(problem, "%s does not hold results of oriel-bench", path);
    }
    double version = row_number(saved->root, "format_version");
    if (version != REPORT_FORMAT_VERSION) {
        return problem_refuse(problem,
                              "%s has format version %g, and this program reads version %d", path,
                              version, REPORT_FORMAT_VERSION);
    }

    saved->rows = json_object_get(saved->root, "rows");
    saved->test = text_at(saved->root, "test");
    saved->metric = text_at(saved->root, "metric");
    saved->is_complete = json_is_true(json_object_get(saved->root, "complete"));
    if (saved->test == NULL || saved->metric == NULL || json_array_size(saved->rows) == 0) {
        return problem_refuse(problem, "%s holds no measurements", path);
    }
    for (size_t i = 0; i < json_array_size(saved->rows); i++) {
        if (row_name(json_array_get(saved->rows, i)) == NULL) {
            return problem_refuse(problem, "%s: row %zu has no name", path, i + 1);
        }
    }
    return true;
}

void saved_release(saved_t *saved)
{
    json_decref(saved->root);
}

const char *row_name(const json_t *row)
{
    return text_at(row, "name");
}

double row_number(const json_t *row, const char *key)
{
    const json_t *value = json_object_get(row, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}
