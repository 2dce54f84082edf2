/* The members of a post or start group as ranks of the window. Translating costs the product of the
 * two sizes, so the latest few groups are remembered. */
#ifndef ORIEL_MPI_RANKS_H
#define ORIEL_MPI_RANKS_H

#include "mpi/door.h"

enum { OSC_RANK_LISTS = 4 };

typedef struct osc_rank_list {
    MPI_Group group; /* Held by the door, if the list is valid. */
    bool valid;
    int *ranks;
    size_t count;
    size_t capacity;
} osc_rank_list_t;

/* Empty when zeroed. */
typedef struct osc_rank_cache {
    osc_rank_list_t lists[OSC_RANK_LISTS];
    unsigned oldest;
} osc_rank_cache_t;

/* Finds the list of @p group among a window's @p members. It is valid until the next call. Returns
 * an MPI error class. */
int osc_ranks_find(osc_rank_cache_t *cache, MPI_Group members, MPI_Group group,
                   const osc_rank_list_t **list_p);

/* Leaves the cache empty. */
void osc_ranks_clear(osc_rank_cache_t *cache);

#endif
