#include "group/nodes.h"

#include "base/error.h"
#include "net/peer.h"

#include <stdlib.h>

typedef struct member {
    uint64_t node;
    int rank;
} member_t;

static int by_node(const void *left, const void *right)
{
    const member_t *a = left;
    const member_t *b = right;
    return a->node != b->node ? (a->node > b->node) - (a->node < b->node) : a->rank - b->rank;
}

static int by_rank(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

static void add(oriel_team_t *team, int rank)
{
    if (team->ranks != NULL) {
        team->ranks[team->count] = rank;
    }
    team->count++;
}

/* Teams that have no room for their ranks yet are only counted. */
static void deal(oriel_nodes_t *nodes, const member_t *sorted, int size, uint64_t own_node)
{
    nodes->near.count = 0;
    nodes->leaders.count = 0;
    for (int i = 0; i < size; i++) {
        if (sorted[i].node == own_node) {
            add(&nodes->near, sorted[i].rank);
        }
        if (i == 0 || sorted[i].node != sorted[i - 1].node) {
            add(&nodes->leaders, sorted[i].rank);
        }
    }
}

static void sort_and_place(oriel_team_t *team, int own)
{
    qsort(team->ranks, (size_t)team->count, sizeof(int), by_rank);
    while (team->ranks[team->own] != own) {
        team->own++;
    }
}

oriel_status_t oriel_nodes_find(oriel_nodes_t *nodes, const oriel_port_t *members)
{
    int size = oriel_port_size(members);
    member_t *sorted = malloc((size_t)size * sizeof(*sorted));
    if (sorted == NULL) {
        return oriel_fail_no_memory("a group's nodes");
    }
    for (int rank = 0; rank < size; rank++) {
        sorted[rank] = (member_t){oriel_peer_node(oriel_port_peer(members, rank)), rank};
    }
    uint64_t own_node = sorted[oriel_port_rank(members)].node;
    qsort(sorted, (size_t)size, sizeof(*sorted), by_node);
    *nodes = (oriel_nodes_t){0};
    deal(nodes, sorted, size, own_node);
    nodes->near.ranks = malloc((size_t)(nodes->near.count + nodes->leaders.count) * sizeof(int));
    if (nodes->near.ranks != NULL) {
        nodes->leaders.ranks = nodes->near.ranks + nodes->near.count;
        deal(nodes, sorted, size, own_node);
        sort_and_place(&nodes->near, oriel_port_rank(members));
        sort_and_place(&nodes->leaders, nodes->near.ranks[0]);
    }
    free(sorted);
    return nodes->near.ranks != NULL ? ORIEL_OK : oriel_fail_no_memory("a group's nodes");
}

void oriel_nodes_destroy(oriel_nodes_t *nodes)
{
    free(nodes->near.ranks);
}
