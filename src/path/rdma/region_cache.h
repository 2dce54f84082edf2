/*
 * An origin's copy of the parts of a far target's table of regions that it has used, with their
 * keys. A lookup starts the reads that it lacks, and the reads that are started together make a
 * round. Calls need the lock of the link's lane, and never wait.
 */
#ifndef ORIEL_PATH_RDMA_REGION_CACHE_H
#define ORIEL_PATH_RDMA_REGION_CACHE_H

#include "link/operation.h"

typedef struct oriel_region_cache {
    oriel_link_t *link;
    const void *root_key; /* packed */
    uintptr_t root_address;
    size_t key_size; /* of the table's entries */

    struct oriel_cached_node *root;
    uint64_t round;
    oriel_list_t reading; /* the nodes that this round has yet to bring */
    oriel_list_t retired; /* those that are outdated, but whose keys UCX may still be using */
} oriel_region_cache_t;

typedef enum oriel_lookup {
    ORIEL_LOOKUP_FOUND,
    ORIEL_LOOKUP_PENDING, /* ask again in the next round */
    ORIEL_LOOKUP_NO_KEY   /* the byte is not attached, or RDMA cannot reach it */
} oriel_lookup_t;

void oriel_region_cache_init(oriel_region_cache_t *cache, oriel_link_t *link, const void *root_key,
                             uintptr_t root_address, size_t key_size);

/* Forgets everything. The link has no operation left. */
void oriel_region_cache_clear(oriel_region_cache_t *cache);

/* Begins the next round, or returns false if the last has not ended. */
bool oriel_region_cache_next_round(oriel_region_cache_t *cache);

/*
 * Looks for the region in which a transfer starts, by what has been read in rounds after `since`.
 * If it is found, the transfer is cut to it and gets its key, and must be started in this round.
 */
oriel_lookup_t oriel_region_cache_aim(oriel_region_cache_t *cache, uint64_t since,
                                      oriel_transfer_t *transfer);

static inline uint64_t oriel_region_cache_round(const oriel_region_cache_t *cache)
{
    return cache->round;
}

#endif
