/* An MPI library that has the symbol MARK, and claims the versions MPI_MAJOR and ABI_MAJOR. */
#include "fake.h"

#include <stdio.h>
#include <stdlib.h>

#ifndef MARK
#define MARK MPIR_Dup_fn
#define MPI_MAJOR 4
#define ABI_MAJOR (-1)
#endif

int PMPI_Get_version(int *major, int *minor);
int PMPI_Abi_get_version(int *major, int *minor);
int PMPI_Initialized(int *flag);

#pragma weak MPI_Init = PMPI_Init
#pragma weak MPI_Init_thread = PMPI_Init_thread
#pragma weak MPI_Win_sync = PMPI_Win_sync

int MARK;
static int has_started;

int PMPI_Get_version(int *major, int *minor)
{
    *major = MPI_MAJOR;
    *minor = 0;
    return 0;
}

int PMPI_Abi_get_version(int *major, int *minor)
{
    *major = ABI_MAJOR;
    *minor = 0;
    return 0;
}

int PMPI_Initialized(int *flag)
{
    *flag = has_started;
    return 0;
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
int PMPI_Init(int *argc, char ***argv)
{
    if (getenv("FAKE_INIT_FAILS") != NULL) {
        return 15;
    }
    printf("host starts %s\n", (*argv)[*argc - 1]);
    has_started = 1;
    return 0;
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
int PMPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    printf("host starts %s\n", (*argv)[*argc - 1]);
    has_started = 1;
    *provided = required;
    return 0;
}

int PMPI_Win_sync(intptr_t window)
{
    (void)window;
    puts("host serves");
    return 0;
}
