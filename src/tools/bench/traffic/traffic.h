/* The traffic command. */
#ifndef BENCH_TRAFFIC_H
#define BENCH_TRAFFIC_H

#include "tools/common/flags.h"

/* Returns the exit status. */
int traffic_main(words_t words);

void traffic_print_help(void);

#endif
