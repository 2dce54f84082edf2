/* Pages of the application's own memory, moved into the arena for a while so that peers can map
 * them. */
#ifndef ORIEL_MEMORY_SHARED_PAGES_H
#define ORIEL_MEMORY_SHARED_PAGES_H

#include "base/ranges.h"
#include "memory/heap.h"

typedef struct oriel_shared_pages {
    char *address;
    oriel_extent_t extent;
} oriel_shared_pages_t;

/*
 * Shares the whole pages within `size` bytes at `address`, contents kept, if all are private,
 * anonymous and no stack. False leaves all as it was. Nothing else may touch them meanwhile.
 */
bool oriel_shared_pages_begin(oriel_shared_pages_t *pages, oriel_heap_t *heap, void *address,
                              size_t size);

/*
 * Makes them private again, as far as they are still mapped; if that fails, they stay shared.
 * Returns whether their room in the arena has been given back, which needs `reusable`.
 */
bool oriel_shared_pages_end(oriel_shared_pages_t *pages, oriel_heap_t *heap, bool reusable);

oriel_share_t oriel_shared_pages_share(const oriel_shared_pages_t *pages);

/* Their addresses. */
static inline oriel_range_t oriel_shared_pages_range(const oriel_shared_pages_t *pages)
{
    uintptr_t start = (uintptr_t)pages->address;
    return (oriel_range_t){start, start + pages->extent.size};
}

/* Leaves them shared for good, so that the heap can be closed. */
static inline void oriel_shared_pages_forget(oriel_shared_pages_t *pages, oriel_heap_t *heap)
{
    oriel_arena_forget(&heap->supply.arena, &pages->extent);
}

#endif
