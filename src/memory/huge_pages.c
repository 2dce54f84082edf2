#include "memory/huge_pages.h"

#include "base/bytes.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

/* From Linux 6.1. Unlike MADV_HUGEPAGE it works on shared memory with the usual settings. */
#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25
#endif

/* What one page of pointers to pages covers. */
size_t oriel_huge_page_size(void)
{
    return oriel_page_size() / sizeof(uint64_t) * oriel_page_size();
}

void *oriel_huge_pages_map(int fd, size_t offset, size_t size)
{
    size_t huge = oriel_huge_page_size();
    char *room = size >= huge && offset % huge == 0
                     ? mmap(NULL, size + huge, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                     : MAP_FAILED;
    /* The address is only a hint, so it does no harm if another thread takes the room first. */
    void *hint = NULL;
    if (room != MAP_FAILED) {
        munmap(room, size + huge);
        hint = oriel_pointer(oriel_align_up((uintptr_t)room, huge));
    }
    return mmap(hint, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)offset);
}

static bool are_turned_off(void)
{
    char modes[64];
    return !oriel_file_read("/sys/kernel/mm/transparent_hugepage/enabled", modes, sizeof(modes)) ||
           strstr(modes, "[never]") != NULL;
}

/* The kernel makes a huge page only where there is a small one, and on that one's NUMA node. */
void oriel_huge_pages_fill(int fd, size_t offset, char *address, size_t size)
{
    size_t huge = oriel_huge_page_size();
    bool works = size >= huge && !are_turned_off();
    for (size_t at = 0; works && size - at >= huge; at += huge) {
        works = fallocate(fd, 0, (off_t)(offset + at), 1) == 0 &&
                (madvise(address + at, huge, MADV_COLLAPSE) == 0 || errno == EAGAIN);
    }
}
