/* The plot command. */
#ifndef BENCH_PLOT_H
#define BENCH_PLOT_H

#include "tools/common/flags.h"

/* Returns the exit status. */
int plot_main(words_t words);

void plot_print_help(void);

#endif
