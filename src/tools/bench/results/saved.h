/* A run that was saved with --format json. */
#ifndef BENCH_SAVED_H
#define BENCH_SAVED_H

#include "tools/common/problem.h"

#include <jansson.h>

typedef struct saved {
    const char *path;
    json_t *root;
    const json_t *rows; /* at least one; each is an object with a name */
    const char *test;
    const char *metric; /* the key of the figure that the test is about */
    bool is_complete;
} saved_t;

/* Release it even if this fails. */
bool saved_load(saved_t *saved, const char *path, problem_t *problem);
void saved_release(saved_t *saved);

/* The two steps of loading, for a file that may be of another kind. */
bool saved_parse(saved_t *saved, const char *path, problem_t *problem);
bool saved_take_rows(saved_t *saved, problem_t *problem);

const char *row_name(const json_t *row);

/* NAN if the row has no such number. */
double row_number(const json_t *row, const char *key);

#endif
