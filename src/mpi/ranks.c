#include "mpi/ranks.h"

#include "mpi/error.h"

#include <stdlib.h>

static void forget(osc_rank_list_t *list)
{
    if (list->valid) {
        door_release_group(list->group);
        list->valid = false;
    }
}

/* The ranks within the group follow the translated ones. */
static int make_room(osc_rank_list_t *list, size_t count)
{
    if (count > list->capacity) {
        int *ranks = reallocarray(list->ranks, 2 * count, sizeof(*ranks));
        if (ranks == NULL) {
            return osc_fail(MPI_ERR_NO_MEM, "there is no memory to list a group of %zu ranks",
                            count);
        }
        list->ranks = ranks;
        list->capacity = count;
    }
    return MPI_SUCCESS;
}

static int translate(osc_rank_list_t *list, MPI_Group members, MPI_Group group)
{
    int count = 0;
    if (group == MPI_GROUP_NULL || PMPI_Group_size(group, &count) != MPI_SUCCESS) {
        return osc_fail(MPI_ERR_GROUP, "the group is null or invalid");
    }
    int result = make_room(list, (size_t)count);
    if (result != MPI_SUCCESS) {
        return result;
    }
    for (int member = 0; member < count; member++) {
        list->ranks[member] = group == members ? member : MPI_UNDEFINED;
        list->ranks[count + member] = member;
    }
    if (group != members && count > 0) {
        (void)PMPI_Group_translate_ranks(group, count, list->ranks + count, members, list->ranks);
    }
    for (int member = 0; member < count; member++) {
        if (list->ranks[member] == MPI_UNDEFINED) {
            return osc_fail(MPI_ERR_GROUP, "member %d of the group is not a member of the window",
                            member);
        }
    }
    door_hold_group(group);
    list->group = group;
    list->valid = true;
    list->count = (size_t)count;
    return MPI_SUCCESS;
}

int osc_ranks_find(osc_rank_cache_t *cache, MPI_Group members, MPI_Group group,
                   const osc_rank_list_t **list_p)
{
    for (size_t i = 0; i < OSC_RANK_LISTS; i++) {
        if (cache->lists[i].valid && cache->lists[i].group == group) {
            *list_p = &cache->lists[i];
            return MPI_SUCCESS;
        }
    }
    osc_rank_list_t *list = &cache->lists[cache->oldest++ % OSC_RANK_LISTS];
    forget(list);
    *list_p = list;
    return translate(list, members, group);
}

void osc_ranks_clear(osc_rank_cache_t *cache)
{
    for (size_t i = 0; i < OSC_RANK_LISTS; i++) {
        forget(&cache->lists[i]);
        free(cache->lists[i].ranks);
    }
    *cache = (osc_rank_cache_t){0};
}
