/* The traffic that the user asks for, whether by flags or in a file. */
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#include "tools/bench/operation.h"
#include "tools/common/field.h"

enum {
    MAX_PATTERNS = 64,
    MAX_MIX = 16,
    MAX_RANK_RANGES = 256,
    MAX_FLOWS = 16384,
    MAX_RANKS = 1 << 20,
    PATTERN_NAME_SIZE = 256,
    WORD_SIZE = 32
};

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

    mix_entry_t single; /* short for a mix of one entry */
    mix_t mix;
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

typedef struct memory_policy {
    uint64_t slots;
    scope_t context;
    registration_t registration;
    uint64_t registrations;
    staging_t staging;
    char numa[WORD_SIZE];
} memory_policy_t;

typedef struct workload {
    const char *path; /* NULL if it came from flags */
    uint64_t seed;
    bool check;
    memory_policy_t memory;
    size_t pattern_count;
    pattern_t patterns[MAX_PATTERNS];
} workload_t;

extern const field_t workload_fields[];
extern const field_t memory_fields[];
extern const field_t pattern_fields[];
extern const field_t mix_entry_fields[];
extern const field_t flow_fields[];

extern const char *const pattern_names[];
extern const char *const operation_names[];
extern const char *const arrival_names[];
extern const char *const scope_names[];
extern const char *const registration_names[];
extern const char *const staging_names[];

void workload_init(workload_t *workload);
void workload_release(workload_t *workload);

/* NULL past the limit. */
pattern_t *workload_add_pattern(workload_t *workload);

bool mix_add(mix_t *mix, mix_entry_t entry, problem_t *problem);
bool flows_add(pair_list_t *flows, rank_pair_t flow, problem_t *problem);

/* Say which pattern the problem is with, and where in the file. Returns false. */
bool workload_blame(const workload_t *workload, const pattern_t *pattern, problem_t *problem);

#endif
