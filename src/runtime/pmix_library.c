#include "runtime/pmix_library.h"

#include "base/error.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Global, as if it were linked: an MPI that starts later must share it, and plug-ins need it. */
enum { OPEN_FLAGS = RTLD_LAZY | RTLD_GLOBAL };

static struct {
    pthread_mutex_t mutex;
    bool loaded;
    oriel_pmix_calls_t calls;
} library = {.mutex = PTHREAD_MUTEX_INITIALIZER};

/* The first test finds one that is private to a plug-in, and the second one of any name. */
static bool process_has_one(void)
{
    return dlopen(ORIEL_PMIX_SONAME, OPEN_FLAGS | RTLD_NOLOAD) != NULL ||
           dlsym(RTLD_DEFAULT, "PMIx_Get_version") != NULL;
}

/* Colons separate the directories. */
static bool open_in(const char *directories)
{
    while (directories != NULL && *directories != '\0') {
        int length = (int)strcspn(directories, ":");
        char path[PATH_MAX];
        int needed = snprintf(path, sizeof(path), "%.*s/" ORIEL_PMIX_SONAME, length, directories);
        if (length > 0 && needed < (int)sizeof(path) && dlopen(path, OPEN_FLAGS) != NULL) {
            return true;
        }
        directories += length + (directories[length] == ':');
    }
    return false;
}

/* This is the order of a run path, which the programs that embed this code do not all have. */
static oriel_status_t open_library(void)
{
    if (process_has_one() || open_in(secure_getenv("LD_LIBRARY_PATH")) ||
        open_in(ORIEL_PMIX_LIBDIR) || dlopen(ORIEL_PMIX_SONAME, OPEN_FLAGS) != NULL) {
        return ORIEL_OK;
    }
    return oriel_fail(ORIEL_ERR_RUNTIME,
                      "PMIx cannot be loaded from %s or the library path (%s); install it, or "
                      "name its directory in LD_LIBRARY_PATH",
                      ORIEL_PMIX_LIBDIR, dlerror());
}

/* A look-up in the whole process finds a tool's wrapper first, and keeps its library loaded. */
static oriel_status_t find_calls(void)
{
#define ROW(name) {"PMIx_" #name, (void **)&library.calls.name},
    const struct {
        const char *name;
        void **call;
    } calls[] = {ORIEL_PMIX_CALLS(ROW)};
#undef ROW
    for (size_t i = 0; i < ORIEL_COUNT_OF(calls); i++) {
        *calls[i].call = dlsym(RTLD_DEFAULT, calls[i].name);
        if (*calls[i].call == NULL) {
            return oriel_fail(ORIEL_ERR_RUNTIME,
                              "the PMIx in this process has no %s; Oriel needs PMIx 4.2 or later",
                              calls[i].name);
        }
    }
    return ORIEL_OK;
}

oriel_status_t oriel_pmix_load(void)
{
    oriel_status_t status = ORIEL_OK;
    pthread_mutex_lock(&library.mutex);
    if (!library.loaded) {
        status = open_library();
        status = status == ORIEL_OK ? find_calls() : status;
        library.loaded = status == ORIEL_OK;
    }
    pthread_mutex_unlock(&library.mutex);
    return status;
}

bool oriel_pmix_is_connected(void)
{
    return process_has_one() && oriel_pmix_load() == ORIEL_OK && library.calls.Initialized() != 0;
}

const oriel_pmix_calls_t *oriel_pmix(void)
{
    return &library.calls;
}
