/* A range of memory that UCX knows, with the key by which peers reach it. */
#ifndef ORIEL_MEMORY_REGION_H
#define ORIEL_MEMORY_REGION_H

#include "memory/kind.h"

/* If all of it is zero, UCX detects the kind and registers the memory at once. */
typedef struct oriel_mapping {
    bool declared;
    oriel_kind_t kind;
    bool nonblocking;
} oriel_mapping_t;

/* All zero is the empty region, which may be released too. */
typedef struct oriel_region {
    ucp_context_h ucp;
    ucp_mem_h handle;
    char *address;
    size_t size;
    oriel_kind_t kind;
    void *key;
    size_t key_size;
} oriel_region_t;

/* Refuses a range that no memory can have. `name` is the argument that gave its address. */
oriel_status_t oriel_range_check(const void *address, size_t size, const char *name);

/* With no address, UCX allocates the memory. */
oriel_status_t oriel_region_map(oriel_region_t *region, ucp_context_h ucp, void *address,
                                size_t size, oriel_mapping_t mapping);
void oriel_region_release(oriel_region_t *region);

static inline void *oriel_region_address(const oriel_region_t *region)
{
    return region->address;
}

static inline ucp_mem_h oriel_region_handle(const oriel_region_t *region)
{
    return region->handle;
}

static inline oriel_kind_t oriel_region_kind(const oriel_region_t *region)
{
    return region->kind;
}

/* A packed key. Its size is 0 if there is none. */
typedef struct oriel_key {
    const void *bytes;
    size_t size;
} oriel_key_t;

static inline oriel_key_t oriel_region_key(const oriel_region_t *region)
{
    return (oriel_key_t){region->key, region->key != NULL ? region->key_size : 0};
}

#endif
