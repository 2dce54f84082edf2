/* The few calls of the fake MPI. Each prints who serves it. */
#ifndef TEST_RUN_FAKE_H
#define TEST_RUN_FAKE_H

#include <stdint.h>

int MPI_Init(int *argc, char ***argv);
int PMPI_Init(int *argc, char ***argv);
int MPI_Init_thread(int *argc, char ***argv, int required, int *provided);
int PMPI_Init_thread(int *argc, char ***argv, int required, int *provided);
int MPI_Win_sync(intptr_t window);
int PMPI_Win_sync(intptr_t window);

#endif
