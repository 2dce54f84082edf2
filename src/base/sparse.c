#include "base/sparse.h"

#include "base/bytes.h"
#include "base/compiler.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Less than this is not worth the system calls and the page faults. */
#define MAPPED_MIN (16 * ORIEL_KIB)

void *oriel_sparse_allocate(size_t size)
{
    if (size < MAPPED_MIN) {
        size = oriel_align_up(size, ORIEL_CACHE_LINE);
        void *memory = aligned_alloc(ORIEL_CACHE_LINE, size);
        return memory != NULL ? memset(memory, 0, size) : NULL;
    }
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) {
        return NULL;
    }
    madvise(memory, size, MADV_NOHUGEPAGE); /* or one store could commit 2 MiB */
    return memory;
}

void oriel_sparse_shrink(void *memory, size_t size, size_t kept)
{
    kept = oriel_align_up(kept, oriel_page_size());
    if (size >= MAPPED_MIN && kept < size) {
        madvise((char *)memory + kept, size - kept, MADV_DONTNEED);
    }
}

void oriel_sparse_free(void *memory, size_t size)
{
    if (size < MAPPED_MIN) {
        free(memory);
    } else if (memory != NULL) {
        munmap(memory, size);
    }
}
