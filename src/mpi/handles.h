/*
 * A map from MPI's handles to what a door keeps for them. Thread safe. A handle is removed only
 * when no call can be using it, so a search that finds its handle in a slot needs no lock.
 */
#ifndef ORIEL_MPI_HANDLES_H
#define ORIEL_MPI_HANDLES_H

#include "mpi/door.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

enum { OSC_HANDLE_BITS = 11, OSC_HANDLE_PROBES = 8 };

/* A handle is an int or a pointer. No handle, not even a bad one, gives the 0 of an empty slot. */
#define OSC_KEY(handle) ((uintptr_t)(handle) << 1 | 1)

typedef struct osc_slot {
    atomic_uintptr_t key;
    void *value;
} osc_slot_t;

/* Empty when zeroed. */
typedef struct osc_handles {
    osc_slot_t slots[(1 << OSC_HANDLE_BITS) + OSC_HANDLE_PROBES];
    pthread_mutex_t lock;
    void *tree; /* of the handles whose slots were all taken */
    atomic_size_t in_tree;
} osc_handles_t;

static inline osc_slot_t *osc_handles_home(osc_handles_t *map, uintptr_t key)
{
    const uint32_t golden_ratio = 0x9E3779B1;
    return &map->slots[(uint32_t)key * golden_ratio >> (32 - OSC_HANDLE_BITS)];
}

/* Among the slots that @p key may have, the one that holds @p wanted; or NULL. */
static inline osc_slot_t *osc_handles_probe(osc_handles_t *map, uintptr_t key, uintptr_t wanted)
{
    osc_slot_t *slot = osc_handles_home(map, key);
    for (int probe = 0; probe < OSC_HANDLE_PROBES; probe++, slot++) {
        if (OSC_LIKELY(atomic_load_explicit(&slot->key, memory_order_acquire) == wanted)) {
            return slot;
        }
    }
    return NULL;
}

void *osc_handles_search_tree(osc_handles_t *map, uintptr_t key);

/* NULL if the map lacks @p key. */
static inline void *osc_handles_find(osc_handles_t *map, uintptr_t key)
{
    const osc_slot_t *slot = osc_handles_probe(map, key, key);
    return OSC_LIKELY(slot != NULL) ? slot->value : osc_handles_search_tree(map, key);
}

/* The map lacks @p key. Returns false if memory has run out. */
bool osc_handles_add(osc_handles_t *map, uintptr_t key, void *value);

void osc_handles_remove(osc_handles_t *map, uintptr_t key);

/* Empties the map, which no other thread uses. @p release may try to remove its value's key. */
void osc_handles_clear(osc_handles_t *map, void (*release)(void *value));

#endif
