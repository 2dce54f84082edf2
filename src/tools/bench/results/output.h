/* Where results go. However the program ends, what it wrote is whole and has its ending. */
#ifndef BENCH_OUTPUT_H
#define BENCH_OUTPUT_H

#include "tools/common/problem.h"

/*
 * Keep standard output for results: UCX's warnings, which would land among them, go to standard
 * error from here on. Call it before anything else in this file, from the thread that writes.
 */
void output_claim(void);

/* Write to the file at path instead. */
bool output_redirect(const char *path, problem_t *problem);

/*
 * Write text in one piece. Should the program be stopped before the next call, ending follows it.
 * The ending must stay valid, and text that replaces one must be no shorter.
 */
void output_write(const char *text, const char *ending);

#endif
