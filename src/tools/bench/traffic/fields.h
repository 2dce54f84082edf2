/* A workload as the user writes it, whether in flags or in a file. */
#ifndef BENCH_FIELDS_H
#define BENCH_FIELDS_H

#include "tools/bench/engine/workload.h"

enum { MAX_RANKS = 1 << 20 };

extern const field_t workload_fields[];
extern const field_t memory_fields[];
extern const field_t pattern_fields[];
extern const field_t mix_entry_fields[];
extern const field_t flow_fields[];

extern const char *const pattern_names[];
extern const char *const arrival_names[];

bool mix_add(mix_t *mix, mix_entry_t entry, problem_t *problem);
bool flows_add(pair_list_t *flows, rank_pair_t flow, problem_t *problem);

/* Free the lists that the fields have made, and forget the patterns. */
void workload_release(workload_t *workload);

#endif
