/* The owner's side of a dynamic window's table of regions. The caller serialises the calls. */
#ifndef ORIEL_PATH_REGION_TREE_H
#define ORIEL_PATH_REGION_TREE_H

#include "base/ranges.h"
#include "memory/heap.h"
#include "path/region_node.h"

#include <stdalign.h>

/* Each chunk has twice the nodes of the one before. */
enum { ORIEL_REGION_FIRST_CHUNK = 4, ORIEL_REGION_CHUNKS_MAX = 28 };

typedef struct oriel_region_chunk {
    oriel_share_t share;
    uintptr_t address;
    oriel_block_t *block;
} oriel_region_chunk_t;

/* The head of the table, which is in shared memory too. The root follows it. */
typedef struct oriel_region_table {
    atomic_uint chunk_count;
    atomic_size_t shared_count;  /* how many regions lie in the owner's arena */
    atomic_size_t private_count; /* and how many others are not empty */
    oriel_region_chunk_t chunks[ORIEL_REGION_CHUNKS_MAX];

    /* The owner's. */
    alignas(ORIEL_CACHE_LINE) oriel_heap_t *heap;
    oriel_block_spec_t spec;
    oriel_block_t *block;
    size_t key_size;
    uintptr_t free_nodes;
} oriel_region_table_t;

static inline oriel_region_node_t *oriel_region_root(const oriel_region_table_t *table)
{
    return (void *)oriel_at(table, sizeof(*table));
}

/* Entries have room for packed keys of `key_max` bytes. With 0, the table is not for RDMA. */
oriel_status_t oriel_region_tree_create(oriel_heap_t *heap, int numa, bool shared, size_t key_max,
                                        oriel_region_table_t **table_p);

/* Calls `unregister` for what each region was inserted with, unless the table has no keys. */
void oriel_region_tree_destroy(oriel_region_table_t *table, void (*unregister)(oriel_region_t *));

/* Adds a region that overlaps no other. Its registration may be NULL, or have no key that fits. */
oriel_status_t oriel_region_tree_insert(oriel_region_table_t *table, oriel_range_t range,
                                        size_t file_offset, oriel_region_t *registration);

/* Returns false if no region starts there. Otherwise it gives back the registration. */
bool oriel_region_tree_remove(oriel_region_table_t *table, uintptr_t start,
                              oriel_region_t **registration_p);

#endif
