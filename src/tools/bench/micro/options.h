/* What the user asks of a micro-benchmark. */
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include "tools/bench/engine/workload.h"
#include "tools/bench/micro/catalog.h"
#include "tools/bench/results/report.h"
#include "tools/common/flags.h"

#include <string.h>

enum { MAX_PERCENTILES = 8 };

/* A number that the user did not give. */
#define NOT_GIVEN UINT64_MAX

typedef struct size_range {
    uint64_t min;
    uint64_t max;
} size_range_t;

typedef struct percentiles {
    size_t count;
    double at[MAX_PERCENTILES];
} percentiles_t;

typedef struct options {
    const test_t *test;
    sync_mode_t sync;
    size_range_t sizes;
    uint64_t iterations;
    uint64_t warmup;
    uint64_t batch;           /* operations in an iteration */
    const value_type_t *type; /* NULL for all of OSU's */
    bool check;
    percentiles_t percentiles;
    const char *accelerator; /* a kind of memory; NULL if not given */
    const char *kinds[2];    /* of the memory of rank 0, and of the others */

    bool baseline;
    layout_t layout;
    uint64_t repeats; /* of the layout's list of blocks */
    uint64_t threads;
    uint64_t busy_ns;
    memory_policy_t memory;
    report_options_t report;
} options_t;

extern const char *const layout_names[];

/* Read the flags. The first word is the test's name. See sweep.h for what follows. */
bool options_read(options_t *options, words_t words, problem_t *problem);

static inline bool options_use_device(const options_t *options)
{
    return strcmp(options->kinds[0], "host") != 0 || strcmp(options->kinds[1], "host") != 0;
}

#endif
