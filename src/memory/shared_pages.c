/*
 * Pages are swapped with mmap and not with mremap, whose last argument UCX's memory hooks drop.
 * Those hooks also tell other libraries that their registrations of the old pages are stale.
 */
#include "memory/shared_pages.h"

#include "base/bytes.h"
#include "memory/capacity.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* A thread's stack shows only by the small, closed mapping just below it. */
#define GUARD_MAX (64 * ORIEL_KIB)

/* A line of /proc/self/maps. */
typedef struct mapping {
    uintptr_t start;
    uintptr_t end;
    char access[4];
    size_t offset;
    size_t inode;
    bool is_stack;
} mapping_t;

/* Keeps the start of the next line. Nothing is allocated, as pages must come back in a shortage. */
static bool next_line(FILE *maps, char *line, int size)
{
    if (fgets(line, size, maps) == NULL) {
        return false;
    }
    for (int last = (unsigned char)line[strlen(line) - 1]; last != '\n' && last != EOF;) {
        last = getc(maps);
    }
    return true;
}

/* Replaces `mapping` by the one that follows it; the first call takes zeroes. */
static bool next_mapping(FILE *maps, mapping_t *mapping)
{
    char line[256];
    if (!next_line(maps, line, sizeof(line))) {
        return false;
    }
    const mapping_t below = *mapping;
    char *rest;
    mapping->start = strtoull(line, &rest, 16);
    mapping->end = strtoull(rest + 1, &rest, 16);
    memcpy(mapping->access, rest + 1, sizeof(mapping->access));
    mapping->offset = strtoull(rest + 1 + sizeof(mapping->access), &rest, 16);
    rest += 1 + strcspn(rest + 1, " ");
    mapping->inode = strtoull(rest, &rest, 10);
    mapping->is_stack = strstr(rest, "[stack") != NULL ||
                        (below.end == mapping->start && below.access[0] == '-' &&
                         below.inode == 0 && below.end - below.start <= GUARD_MAX);
    return true;
}

static bool is_private_and_anonymous(uintptr_t start, uintptr_t end)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (maps == NULL) {
        return false;
    }
    mapping_t mapping = {0};
    while (start < end && next_mapping(maps, &mapping) && mapping.start <= start) {
        if (mapping.end > start && mapping.inode == 0 && !mapping.is_stack &&
            memcmp(mapping.access, "rw-p", sizeof(mapping.access)) == 0) {
            start = mapping.end;
        }
    }
    fclose(maps);
    return start >= end;
}

static bool copy_into_file(int fd, const char *address, size_t size, size_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t moved = pwrite(fd, address + done, size - done, (off_t)(offset + done));
        if (moved <= 0) {
            return false;
        }
        done += (size_t)moved;
    }
    return true;
}

static bool move_in(oriel_shared_pages_t *pages, oriel_arena_t *arena, size_t size)
{
    if (oriel_arena_claim(arena, size, &pages->extent) != ORIEL_OK) {
        return false;
    }
    size_t offset = pages->extent.offset;
    if (copy_into_file(arena->fd, pages->address, size, offset) &&
        mmap(pages->address, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, arena->fd,
             (off_t)offset) != MAP_FAILED) {
        return true;
    }
    oriel_arena_release(arena, &pages->extent);
    return false;
}

bool oriel_shared_pages_begin(oriel_shared_pages_t *pages, oriel_heap_t *heap, void *address,
                              size_t size)
{
    uintptr_t start = oriel_align_up((uintptr_t)address, oriel_page_size());
    uintptr_t end = oriel_align_down((uintptr_t)address + size, oriel_page_size());
    if (start >= end || end - start > oriel_memory_available()) {
        return false;
    }
    pages->address = oriel_pointer(start);
    pthread_mutex_lock(&heap->mutex);
    bool taken =
        is_private_and_anonymous(start, end) && move_in(pages, &heap->supply.arena, end - start);
    pthread_mutex_unlock(&heap->mutex);
    return taken;
}

/* The old pages get a second address first: once they are swapped out, nothing may fail. */
static bool move_out(int fd, uintptr_t start, uintptr_t end, size_t offset)
{
    size_t size = end - start;
    void *old = mmap(NULL, size, PROT_READ, MAP_SHARED | MAP_POPULATE, fd, (off_t)offset);
    if (old == MAP_FAILED) {
        return false;
    }
    char *address = oriel_pointer(start);
    bool swapped = mmap(address, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
    if (swapped) {
        memcpy(address, old, size);
    }
    munmap(old, size);
    return swapped;
}

static bool move_out_what_is_left(const oriel_shared_pages_t *pages, int fd)
{
    struct stat arena;
    FILE *maps = fstat(fd, &arena) == 0 ? fopen("/proc/self/maps", "re") : NULL;
    if (maps == NULL) {
        return false;
    }
    uintptr_t first = (uintptr_t)pages->address;
    bool moved = true;
    for (mapping_t mapping = {0}; moved && next_mapping(maps, &mapping);) {
        uintptr_t start = oriel_max(mapping.start, first);
        uintptr_t end = oriel_min(mapping.end, first + pages->extent.size);
        size_t offset = pages->extent.offset + (start - first);
        if (start < end && mapping.inode == arena.st_ino && mapping.access[3] == 's' &&
            mapping.offset + (start - mapping.start) == offset) {
            moved = move_out(fd, start, end, offset);
        }
    }
    /* A list that broke off may have hidden pages, which would be lost with the extent. */
    moved = moved && feof(maps);
    fclose(maps);
    return moved;
}

bool oriel_shared_pages_end(oriel_shared_pages_t *pages, oriel_heap_t *heap, bool reusable)
{
    pthread_mutex_lock(&heap->mutex);
    bool returned = move_out_what_is_left(pages, heap->supply.arena.fd) && reusable;
    if (returned) {
        oriel_arena_release(&heap->supply.arena, &pages->extent);
    }
    pthread_mutex_unlock(&heap->mutex);
    return returned;
}

oriel_share_t oriel_shared_pages_share(const oriel_shared_pages_t *pages)
{
    return (oriel_share_t){.segment_offset = pages->extent.offset,
                           .segment_size = pages->extent.size};
}
