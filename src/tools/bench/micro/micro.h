/* The micro-benchmark commands. */
#ifndef BENCH_MICRO_H
#define BENCH_MICRO_H

#include "tools/common/flags.h"

/* The first word names the test. Returns the exit status. */
int micro_main(words_t words);

void micro_print_help(void);

#endif
