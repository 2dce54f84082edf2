/*
 * Pages are swapped with mmap and not with mremap, whose last argument UCX's memory hooks drop.
 * Those hooks also tell other libraries that their registrations of the old pages are stale.
 */
#include "memory/shared_pages.h"

#include "base/bytes.h"
#include "memory/capacity.h"
#include "memory/maps.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_private_and_anonymous(uintptr_t start, uintptr_t end)
{
    oriel_maps_t maps;
    if (!oriel_maps_open(&maps)) {
        return false;
    }
    oriel_vma_t vma;
    while (start < end && oriel_maps_find(&maps, start, &vma) && vma.start <= start &&
           vma.inode == 0 && !vma.is_stack && memcmp(vma.access, "rw-p", sizeof(vma.access)) == 0) {
        start = vma.end;
    }
    oriel_maps_close(&maps);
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

/* The program may have unmapped some of the pages, and mapped others in their place. */
static bool move_out_what_is_left(const oriel_shared_pages_t *pages, int fd)
{
    struct stat arena;
    oriel_maps_t maps;
    if (fstat(fd, &arena) != 0 || !oriel_maps_open(&maps)) {
        return false;
    }
    const oriel_range_t range = oriel_shared_pages_range(pages);
    uintptr_t done = range.low;
    oriel_vma_t vma;
    while (done < range.high && oriel_maps_find(&maps, done, &vma)) {
        uintptr_t start = oriel_max(vma.start, done);
        uintptr_t end = oriel_min(vma.end, range.high);
        size_t offset = pages->extent.offset + (start - range.low);
        bool is_left = start < end && vma.inode == arena.st_ino && vma.access[3] == 's' &&
                       vma.offset + (start - vma.start) == offset;
        if (is_left && !move_out(fd, start, end, offset)) {
            break;
        }
        done = end;
    }
    oriel_maps_close(&maps);
    return done == range.high;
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
