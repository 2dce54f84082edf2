/* A fixed number of equal items in memory that the caller provides. Not thread safe. */
#ifndef ORIEL_MEMORY_POOL_H
#define ORIEL_MEMORY_POOL_H

#include <stdbool.h>
#include <stddef.h>

/*
 * The item freed last is taken first, and an item is untouched until it is first taken, so a pool
 * occupies only the pages and cache lines of its busiest moment. The pool links the free items
 * through their first word.
 */
typedef struct oriel_pool {
    char *items;
    size_t item_size;
    size_t count;
    size_t available;
    size_t touched;
    void *free_items;
} oriel_pool_t;

static inline void oriel_pool_init(oriel_pool_t *pool, void *items, size_t item_size, size_t count)
{
    *pool =
        (oriel_pool_t){.items = items, .item_size = item_size, .count = count, .available = count};
}

static inline void *oriel_pool_item(const oriel_pool_t *pool, size_t index)
{
    return pool->items + index * pool->item_size;
}

/* One is available. */
static inline void *oriel_pool_take_reserved(oriel_pool_t *pool)
{
    pool->available--;
    void *item = pool->free_items;
    if (item == NULL) {
        return oriel_pool_item(pool, pool->touched++);
    }
    pool->free_items = *(void **)item;
    return item;
}

/* NULL when all are taken. */
static inline void *oriel_pool_take(oriel_pool_t *pool)
{
    return pool->available > 0 ? oriel_pool_take_reserved(pool) : NULL;
}

static inline void oriel_pool_give(oriel_pool_t *pool, void *item)
{
    *(void **)item = pool->free_items;
    pool->free_items = item;
    pool->available++;
}

static inline size_t oriel_pool_count(const oriel_pool_t *pool)
{
    return pool->count;
}

static inline size_t oriel_pool_available(const oriel_pool_t *pool)
{
    return pool->available;
}

/* Whether there is an item with that index, and it has been taken at some time. */
static inline bool oriel_pool_has_used(const oriel_pool_t *pool, size_t index)
{
    return index < pool->touched;
}

#endif
