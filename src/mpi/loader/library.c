#include "mpi/loader/library.h"

#include <dlfcn.h>
#include <string.h>

const library_t *library_at(const void *address)
{
    Dl_info place;
    void *library = NULL;
    return dladdr1(address, &place, &library, RTLD_DL_LINKMAP) != 0 ? library : NULL;
}

/* An entry that is missing reads as 0. */
static size_t entry_value(const library_t *library, int tag)
{
    const ElfW(Dyn) *entry = library->l_ld;
    while (entry->d_tag != tag && entry->d_tag != DT_NULL) {
        entry++;
    }
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

static const char *strings_of(const library_t *library)
{
    /* The dynamic linker relocates this entry only where the section is writable. */
    size_t address = entry_value(library, DT_STRTAB);
    return (const char *)(address < library->l_addr ? library->l_addr + address : address);
}

const char *library_soname(const library_t *library)
{
    return strings_of(library) + entry_value(library, DT_SONAME);
}

bool library_mentions(const library_t *library, const char *text)
{
    return memmem(strings_of(library), entry_value(library, DT_STRSZ), text, strlen(text)) != NULL;
}
