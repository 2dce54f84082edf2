/* Finds the program to run, and refuses one whose calls to MPI would not reach Oriel. */
#ifndef TOOLS_RUN_PROGRAM_H
#define TOOLS_RUN_PROGRAM_H

#include "tools/run/binary.h"

/* The file that a shell would run for @p name, which the caller frees. It quits if there is none.
 */
char *program_find(const char *name);

/* Quit with advice if a preloaded library cannot serve the program, or a script's interpreter.
 * Returns the contents of that. */
bytes_t program_check(const char *path);

#endif
