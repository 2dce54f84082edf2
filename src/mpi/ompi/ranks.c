#include "ranks.h"

#include "report.h"

#include <stdlib.h>

static void forget(osc_rank_list_t *list)
{
    if (list->group != NULL) {
        OBJ_RELEASE(list->group);
        list->group = NULL;
    }
}

static int translate(osc_rank_list_t *list, const ompi_win_t *win, ompi_group_t *group)
{
    int count = 0;
    (void)PMPI_Group_size(group, &count);
    if ((size_t)count > list->capacity) {
        int *ranks = realloc(list->ranks, (size_t)count * sizeof(*ranks));
        if (ranks == NULL) {
            return osc_report(win->error_handler, MPI_ERR_NO_MEM,
                              "there is no memory to list a group of %d ranks", count);
        }
        list->ranks = ranks;
        list->capacity = (size_t)count;
    }
    for (int member = 0; member < count; member++) {
        int *rank = &list->ranks[member];
        *rank = member;
        if (group != win->w_group &&
            (PMPI_Group_translate_ranks(group, 1, &member, win->w_group, rank) != MPI_SUCCESS ||
             *rank == MPI_UNDEFINED)) {
            return osc_report(win->error_handler, MPI_ERR_GROUP,
                              "member %d of the group is not a member of the window", member);
        }
    }
    OBJ_RETAIN(group);
    list->group = group;
    list->count = (size_t)count;
    return MPI_SUCCESS;
}

int osc_ranks_find(osc_rank_cache_t *cache, const ompi_win_t *win, ompi_group_t *group,
                   const osc_rank_list_t **list_p)
{
    for (size_t i = 0; i < OSC_RANK_LISTS; i++) {
        if (cache->lists[i].group == group) {
            *list_p = &cache->lists[i];
            return MPI_SUCCESS;
        }
    }
    osc_rank_list_t *list = &cache->lists[cache->oldest++ % OSC_RANK_LISTS];
    forget(list);
    *list_p = list;
    return translate(list, win, group);
}

void osc_ranks_clear(osc_rank_cache_t *cache)
{
    for (size_t i = 0; i < OSC_RANK_LISTS; i++) {
        forget(&cache->lists[i]);
        free(cache->lists[i].ranks);
    }
}
