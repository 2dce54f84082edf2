/* A run that was saved with --format json, and ways to read JSON that may hold anything. */
#ifndef BENCH_SAVED_H
#define BENCH_SAVED_H

#include "tools/common/problem.h"

#include <jansson.h>

typedef struct saved {
    const char *path;
    json_t *root;
    json_t *rows; /* at least one; each is an object with a name */
    const char *test;
    const char *metric; /* the key of the figure that the test is about */
    bool is_complete;
} saved_t;

/* The two steps of loading a run; a profile needs only the first. Always release the root. */
bool saved_parse(saved_t *saved, const char *path, problem_t *problem);
bool saved_take_rows(saved_t *saved, problem_t *problem);

/* NAN if the object has no such number. */
double number_at(const json_t *object, const char *key);

const char *text_at(const json_t *object, const char *key, const char *otherwise);

/* An item of an array or an object: for (item_t row = {.of = rows}; item_next(&row);) */
typedef struct item {
    json_t *of;
    json_t *value;
    const char *key; /* "" in an array */
    size_t number;   /* from 1 */
} item_t;

bool item_next(item_t *item);

#endif
