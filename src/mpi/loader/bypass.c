#include "mpi/loader/bypass.h"

#include "mpi/loader/stop.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LIBRARIES = 16 };

typedef struct candidates {
    size_t count;
    const char *paths[MAX_LIBRARIES];
} candidates_t;

static _Atomic bool is_ruled_out;

void bypass_rule_out(void)
{
    is_ruled_out = true;
}

/*
 * Every process comes here, so this looks only at names. To open each library, as loaded_library()
 * does, would also run the constructors again of those whose destructors have run.
 */
static int collect(struct dl_phdr_info *library, size_t size, void *arg)
{
    (void)size;
    candidates_t *candidates = arg;
    if (strncmp(basename(library->dlpi_name), "libmpi", strlen("libmpi")) == 0) {
        candidates->paths[candidates->count++] = library->dlpi_name;
    }
    return candidates->count == MAX_LIBRARIES;
}

static bool was_started(const char *path)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    int (*initialized)(int *) = library != NULL ? dlsym(library, "PMPI_Initialized") : NULL;
    int flag = 0;
    return initialized != NULL && initialized(&flag) == 0 && flag != 0;
}

static void fail(void)
{
    stop("%s did not run on Oriel: its MPI_Init went around the preloaded library, as calls do "
         "through dlsym() on MPI's own handle or under RTLD_DEEPBIND. Look MPI's functions up in "
         "the global scope (in Python, ctypes.CDLL(None)), or run it without oriel-run.",
         program_invocation_name);
}

static void fail_on_exit(int status, void *arg)
{
    (void)status;
    (void)arg;
    fail();
}

__attribute__((destructor)) static void check(void)
{
    candidates_t candidates = {0};
    if (!is_ruled_out) {
        dl_iterate_phdr(collect, &candidates);
    }
    for (size_t i = 0; i < candidates.count; i++) {
        /* The handler runs after the other destructors, which may have output to write. */
        if (was_started(candidates.paths[i]) && on_exit(fail_on_exit, NULL) != 0) {
            fail();
        }
    }
}
