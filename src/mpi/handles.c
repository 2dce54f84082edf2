#include "mpi/handles.h"

#include <search.h>
#include <stdlib.h>

static int compare_keys(const void *one, const void *other)
{
    uintptr_t a = atomic_load_explicit(&((const osc_slot_t *)one)->key, memory_order_relaxed);
    uintptr_t b = atomic_load_explicit(&((const osc_slot_t *)other)->key, memory_order_relaxed);
    return (a > b) - (a < b);
}

/* Needs the lock. */
static osc_slot_t *find_in_tree(osc_handles_t *map, uintptr_t key)
{
    osc_slot_t **node = tfind(&(osc_slot_t){.key = key}, &map->tree, compare_keys);
    return node != NULL ? *node : NULL;
}

void *osc_handles_search_tree(osc_handles_t *map, uintptr_t key)
{
    if (map->in_tree == 0) {
        return NULL;
    }
    pthread_mutex_lock(&map->lock);
    const osc_slot_t *slot = find_in_tree(map, key);
    void *value = slot != NULL ? slot->value : NULL;
    pthread_mutex_unlock(&map->lock);
    return value;
}

static bool add_to_tree(osc_handles_t *map, uintptr_t key, void *value)
{
    osc_slot_t *slot = malloc(sizeof(*slot));
    if (slot == NULL) {
        return false;
    }
    atomic_init(&slot->key, key);
    slot->value = value;
    if (tsearch(slot, &map->tree, compare_keys) == NULL) {
        free(slot);
        return false;
    }
    map->in_tree++;
    return true;
}

bool osc_handles_add(osc_handles_t *map, uintptr_t key, void *value)
{
    pthread_mutex_lock(&map->lock);
    osc_slot_t *slot = osc_handles_probe(map, key, 0);
    if (slot != NULL) {
        slot->value = value;
        atomic_store_explicit(&slot->key, key, memory_order_release);
    }
    bool added = slot != NULL || add_to_tree(map, key, value);
    pthread_mutex_unlock(&map->lock);
    return added;
}

void osc_handles_remove(osc_handles_t *map, uintptr_t key)
{
    osc_slot_t *slot = osc_handles_probe(map, key, key);
    if (slot != NULL) {
        atomic_store_explicit(&slot->key, 0, memory_order_release);
        return;
    }
    pthread_mutex_lock(&map->lock);
    slot = find_in_tree(map, key);
    if (slot != NULL) {
        (void)tdelete(slot, &map->tree, compare_keys);
        map->in_tree--;
        free(slot);
    }
    pthread_mutex_unlock(&map->lock);
}

static void evict(osc_handles_t *map, const osc_slot_t *slot, void (*release)(void *value))
{
    void *value = slot->value;
    osc_handles_remove(map, slot->key);
    release(value);
}

void osc_handles_clear(osc_handles_t *map, void (*release)(void *value))
{
    for (size_t i = 0; i < OSC_COUNT_OF(map->slots); i++) {
        if (map->slots[i].key != 0) {
            evict(map, &map->slots[i], release);
        }
    }
    while (map->tree != NULL) {
        evict(map, *(osc_slot_t **)map->tree, release);
    }
}
