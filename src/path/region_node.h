/*
 * The regions of a dynamic window are a B+ tree in the owner's shared, registered memory. Ranks on
 * the node search it in place, and others read its nodes by RDMA. No reader waits for the owner:
 *
 * - A node has two copies of its content. The owner fills the spare one, then raises the version.
 * - A copy says which addresses it answers for. It is right about those however a reader got there,
 *   and a reader who finds that the node does not answer for its address goes back up.
 * - A node that is freed answers for nothing, and stays a node until the window is freed.
 */
#ifndef ORIEL_PATH_REGION_NODE_H
#define ORIEL_PATH_REGION_NODE_H

#include "base/bytes.h"
#include "base/spin.h"

enum {
    ORIEL_REGION_FANOUT = 32,
    /* The address of a child has the number of its chunk of memory in these bits. */
    ORIEL_REGION_CHUNK_MASK = ORIEL_CACHE_LINE - 1
};

#define ORIEL_REGION_LOAD(atomic) atomic_load_explicit(atomic, memory_order_acquire)

typedef struct oriel_region_entry {
    atomic_uintptr_t start;
    atomic_uintptr_t value;    /* in a leaf, where the region ends; otherwise the child's address */
    atomic_size_t file_offset; /* of a region in its owner's arena, or ORIEL_NOT_SHARED */
} oriel_region_entry_t;

/* It answers for the starts from `low` up to and including `last`. */
typedef struct oriel_region_copy {
    atomic_uintptr_t low;
    atomic_uintptr_t last;
    atomic_uint level; /* 0 for a leaf */
    atomic_uint count;
    uint64_t checksum;
    oriel_region_entry_t entries[ORIEL_REGION_FANOUT];
} oriel_region_copy_t;

typedef struct oriel_region_node {
    _Atomic uint64_t version; /* its parity tells which copy holds */
    uintptr_t next_free;      /* the owner's */
    oriel_region_copy_t copies[2];
    uint64_t keys[]; /* an oriel_region_key_t for each entry of each copy, if RDMA may read it */
} oriel_region_node_t;

/* The key to an entry's region or child. All have the same size in one table, which may be 0. */
typedef struct oriel_region_key {
    void *registration; /* the owner's, or NULL */
    uint64_t size;      /* 0 if RDMA cannot reach the memory */
    char packed[];
} oriel_region_key_t;

static inline size_t oriel_region_node_size(size_t key_size)
{
    return sizeof(oriel_region_node_t) + 2 * ORIEL_REGION_FANOUT * key_size;
}

static inline oriel_region_key_t *oriel_region_key_at(const oriel_region_node_t *node,
                                                      uint64_t version, size_t index,
                                                      size_t key_size)
{
    size_t place = version % 2 * ORIEL_REGION_FANOUT + index;
    return (void *)oriel_at(node->keys, (ptrdiff_t)(place * key_size));
}

static ORIEL_INLINE bool oriel_region_copy_answers(const oriel_region_copy_t *copy,
                                                   uintptr_t address)
{
    return ORIEL_REGION_LOAD(&copy->low) <= address && address <= ORIEL_REGION_LOAD(&copy->last);
}

/* How many entries start at or below `address`. Above the leaves, the first starts at `low`. */
static ORIEL_INLINE size_t oriel_region_copy_search(const oriel_region_copy_t *copy,
                                                    uintptr_t address)
{
    size_t low = 0;
    for (size_t count = ORIEL_REGION_LOAD(&copy->count); count > 0;) {
        size_t half = count / 2;
        bool below = ORIEL_REGION_LOAD(&copy->entries[low + half].start) <= address;
        low += below ? half + 1 : 0;
        count = below ? count - half - 1 : half;
    }
    return low;
}

/* A NIC reads a node's bytes in any order, so only this tells whether it got one whole version. */
uint64_t oriel_region_node_checksum(const oriel_region_node_t *node, uint64_t version,
                                    size_t key_size);

#endif
