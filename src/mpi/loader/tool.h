/* Profiling tools that the program links as shared libraries, which the loader would hide. */
#ifndef ORIEL_MPI_LOADER_TOOL_H
#define ORIEL_MPI_LOADER_TOOL_H

/* A tool's wrapper of MPI_X, given @p profiling_name, "PMPI_X". NULL if there is none. */
void *tool_wrapper(const char *profiling_name);

#endif
