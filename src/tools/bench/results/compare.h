/* The compare command. */
#ifndef BENCH_COMPARE_H
#define BENCH_COMPARE_H

#include "tools/common/flags.h"

/* Returns the exit status. */
int compare_main(words_t words);

void compare_print_help(void);

#endif
