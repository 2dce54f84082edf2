/* The members of a post or start group as ranks of the window. Translating costs the product of the
 * two sizes, so the latest few groups are remembered. */
#ifndef ORIEL_OMPI_RANKS_H
#define ORIEL_OMPI_RANKS_H

#include "host.h"

enum { OSC_RANK_LISTS = 4 };

typedef struct osc_rank_list {
    ompi_group_t *group; /* Retained, so that no other group gets its address. */
    int *ranks;
    size_t count;
    size_t capacity;
} osc_rank_list_t;

/* Empty when zeroed. */
typedef struct osc_rank_cache {
    osc_rank_list_t lists[OSC_RANK_LISTS];
    unsigned oldest;
} osc_rank_cache_t;

/* Finds the list of @p group, which is valid until the next call. Returns an MPI error class. */
int osc_ranks_find(osc_rank_cache_t *cache, const ompi_win_t *win, ompi_group_t *group,
                   const osc_rank_list_t **list_p);

void osc_ranks_clear(osc_rank_cache_t *cache);

#endif
