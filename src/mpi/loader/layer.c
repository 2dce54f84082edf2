#include "mpi/loader/layer.h"

#include "mpi/loader/forks.h"
#include "mpi/loader/library.h"
#include "mpi/loader/stop.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void *_Atomic layer;

/* The layers are beside the loader in a build tree, and one directory up once installed. */
static void locate(const host_t *host, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s", library_at(locate)->l_name);
    for (int level = 0; level < 2 && strchr(path, '/') != NULL; level++) {
        char *end = strrchr(path, '/');
        snprintf(end, PATH_MAX - (size_t)(end - path), "/%s", host->layer);
        if (access(path, F_OK) == 0) {
            return;
        }
        *end = '\0';
    }
    stop("%s has %s, and Oriel's layer for that, %s, is not installed. Install the package that "
         "has it, or build Oriel again with this MPI's mpicc on PATH.",
         host->path, host->abi, host->layer);
}

void layer_require(const host_t *host)
{
    char path[PATH_MAX];
    locate(host, path);
}

/*
 * Threads that race here get the same handle. A lock of our own could deadlock with the dynamic
 * linker's, since a library's constructor may call MPI.
 */
void *layer_load(void)
{
    if (layer == NULL) {
        char path[PATH_MAX];
        host_t host = host_find();
        locate(&host, path);
        void *handle = forks_open_layer(path, RTLD_LAZY | RTLD_LOCAL);
        if (handle == NULL) {
            stop("cannot load Oriel's layer for %s: %s", host.abi, dlerror());
        }
        layer = handle;
    }
    return layer;
}

void *layer_function(const char *symbol)
{
    /* The host's function is no substitute: it would not know Oriel's windows and requests. */
    void *function = dlsym(layer_load(), symbol);
    if (function == NULL) {
        stop("the program calls %s, which %s lacks. Build Oriel again with the program's MPI.",
             symbol, host_find().layer);
    }
    return function;
}
