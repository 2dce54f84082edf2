/* Searches the libraries of this process, also those that an interpreter loaded privately. */
#ifndef ORIEL_MPI_LOADED_H
#define ORIEL_MPI_LOADED_H

/* Every MPI has this symbol, and neither a layer nor a profiling tool defines it. */
#define LOADED_MPI_MARK "PMPI_Get_version"

/*
 * A handle for dlsym() on the library that defines @p symbol, or NULL. The library then stays
 * loaded, and those that are loaded later can use its symbols.
 */
void *loaded_library(const char *symbol);

#endif
