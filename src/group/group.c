#include "group/group.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/sparse.h"

#include <stdlib.h>

static size_t scratch_size(const oriel_group_t *group, size_t key_max)
{
    return ((size_t)group->size + 1) * (ORIEL_RECORD_MAX + ORIEL_RECORD_KEYS * key_max);
}

oriel_status_t oriel_group_fit_keys(oriel_group_t *group, size_t key_max)
{
    key_max = oriel_align_up(key_max, sizeof(uint64_t));
    char *scratch = oriel_sparse_allocate(scratch_size(group, key_max));
    if (scratch == NULL) {
        return oriel_fail_no_memory("a group's exchanges");
    }
    oriel_sparse_free(group->scratch, scratch_size(group, group->key_max));
    group->scratch = scratch;
    group->key_max = key_max;
    return ORIEL_OK;
}

void oriel_group_shrink_scratch(oriel_group_t *group)
{
    if (oriel_group_is_large(group)) {
        oriel_sparse_shrink(group->scratch, scratch_size(group, group->key_max), 0);
    }
}

static size_t peers_size(const oriel_group_t *group)
{
    return (size_t)group->size * sizeof(oriel_peer_t *);
}

oriel_status_t oriel_group_new(oriel_net_t *net, int rank, int size, size_t key_max,
                               oriel_group_t **group_p)
{
    oriel_group_t *group = malloc(sizeof(*group));
    if (group == NULL) {
        return oriel_fail_no_memory("a group");
    }
    *group = (oriel_group_t){.net = net, .rank = rank, .size = size, .references = 1};
    oriel_list_init(&group->node);
    group->peers = oriel_sparse_allocate(peers_size(group));
    oriel_port_init(&group->port, net, rank, size, group->peers);
    oriel_status_t status = group->peers != NULL ? oriel_group_fit_keys(group, key_max)
                                                 : oriel_fail_no_memory("a group");
    if (status != ORIEL_OK) {
        oriel_group_release(group);
        return status;
    }
    *group_p = group;
    return ORIEL_OK;
}

oriel_status_t oriel_group_open(oriel_group_t *group)
{
    oriel_status_t status = oriel_schedule_make(&group->schedule, &group->nodes);
    if (status != ORIEL_OK) {
        return status;
    }
    group->port.members.id = group->id;
    group->port.members.partners = group->nodes.partners;
    group->port.members.partner_count = group->nodes.partner_count;
    group->port.members.near = group->nodes.near.ranks;
    group->port.members.near_count = group->nodes.near.count;
    group->port.members.receivers = group->schedule.receivers;
    group->port.members.receiver_count = group->schedule.receiver_count;
    return oriel_port_open(&group->port, NULL);
}

void oriel_group_retain(oriel_group_t *group)
{
    atomic_fetch_add(&group->references, 1);
}

void oriel_group_release(oriel_group_t *group)
{
    if (atomic_fetch_sub(&group->references, 1) == 1) {
        oriel_port_close(&group->port);
        oriel_schedule_destroy(&group->schedule);
        oriel_nodes_destroy(&group->nodes);
        oriel_directory_release(group->net, group->port.members.directory);
        free(group->port.members.places);
        oriel_sparse_free(group->peers, peers_size(group));
        oriel_sparse_free(group->scratch, scratch_size(group, group->key_max));
        free(group);
    }
}

void oriel_group_set_init(oriel_group_set_t *set, oriel_context_t *context, oriel_runner_t run)
{
    *set = (oriel_group_set_t){.context = context, .run = run, .mutex = PTHREAD_MUTEX_INITIALIZER};
    oriel_list_init(&set->groups);
}

void oriel_group_set_add(oriel_group_set_t *set, oriel_group_t *group, bool wait_at_close)
{
    group->set = set;
    group->run = set->run;
    group->wait_at_close = wait_at_close;
    pthread_mutex_lock(&set->mutex);
    oriel_list_append(&set->groups, &group->node);
    pthread_mutex_unlock(&set->mutex);
}

void oriel_group_drop(oriel_group_t *group)
{
    pthread_mutex_lock(&group->set->mutex);
    oriel_list_remove(&group->node);
    pthread_mutex_unlock(&group->set->mutex);
    oriel_port_end_collectives(
        &group->port); /* its windows may keep it beside a new one with its id */
    oriel_group_release(group);
}

void oriel_group_set_clear(oriel_group_set_t *set)
{
    ORIEL_LIST_FOR_EACH (node, &set->groups) {
        oriel_group_drop(ORIEL_CONTAINER_OF(node, oriel_group_t, node));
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

static int by_place(const void *left, const void *right, void *places)
{
    return ((int *)places)[*(const int *)left] - ((int *)places)[*(const int *)right];
}

/* The members that the parent has not met yet are found in its directory. */
static oriel_status_t take_members(oriel_group_t *group, const oriel_port_t *parent,
                                   const int *ranks)
{
    for (int rank = 0; rank < group->size; rank++) {
        oriel_peer_t *peer = oriel_port_used_peer(parent, ranks[rank]);
        if (peer != NULL) {
            group->peers[rank] = peer;
        }
    }
    if (parent->members.directory == NULL) {
        return ORIEL_OK;
    }
    oriel_members_t *members = &group->port.members;
    members->places = malloc(2 * (size_t)group->size * sizeof(int));
    if (members->places == NULL) {
        return oriel_fail_no_memory("a group");
    }
    members->ranks = members->places + group->size;
    for (int rank = 0; rank < group->size; rank++) {
        members->places[rank] = oriel_port_place(parent, ranks[rank]);
        members->ranks[rank] = rank;
    }
    qsort_r(members->ranks, (size_t)group->size, sizeof(int), by_place, members->places);
    members->directory = parent->members.directory;
    oriel_directory_retain(members->directory);
    return ORIEL_OK;
}

static uint64_t node_of_member(const void *port, int rank)
{
    return oriel_port_node(port, rank);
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
    status = oriel_group_new(parent->net, (int)own, (int)count, parent->key_max, &group);
    if (status != ORIEL_OK) {
        return status;
    }
    group->id = oriel_hash(oriel_hash_number(parent->id, tag), ranks, count * sizeof(*ranks));
    status = take_members(group, &parent->port, ranks);
    if (status == ORIEL_OK) {
        status =
            oriel_nodes_find(&group->nodes, group->rank, group->size, node_of_member, &group->port);
    }
    if (status == ORIEL_OK) {
        status = oriel_group_open(group);
    }
    if (status != ORIEL_OK) {
        oriel_group_release(group);
        return status;
    }
    oriel_group_set_add(parent->set, group, parent->wait_at_close);
    *group_p = group;
    return ORIEL_OK;
}

oriel_status_t oriel_group_near_subset(oriel_group_t *parent, uint64_t tag, oriel_group_t **group_p)
{
    const oriel_team_t *near = &parent->nodes.near;
    return oriel_group_subset(parent, near->ranks, (size_t)near->count, tag, group_p);
}
