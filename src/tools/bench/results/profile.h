/* The gnuplot script that draws the library's profile: who talks to whom, and where time went. */
#ifndef BENCH_PROFILE_H
#define BENCH_PROFILE_H

#include "tools/bench/results/saved.h"

#include <stdio.h>

/* The script prints SVG. */
bool profile_write_script(FILE *script, const saved_t *saved, problem_t *problem);

#endif
