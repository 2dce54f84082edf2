#include "mpi/loaded.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>

typedef struct search {
    size_t left;
    char name[PATH_MAX];
} search_t;

/* It only copies a name, since dlopen() may not be called from here. */
static int visit(struct dl_phdr_info *library, size_t size, void *arg)
{
    (void)size;
    search_t *search = arg;
    if (search->left-- > 0) {
        return 0;
    }
    (void)snprintf(search->name, sizeof(search->name), "%s", library->dlpi_name);
    return 1;
}

/* The address of @p symbol in the first library that has it, or NULL. */
static void *find_symbol(const char *symbol)
{
    void *address = dlsym(RTLD_DEFAULT, symbol);
    search_t search = {.left = 0};
    for (size_t next = 1; address == NULL && dl_iterate_phdr(visit, &search) != 0; next++) {
        void *library = dlopen(search.name, RTLD_LAZY | RTLD_NOLOAD);
        if (library != NULL) {
            address = dlsym(library, symbol);
            (void)dlclose(library);
        }
        search.left = next;
    }
    return address;
}

void *loaded_library(const char *symbol)
{
    Dl_info place;
    void *address = find_symbol(symbol);
    if (address == NULL || dladdr(address, &place) == 0) {
        return NULL;
    }
    return dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
}
