/* The work that a command gives the engine: patterns of flows, and the memory that they use. */
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#include "tools/bench/engine/layout.h"
#include "tools/bench/engine/operation.h"
#include "tools/common/field.h"

#include <oriel/settings.h>

enum { MAX_PATTERNS = 64, MAX_MIX = 16, MAX_HINTS = 16, PATTERN_NAME_SIZE = 256 };

typedef enum pattern_kind {
    PATTERN_PINGPONG,
    PATTERN_PAIRS,
    PATTERN_RING,
    PATTERN_INCAST,
    PATTERN_ALL_TO_ALL,
    PATTERN_RANDOM,
    PATTERN_FLOWS,
    PATTERN_UNSET
} pattern_kind_t;

typedef enum arrivals { ARRIVALS_FIXED, ARRIVALS_POISSON } arrivals_t;

/* In these structs, a number that is 0 was not given. */
typedef struct mix_entry {
    operation_t operation;
    uint64_t size;
    uint64_t weight;
} mix_entry_t;

typedef struct mix {
    size_t count;
    mix_entry_t at[MAX_MIX];
} mix_t;

/* The ends of a flow, or of a range of ranks. */
typedef struct rank_pair {
    uint64_t from;
    uint64_t to;
} rank_pair_t;

typedef struct pair_list {
    size_t count;
    rank_pair_t *at;
} pair_list_t;

/* For each direction of each flow. */
typedef struct rate {
    double per_second;
    bool counts_bytes;
} rate_t;

typedef struct pattern {
    char name[PATTERN_NAME_SIZE];
    size_t line; /* in the workload file */
    pattern_kind_t kind;
    pair_list_t ranks; /* none means all */
    pair_list_t flows;
    uint64_t degree;
    uint64_t repeat;
    bool two_way;
    bool has_doorbells; /* a word after each flow's data, through which it signals to its target */

    mix_entry_t single; /* short for a mix of one entry */
    mix_t mix;
    const value_type_t *type;
    layout_t layout; /* of a mix of one entry */
    uint64_t depth;
    rate_t rate;
    arrivals_t arrivals;
    uint64_t burst;
    uint64_t rest_ns;

    uint64_t operations;
    uint64_t duration_ns;
    uint64_t delay_ns;
} pattern_t;

typedef enum scope { SCOPE_PROCESS, SCOPE_PATTERN, SCOPE_FLOW } scope_t;
typedef enum registration { REGISTRATION_SHARED, REGISTRATION_DEDICATED } registration_t;
typedef enum staging { STAGING_SHARED, STAGING_ENDPOINT, STAGING_UNSET } staging_t;
typedef enum buffer_source { BUFFERS_HEAP, BUFFERS_REGISTERED, BUFFERS_UNSET } buffer_source_t;

typedef struct hints {
    size_t count;
    oriel_setting_t at[MAX_HINTS];
} hints_t;

typedef struct memory_policy {
    uint64_t slots;
    bool slots_adjoin; /* as in OSU; otherwise each starts a cache line */
    scope_t context;
    registration_t registration;
    uint64_t registrations; /* 1, if the windows allocate their memory */
    staging_t staging;
    char numa[WORD_SIZE];

    flavor_t flavor;
    buffer_source_t buffers;
    const char *kind; /* of this rank's memory, such as "host" or "cuda" */
    bool nonblocking;
    hints_t hints;
} memory_policy_t;

typedef struct workload {
    const char *path;  /* NULL if it came from no file */
    const char *title; /* of a command's own workload, whose flows need no names */
    uint64_t seed;
    bool check;
    memory_policy_t memory;
    size_t pattern_count;
    pattern_t patterns[MAX_PATTERNS];
} workload_t;

/* Each list ends with NULL. */
extern const char *const operation_names[];
extern const char *const flavor_names[];
extern const char *const sync_names[];
extern const char *const scope_names[];
extern const char *const registration_names[];
extern const char *const staging_names[];
extern const char *const buffer_names[];

extern const memory_policy_t default_policy;

void workload_init(workload_t *workload, const char *title, const memory_policy_t *policy);

/* NULL past the limit. */
pattern_t *workload_add_pattern(workload_t *workload);

/* Add a pattern that repeats one operation on each of these flows, which it does not copy. */
pattern_t *workload_add_flows(workload_t *workload, pair_list_t flows, operation_t operation,
                              size_t size);

/* Say which pattern the problem is with, and where in the file. Returns false. */
bool workload_blame(const workload_t *workload, const pattern_t *pattern, problem_t *problem);

#endif
