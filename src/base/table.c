#include "base/table.h"

#include <stdlib.h>

static oriel_table_entry_t *take_entry(oriel_table_t *table)
{
    if (table->free_plus_one != 0) {
        oriel_table_entry_t *entry = &table->entries[table->free_plus_one - 1];
        table->free_plus_one = entry->next_free_plus_one;
        return entry;
    }
    if (table->count == table->capacity) {
        uint32_t capacity = table->capacity > 0 ? 2 * table->capacity : 16;
        oriel_table_entry_t *entries = realloc(table->entries, capacity * sizeof(*entries));
        if (entries == NULL) {
            return NULL;
        }
        table->entries = entries;
        table->capacity = capacity;
    }
    table->entries[table->count] = (oriel_table_entry_t){0};
    return &table->entries[table->count++];
}

uint64_t oriel_table_add(oriel_table_t *table, void *item)
{
    oriel_table_entry_t *entry = take_entry(table);
    if (entry == NULL) {
        return 0;
    }
    entry->item = item;
    entry->generation = entry->generation % UINT32_MAX + 1;
    return (uint64_t)entry->generation << 32 | (uint64_t)(entry - table->entries);
}

void oriel_table_remove(oriel_table_t *table, uint64_t id)
{
    uint32_t index = (uint32_t)id;
    table->entries[index].item = NULL;
    table->entries[index].next_free_plus_one = table->free_plus_one;
    table->free_plus_one = index + 1;
}

void oriel_table_destroy(oriel_table_t *table)
{
    free(table->entries);
}

void *oriel_table_next(const oriel_table_t *table, uint32_t *cursor)
{
    void *item = NULL;
    while (item == NULL && *cursor < table->count) {
        item = table->entries[(*cursor)++].item;
    }
    return item;
}
