/* What the user asks of a micro-benchmark. */
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include "tools/bench/micro/catalog.h"
#include "tools/bench/micro/layout.h"
#include "tools/bench/results/report.h"
#include "tools/common/flags.h"

#include <string.h>

enum { MAX_PERCENTILES = 8, MAX_HINTS = 16 };

/* A number that the user did not give. */
#define NOT_GIVEN UINT64_MAX

typedef enum buffer_source { BUFFERS_HEAP, BUFFERS_REGISTERED, BUFFERS_UNSET } buffer_source_t;

typedef struct size_range {
    uint64_t min;
    uint64_t max;
} size_range_t;

typedef struct percentiles {
    size_t count;
    double at[MAX_PERCENTILES];
} percentiles_t;

typedef struct hints {
    size_t count;
    oriel_setting_t at[MAX_HINTS];
} hints_t;

typedef struct options {
    const test_t *test;
    flavor_t flavor;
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
    buffer_source_t buffers;
    bool nonblocking;
    const char *numa;
    hints_t hints;
    report_options_t report;
} options_t;

extern const field_t osu_fields[];
extern const field_t extra_fields[];

extern const char *const flavor_names[];
extern const char *const sync_names[];
extern const char *const layout_names[];
extern const char *const buffer_names[];

/* Read the flags. The first word is the test's name. See sweep.h for what follows. */
bool options_read(options_t *options, const test_t *test, words_t words, problem_t *problem);

static inline const char *options_kind(const options_t *options, int rank)
{
    return options->kinds[rank > 0];
}

static inline bool options_on_device(const options_t *options, int rank)
{
    return strcmp(options_kind(options, rank), "host") != 0;
}

#endif
