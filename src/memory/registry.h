/* The memory that users have registered or allocated, found by address. Thread safe. */
#ifndef ORIEL_MEMORY_REGISTRY_H
#define ORIEL_MEMORY_REGISTRY_H

#include "memory/detector.h"
#include "memory/gpudirect.h"
#include "memory/heap.h"

#include <oriel/memory.h>
#include <stdatomic.h>

typedef struct oriel_registry {
    oriel_heap_t *heap;
    oriel_detector_t detector; /* for the memory that is not in it */
    oriel_gpudirect_t gpudirect;
    pthread_rwlock_t lock;                /* threads that only look do not wait for each other */
    struct oriel_registry_entry *entries; /* by address */
    atomic_size_t count;
    size_t capacity;
} oriel_registry_t;

struct oriel_memory {
    oriel_registry_t *registry;
    char *address;
    size_t size;
    oriel_block_t *block;  /* if allocated */
    oriel_region_t region; /* if registered */
};

static inline const oriel_region_t *oriel_memory_region(const oriel_memory_t *memory)
{
    return memory->block != NULL ? oriel_block_region(memory->block) : &memory->region;
}

void oriel_registry_init(oriel_registry_t *registry, oriel_heap_t *heap);

/* Both free whatever is left in it. */
void oriel_registry_clear(oriel_registry_t *registry);
void oriel_registry_destroy(oriel_registry_t *registry);

oriel_status_t oriel_registry_allocate(oriel_registry_t *registry, const oriel_block_spec_t *spec,
                                       oriel_memory_t **memory_p);
oriel_status_t oriel_registry_register(oriel_registry_t *registry, void *address, size_t size,
                                       oriel_mapping_t mapping, oriel_memory_t **memory_p);
void oriel_registry_free(oriel_memory_t *memory);

/* Like oriel_registry_free() for an `unregistered` allocation, whose memory stays for good. */
void oriel_registry_disown(oriel_memory_t *memory);

/* What covers all the `size` bytes at `address`. All zero if nothing does. */
typedef struct oriel_coverage {
    const oriel_block_t *block; /* if it is allocated memory */
    ucp_mem_h handle;           /* if it is registered */
    oriel_kind_t kind;
    uint64_t domains; /* see oriel_region_domains() */
} oriel_coverage_t;

oriel_coverage_t oriel_registry_find(oriel_registry_t *registry, const void *address, size_t size);

/* Where the covered byte at `address` lies in the arena's file, or ORIEL_NOT_SHARED. */
static inline size_t oriel_coverage_file_offset(const oriel_coverage_t *coverage,
                                                const void *address)
{
    return coverage->block != NULL ? oriel_block_file_offset(coverage->block, address)
                                   : ORIEL_NOT_SHARED;
}

/* The bytes from the lowest of a buffer to the highest, with any gaps between its rows. */
typedef struct oriel_hull {
    void *start;
    size_t size;
} oriel_hull_t;

/* Whether the NIC may be given that buffer in device memory, which need not be registered. */
bool oriel_registry_nic_takes(oriel_registry_t *registry, oriel_nic_use_t use, oriel_hull_t buffer,
                              oriel_kind_t kind, bool has_gaps);

/* Whether this rank may put and get by cuda_ipc. */
static inline bool oriel_registry_has_ipc(const oriel_registry_t *registry)
{
    return oriel_gpudirect_has_ipc(&registry->gpudirect);
}

/* Whether other ranks may do so to a window at `base` in a region, which may be NULL. */
static inline bool oriel_registry_ipc_reaches(const oriel_registry_t *registry,
                                              const oriel_region_t *region, const void *base)
{
    return region != NULL && oriel_gpudirect_ipc_reaches(&registry->gpudirect, region, base);
}

/* Whether anything covers some of the bytes. */
bool oriel_registry_touches(oriel_registry_t *registry, const void *address, size_t size);

/* The key to a window at `base` in a region, which may be NULL. A device that RDMA would not reach
 * has none. */
oriel_key_t oriel_registry_key(const oriel_registry_t *registry, const oriel_region_t *region,
                               const void *base);

/* Whether memory that is not registered can be a device's. */
static inline bool oriel_registry_must_detect(const oriel_registry_t *registry)
{
    return oriel_detector_is_needed(&registry->detector);
}

static inline oriel_registry_t *oriel_memory_registry(const oriel_memory_t *memory)
{
    return memory->registry;
}

static inline void *oriel_memory_start(const oriel_memory_t *memory)
{
    return memory->address;
}

static inline oriel_range_t oriel_memory_range(const oriel_memory_t *memory)
{
    return (oriel_range_t){(uintptr_t)memory->address, (uintptr_t)memory->address + memory->size};
}

#endif
