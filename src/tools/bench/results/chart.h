/* The gnuplot script that draws saved runs. */
#ifndef BENCH_CHART_H
#define BENCH_CHART_H

#include "tools/bench/results/saved.h"

#include <stdio.h>

/* The script prints SVG. Returns false if the runs hold nothing to draw. */
bool chart_write_script(FILE *script, const saved_t *runs, size_t run_count);

#endif
