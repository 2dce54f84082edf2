#include "tools/run/sanitizer.h"

#include "tools/run/environment.h"
#include "tools/run/quit.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LLVM_OPENMP "libomp.so.5"

/* Returns the file of LLVM's OpenMP runtime, which the caller frees, or NULL. */
static char *find_llvm_openmp(void)
{
    void *handle = dlopen(LLVM_OPENMP, RTLD_LAZY | RTLD_LOCAL);
    struct link_map *library = NULL;
    return handle != NULL && dlinfo(handle, RTLD_DI_LINKMAP, &library) == 0
               ? realpath(library->l_name, NULL)
               : NULL;
}

/*
 * The sanitizer sees no barrier of OpenMP's unless Archer tells it. That tool lies beside LLVM's
 * runtime, which also runs what gcc has compiled.
 */
static void show_openmp_order(void)
{
    char *runtime = find_llvm_openmp();
    char *archer = runtime != NULL ? format_or_quit("%.*s/libarcher.so",
                                                    (int)(strrchr(runtime, '/') - runtime), runtime)
                                   : NULL;
    if (archer != NULL && access(archer, R_OK) == 0) {
        environment_prepend("LD_PRELOAD", runtime);
        environment_set("OMP_TOOL_LIBRARIES", archer);
        environment_prepend("TSAN_OPTIONS", "ignore_noninstrumented_modules=1");
    } else {
        fprintf(stderr,
                "oriel: warning: without LLVM's OpenMP runtime and its tool Archer, "
                "ThreadSanitizer reports false races between OpenMP threads. Install the package "
                "libomp-dev, or name libarcher.so in OMP_TOOL_LIBRARIES.\n");
    }
    free(archer);
    free(runtime);
}

void sanitizer_prepare(bytes_t program)
{
    if (!binary_has_thread_sanitizer(program)) {
        return;
    }
    /* UCX's hook on madvise() would run in an exiting thread that the sanitizer has torn down. */
    if (getenv("UCX_MEM_EVENTS") == NULL) {
        environment_set("UCX_MEM_EVENTS", "no");
    }
    if (environment_has_check() && binary_has_openmp(program) &&
        getenv("OMP_TOOL_LIBRARIES") == NULL) {
        show_openmp_order();
    }
}
