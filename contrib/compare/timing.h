/* How the programs take a time and report it. All times are in nanoseconds. */
#ifndef COMPARE_TIMING_H
#define COMPARE_TIMING_H

#include <stdbool.h>

enum { ROUNDS = 5 };

/* Not MPI_Wtime, so that all libraries have one clock and a rank that computes makes no MPI call.
 */
double now(void);

/* Stands for computing, and returns how long it took. */
double spin(double ns);

/* Sorts them. */
double median(double rounds[ROUNDS]);

/* Collective. Rank 0 prints "NAME NANOSECONDS", or "NAME wrong" if any rank says so. */
void report(const char *name, double ns, bool wrong);

#endif
