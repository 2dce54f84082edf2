#include "group/group.h"

#include "base/error.h"
#include "base/hash.h"

#include <stdlib.h>

oriel_status_t oriel_group_fit_keys(oriel_group_t *group, size_t key_max)
{
    key_max = oriel_align_up(key_max, sizeof(uint64_t));
    char *scratch = calloc((size_t)group->size + 1, ORIEL_RECORD_MAX + key_max);
    if (scratch == NULL) {
        return oriel_fail_no_memory("a group's exchanges");
    }
    free(group->scratch);
    group->scratch = scratch;
    group->key_max = key_max;
    return ORIEL_OK;
}

oriel_status_t oriel_group_new(oriel_worker_t *worker, int rank, int size, size_t key_max,
                               oriel_group_t **group_p)
{
    oriel_group_t *group = calloc(1, sizeof(*group) + (size_t)size * sizeof(oriel_peer_t *));
    if (group == NULL) {
        return oriel_fail_no_memory("a group");
    }
    oriel_list_init(&group->node);
    group->references = 1;
    group->worker = worker;
    group->rank = rank;
    group->size = size;
    oriel_status_t status = oriel_group_fit_keys(group, key_max);
    if (status != ORIEL_OK) {
        free(group);
        return status;
    }
    *group_p = group;
    return ORIEL_OK;
}

void oriel_group_retain(oriel_group_t *group)
{
    atomic_fetch_add(&group->references, 1);
}

void oriel_group_release(oriel_group_t *group)
{
    if (atomic_fetch_sub(&group->references, 1) == 1) {
        free(group->scratch);
        free(group);
    }
}

static oriel_status_t refuse_repeated(int rank)
{
    return oriel_fail(ORIEL_ERR_RANK, "rank %d is listed twice", rank);
}

/* For the short lists of post and start, which must not allocate. */
static oriel_status_t check_distinct_by_pairs(const int *ranks, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        for (size_t j = 0; j < i; j++) {
            if (ranks[i] == ranks[j]) {
                return refuse_repeated(ranks[i]);
            }
        }
    }
    return ORIEL_OK;
}

static oriel_status_t check_distinct_by_table(const int *ranks, size_t count, int size)
{
    bool *listed = calloc((size_t)size, sizeof(*listed));
    if (listed == NULL) {
        return oriel_fail_no_memory("checking a list of ranks");
    }
    oriel_status_t status = ORIEL_OK;
    for (size_t i = 0; status == ORIEL_OK && i < count; i++) {
        status = listed[ranks[i]] ? refuse_repeated(ranks[i]) : ORIEL_OK;
        listed[ranks[i]] = true;
    }
    free(listed);
    return status;
}

oriel_status_t oriel_ranks_check(const int *ranks, size_t count, int size)
{
    if (ranks == NULL && count > 0) {
        return oriel_fail_null("the list of ranks");
    }
    for (size_t i = 0; i < count; i++) {
        if (ranks[i] < 0 || ranks[i] >= size) {
            return oriel_fail_rank(ranks[i], size);
        }
    }
    return count <= 32 ? check_distinct_by_pairs(ranks, count)
                       : check_distinct_by_table(ranks, count, size);
}

oriel_status_t oriel_group_subset(oriel_group_t *parent, const int *ranks, size_t count,
                                  uint64_t tag, oriel_group_t **group_p)
{
    oriel_status_t status = oriel_ranks_check(ranks, count, parent->size);
    if (status != ORIEL_OK) {
        return status;
    }
    size_t own = 0;
    while (own < count && ranks[own] != parent->rank) {
        own++;
    }
    if (own == count) {
        return oriel_fail(ORIEL_ERR_RANK, "the caller, rank %d, is not among the %zu ranks listed",
                          parent->rank, count);
    }

    oriel_group_t *group;
    status = oriel_group_new(parent->worker, (int)own, (int)count, parent->key_max, &group);
    if (status != ORIEL_OK) {
        return status;
    }
    group->id = oriel_hash(oriel_hash_number(parent->id, tag), ranks, count * sizeof(*ranks));
    for (size_t i = 0; i < count; i++) {
        group->peers[i] = parent->peers[ranks[i]];
    }
    *group_p = group;
    return ORIEL_OK;
}
