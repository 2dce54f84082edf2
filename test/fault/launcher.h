/* Faults in PMIx that a process meets only once, and that therefore cannot be swept. */
#ifndef TEST_FAULT_LAUNCHER_H
#define TEST_FAULT_LAUNCHER_H

#include <stdbool.h>

/* Each step of connecting fails once. The other ranks wait until the victim has tried again. */
void launcher_connect_haltingly(bool is_victim);

/*
 * The victim can publish nothing any more, from the moment that it makes a "context" or a "window".
 * Returns the status of the program.
 */
int launcher_break(bool is_victim, const char *moment);

#endif
