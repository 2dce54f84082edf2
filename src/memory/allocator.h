/*
 * The allocator behind oriel_alloc_mem(). Sizes are rounded up to a class, and a bucket is a plot
 * with up to 64 slots of one class. No record lies in the memory itself. Thread safe.
 */
#ifndef ORIEL_MEMORY_ALLOCATOR_H
#define ORIEL_MEMORY_ALLOCATOR_H

#include "memory/area.h"

/* There are four classes for each doubling, from 64 bytes to 32 MiB. */
enum { ORIEL_SIZE_CLASSES = 72 };

typedef struct oriel_allocator {
    oriel_areas_t areas;
    oriel_list_t roomy[ORIEL_SIZE_CLASSES]; /* the buckets that have a free slot */
} oriel_allocator_t;

void oriel_allocator_init(oriel_allocator_t *allocator, oriel_registry_t *registry,
                          const oriel_settings_t *settings);

/* What has not been freed stays valid for the life of the process. */
void oriel_allocator_close(oriel_allocator_t *allocator);

/* The alignment is a power of two, up to 1 GiB. */
oriel_status_t oriel_allocator_take(oriel_allocator_t *allocator, size_t size, size_t alignment,
                                    void **address_p);

/* Returns false if no allocation starts there. */
bool oriel_allocator_give_back(oriel_allocator_t *allocator, void *address);

#endif
