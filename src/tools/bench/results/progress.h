/* A progress bar on standard error. */
#ifndef BENCH_PROGRESS_H
#define BENCH_PROGRESS_H

#include <stdbool.h>

/* Whether standard error reaches a terminal, by itself or through a launcher on this host. */
bool progress_is_watched(void);

void progress_draw(double fraction);
void progress_erase(void);

#endif
