#include "base/bytes.h"

#include <unistd.h>

/*
 * On AMD processors glibc stops using the string instruction at the size of the second cache, and
 * is then a fifth slower. Copies so large that it would bypass the caches are left to it.
 */
#define PIECE (256 * ORIEL_KIB)
#define PIECEWISE_MAX (16 * ORIEL_MIB)

size_t oriel_page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

void oriel_copy_long(void *to, const void *from, size_t size)
{
    bool overtakes = (uintptr_t)to - (uintptr_t)from < size;
    size_t piece = overtakes || size > PIECEWISE_MAX ? size : PIECE;
    for (size_t done = 0; done < size; done += piece) {
        memmove((char *)to + done, (const char *)from + done, oriel_min(piece, size - done));
    }
}
