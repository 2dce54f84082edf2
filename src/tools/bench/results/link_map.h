/* The gnuplot script that draws a run of links as heat maps of latency and bandwidth. */
#ifndef BENCH_LINK_MAP_H
#define BENCH_LINK_MAP_H

#include "tools/bench/results/saved.h"

#include <stdio.h>

/* The script prints SVG. */
bool link_map_write_script(FILE *script, const saved_t *run, problem_t *problem);

#endif
