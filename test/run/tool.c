/* A profiling tool. With CHAINS, it calls the next definition instead of the profiling name. */
#include "fake.h"

#include <dlfcn.h>
#include <stdio.h>

int MPI_Init(int *argc, char ***argv)
{
    puts("tool starts");
#ifdef CHAINS
    return ((int (*)(int *, char ***))dlsym(RTLD_NEXT, "MPI_Init"))(argc, argv);
#else
    return PMPI_Init(argc, argv);
#endif
}

int MPI_Win_sync(intptr_t window)
{
    puts("tool counts");
#ifdef CHAINS
    return ((int (*)(intptr_t))dlsym(RTLD_NEXT, "MPI_Win_sync"))(window);
#else
    return PMPI_Win_sync(window);
#endif
}
