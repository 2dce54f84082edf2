/*
 * Huge pages for shared memory. They spare scattered accesses their misses in the TLB, and each
 * rank that maps a window its page faults and page tables.
 */
#ifndef ORIEL_MEMORY_HUGE_PAGES_H
#define ORIEL_MEMORY_HUGE_PAGES_H

#include <stdbool.h>
#include <stddef.h>

size_t oriel_huge_page_size(void);

/* Maps a shared file as mmap() does, at an address where its huge pages can be mapped whole. */
void *oriel_huge_pages_map(int fd, size_t offset, size_t size);

/*
 * Gives a mapped part of the file, which has no pages yet, as many huge pages as the system allows
 * and has. Its address and offset are multiples of their size. The rest stays without pages.
 */
void oriel_huge_pages_fill(int fd, size_t offset, char *address, size_t size);

#endif
