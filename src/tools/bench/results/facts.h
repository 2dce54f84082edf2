/* What a saved run says of how it was made, and how two runs differ in that. */
#ifndef BENCH_FACTS_H
#define BENCH_FACTS_H

#include "tools/bench/results/saved.h"

/*
 * Returns a JSON array of phrases, such as "ranks: 2 -> 4". First come the differences in the work
 * that was timed, which leave a ratio without meaning. Then come those in the conditions under
 * which it was done, which a ratio is there to show the effect of.
 */
json_t *facts_compare(const saved_t *old, const saved_t *new, bool *is_same_work_p);

/* What sets one run apart from the others of its test, such as "ranks 4, path direct"; or "". */
void facts_set_apart(const saved_t *run, const saved_t *runs, size_t run_count, char *text,
                     size_t size);

#endif
