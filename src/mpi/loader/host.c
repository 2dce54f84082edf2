#include "mpi/loader/host.h"

#include "mpi/loaded.h"
#include "mpi/loader/library.h"
#include "mpi/loader/stop.h"

#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>
#include <stddef.h>

/* The first number that a call such as MPI_Get_version gives, or -1 if there is no such call. */
static int major_version(void *handle, const char *symbol)
{
    int (*get)(int *, int *) = dlsym(handle, symbol);
    int major = -1;
    int minor = -1;
    return get != NULL && get(&major, &minor) == 0 ? major : -1;
}

/* MPICH's mpi.h names this function, so every library with its ABI has it. */
static bool is_mpich(void *handle)
{
    return dlsym(handle, "MPIR_Dup_fn") != NULL;
}

static bool is_open_mpi(void *handle)
{
    return dlsym(handle, "ompi_mpi_comm_world") != NULL;
}

/* Libraries from before MPI 5.0 have drafts of the ABI, with other constants. */
static bool is_standard(void *handle)
{
    return major_version(handle, "PMPI_Abi_get_version") == 1 &&
           major_version(handle, "PMPI_Get_version") >= 5;
}

/*
 * The SONAME gives the version of an ABI, and the test gives its family. Neither is enough alone:
 * Open MPI 1.10 was libmpi.so.12 too. MPICH's relatives have names such as libmpi_cray.so.12.
 */
static const struct {
    const char *soname;
    bool (*fits)(void *handle);
    const char *abi;
    const char *layer;
} abis[] = {
    {"libmpi*.so.12", is_mpich, "MPICH's ABI", "liboriel-mpich.so"},
    {"libmpi*.so.40", is_open_mpi, "Open MPI's ABI", "liboriel-openmpi.so"},
    {"libmpi_abi.so*", is_standard, "the standard ABI of MPI 5", "liboriel-mpi-abi.so"},
};

host_t host_find(void)
{
    void *handle = loaded_library(LOADED_MPI_MARK);
    const library_t *library = handle != NULL ? library_at(dlsym(handle, LOADED_MPI_MARK)) : NULL;
    if (library == NULL) {
        stop("%s calls MPI, but has loaded no shared MPI library with the profiling interface. "
             "Link it with one, or run it without oriel-run.",
             program_invocation_name);
    }
    for (size_t i = 0; i < sizeof(abis) / sizeof(abis[0]); i++) {
        if (fnmatch(abis[i].soname, library_soname(library), 0) == 0 && abis[i].fits(handle)) {
            return (host_t){handle, library->l_name, abis[i].abi, abis[i].layer};
        }
    }
    stop("%s uses %s, an MPI whose ABI Oriel does not know. Build the program with MPICH or a "
         "relative (libmpi.so.12), Open MPI 3 to 5 (libmpi.so.40) or the standard ABI of MPI 5 "
         "(libmpi_abi.so), or run it without oriel-run.",
         program_invocation_name, library->l_name);
}

void *host_function(const host_t *host, const char *symbol)
{
    void *function = dlsym(host->handle, symbol);
    if (function == NULL) {
        stop("%s has no %s. Use an MPI that has the profiling interface.", host->path, symbol);
    }
    return function;
}
