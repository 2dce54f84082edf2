#include "mpi/loader/tool.h"

#include "mpi/loader/library.h"

#include <dlfcn.h>
#include <stddef.h>

/*
 * A wrapper counts only if it uses PMPI_X and does not define it, for then its call comes back to
 * the loader. One that looks for the next definition instead would go around Oriel.
 */
void *tool_wrapper(const char *profiling_name)
{
    void *wrapper = dlsym(RTLD_NEXT, profiling_name + 1);
    const library_t *library = library_at(wrapper);
    if (library == NULL || library == library_at(dlsym(RTLD_NEXT, profiling_name))) {
        return NULL;
    }
    return library_mentions(library, profiling_name) ? wrapper : NULL;
}
