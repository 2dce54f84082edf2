/*
 * Gives objects ids that messages can carry. An id is an index and a generation, so a late message
 * cannot reach a newer object in the same place. No id is 0. Not thread safe.
 */
#ifndef ORIEL_BASE_TABLE_H
#define ORIEL_BASE_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct oriel_table_entry {
    void *item;
    uint32_t generation;
    uint32_t next_free_plus_one;
} oriel_table_entry_t;

/* All zero is an empty table. */
typedef struct oriel_table {
    oriel_table_entry_t *entries;
    uint32_t count;
    uint32_t capacity;
    uint32_t free_plus_one;
} oriel_table_t;

/* Returns the item's id, or 0 if there is no memory. */
uint64_t oriel_table_add(oriel_table_t *table, void *item);
void oriel_table_remove(oriel_table_t *table, uint64_t id);
void oriel_table_destroy(oriel_table_t *table);

/* Returns the next item from `*cursor` on, which starts at 0, or NULL after the last. */
void *oriel_table_next(const oriel_table_t *table, uint32_t *cursor);

/* Returns NULL if no item has that id. */
static inline void *oriel_table_find(const oriel_table_t *table, uint64_t id)
{
    uint32_t index = (uint32_t)id;
    return index < table->count && table->entries[index].generation == id >> 32
               ? table->entries[index].item
               : NULL;
}

#endif
