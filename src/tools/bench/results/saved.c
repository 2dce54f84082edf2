#include "tools/bench/results/saved.h"

#include "tools/bench/results/input.h"
#include "tools/bench/results/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FILE_MIB = 64 };

bool saved_parse(saved_t *saved, const char *path, problem_t *problem)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    *saved = (saved_t){.path = path};
    input_t input;
    if (input_read(&input, path, MAX_FILE_MIB, problem)) {
        size_t skip = memcmp(input.bytes, byte_order_mark, 3) == 0 ? 3 : 0;
        json_error_t error;
        saved->root =
            json_loadb(input.bytes + skip, input.size - skip, JSON_REJECT_DUPLICATES, &error);
        if (saved->root == NULL) {
            problem_refuse(problem, "%s:%d: %s; save runs with --format json -o FILE", path,
                           error.line, error.text);
        }
    }
    free(input.bytes);
    return saved->root != NULL;
}

bool saved_take_rows(saved_t *saved, problem_t *problem)
{
    const char *path = saved->path;
    if (strcmp(text_at(saved->root, "format", ""), "oriel-bench") != 0) {
        return problem_refuse(problem, "%s does not hold results of oriel-bench", path);
    }
    double version = number_at(saved->root, "format_version");
    if (version != REPORT_FORMAT_VERSION) {
        return problem_refuse(problem,
                              "%s has format version %g, and this program reads version %d", path,
                              version, REPORT_FORMAT_VERSION);
    }

    saved->rows = json_object_get(saved->root, "rows");
    saved->test = text_at(saved->root, "test", NULL);
    saved->metric = text_at(saved->root, "metric", NULL);
    saved->is_complete = json_is_true(json_object_get(saved->root, "complete"));
    if (saved->test == NULL || saved->metric == NULL || json_array_size(saved->rows) == 0) {
        return problem_refuse(problem, "%s holds no measurements", path);
    }
    for (item_t row = {.of = saved->rows}; item_next(&row);) {
        if (text_at(row.value, "name", NULL) == NULL) {
            return problem_refuse(problem, "%s: row %zu has no name", path, row.number);
        }
    }
    return true;
}

double number_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const char *text_at(const json_t *object, const char *key, const char *otherwise)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text != NULL ? text : otherwise;
}

bool item_next(item_t *item)
{
    void *at = item->number == 0
                   ? json_object_iter(item->of)
                   : json_object_iter_next(item->of, json_object_iter_at(item->of, item->key));
    item->key = at != NULL ? json_object_iter_key(at) : "";
    item->value = at != NULL ? json_object_iter_value(at) : json_array_get(item->of, item->number);
    item->number++;
    return item->value != NULL;
}
