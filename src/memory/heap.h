/*
 * Registered memory for windows and users. A small block is a slice of a pooled segment, which
 * stays mapped here and in the peers, so that getting one takes no system call. Thread safe.
 */
#ifndef ORIEL_MEMORY_HEAP_H
#define ORIEL_MEMORY_HEAP_H

#include "base/list.h"
#include "base/settings.h"
#include "memory/copier.h"
#include "memory/domain.h"
#include "memory/segment.h"
#include "memory/view.h"

#include <pthread.h>

typedef struct oriel_heap {
    pthread_mutex_t mutex;
    oriel_supply_t supply;
    oriel_transports_t transports;
    oriel_copier_t copier;
    oriel_list_t slabs;
    oriel_list_t rosters; /* that this rank has released, and others still read */
} oriel_heap_t;

typedef struct oriel_block {
    char *address;
    struct oriel_slab *slab;
    unsigned size_class;
    struct oriel_block *next_free;
} oriel_block_t;

/* Starts UCX and hwloc. */
oriel_status_t oriel_heap_open(oriel_heap_t *heap, const oriel_settings_t *settings,
                               oriel_job_shape_t shape);

/* Every block has been freed. */
void oriel_heap_close(oriel_heap_t *heap);

oriel_status_t oriel_heap_allocate(oriel_heap_t *heap, const oriel_block_spec_t *spec,
                                   oriel_block_t **block_p);

/* Takes NULL too. */
void oriel_heap_free(oriel_heap_t *heap, oriel_block_t *block);

/* Has a pooled block keep its contents when the heap closes, for the peers that have it mapped. */
void oriel_block_leave_to_peers(oriel_block_t *block);

/* Drops the records of a block that is not registered. Its memory stays for good. */
void oriel_heap_disown(oriel_heap_t *heap, oriel_block_t *block);

/* The registration that covers a block. It is empty if the block is `unregistered`. */
const oriel_region_t *oriel_block_region(const oriel_block_t *block);

/* How peers map the block's memory from `address` on. */
oriel_share_t oriel_block_share(const oriel_block_t *block, const void *address);

#define ORIEL_NOT_SHARED SIZE_MAX

/* Where the block's byte at `address` lies in the arena's file, or ORIEL_NOT_SHARED. */
size_t oriel_block_file_offset(const oriel_block_t *block, const void *address);

static inline void *oriel_block_address(const oriel_block_t *block)
{
    return block->address;
}

static inline ucp_context_h oriel_heap_ucp(const oriel_heap_t *heap)
{
    return heap->supply.ucp;
}

static inline const oriel_transports_t *oriel_heap_transports(const oriel_heap_t *heap)
{
    return &heap->transports;
}

static inline oriel_kind_set_t oriel_heap_kinds(const oriel_heap_t *heap)
{
    return heap->supply.kinds;
}

static inline hwloc_topology_t oriel_heap_topology(const oriel_heap_t *heap)
{
    return heap->supply.topology;
}

/* What a peer needs to get at the heap's shared memory. */
static inline oriel_fd_ticket_t oriel_heap_ticket(const oriel_heap_t *heap)
{
    return heap->supply.arena.server.ticket;
}

#endif
