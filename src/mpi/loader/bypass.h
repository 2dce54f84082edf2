/*
 * Fails a process whose calls to MPI went around the loader, as they do by dlsym() on a handle of
 * the program's own. That shows only when the process exits.
 */
#ifndef ORIEL_MPI_LOADER_BYPASS_H
#define ORIEL_MPI_LOADER_BYPASS_H

/* This process starts MPI through the loader. */
void bypass_rule_out(void);

#endif
