/* Reaches into Open MPI by name. The library that holds these symbols differs by release. */
#ifndef ORIEL_TEST_MPI_INTERNALS_H
#define ORIEL_TEST_MPI_INTERNALS_H

#include "harness.h"

#include <dlfcn.h>

static inline void *find_symbol(void *library, const char *name)
{
    void *address = dlsym(library, name);
    check_at(address != NULL, name, __FILE__, __LINE__);
    return address;
}

/* Has Open MPI patch the C library, as it does for a transport with a registration cache. */
static inline void open_memory_hooks(void)
{
    int (*open_framework)(void *, int) = find_symbol(RTLD_DEFAULT, "mca_base_framework_open");
    CHECK_EQUAL(open_framework(find_symbol(RTLD_DEFAULT, "opal_memory_base_framework"), 0), 0);
}

#endif
